import type { Postponed } from "../../ports/store.ts";

/** Delays postponing the job until every question has finished or paused, so that no paid call is cut off. */
export class PauseBarrier {
  #working = 0;
  #requested: Postponed | null = null;
  #stopped: ((postponed: Postponed) => void)[] = [];

  get isRequested(): boolean {
    return this.#requested !== null;
  }

  async during<T>(question: () => Promise<T>): Promise<T> {
    this.#working++;
    try {
      return await question();
    } finally {
      this.#working--;
      this.#beginIfAllStopped();
    }
  }

  /** Of several requests, the longest wait is kept. */
  request(postponed: Postponed): void {
    if (postponed.waitMs >= (this.#requested?.waitMs ?? 0)) this.#requested = postponed;
  }

  /** A question calls this in place of its next request. Once all have paused, it resolves with the error to throw. */
  stop(): Promise<Postponed> {
    return new Promise((resolve) => {
      this.#stopped.push(resolve);
      this.#beginIfAllStopped();
    });
  }

  #beginIfAllStopped(): void {
    if (!this.#requested || this.#stopped.length < this.#working) return;
    const postponed = this.#requested;
    this.#requested = null;
    for (const resolve of this.#stopped.splice(0)) resolve(postponed);
  }
}
