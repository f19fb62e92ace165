import { Postponed } from "../../ports/store.ts";

/** Holds a postponement back until every question has finished or come to a stop, so that no paid call is cut off. */
export class PauseBarrier {
  #working = 0;
  #called: { reason: string; waitMs: number } | null = null;
  #stopped: ((postponed: Postponed) => void)[] = [];

  get isRequested(): boolean {
    return this.#called !== null;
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

  call(reason: string, waitMs: number): void {
    this.#called = { reason, waitMs: Math.max(waitMs, this.#called?.waitMs ?? 0) };
  }

  /** For a question that would make a request next. Resolves with what it is to throw. */
  stop(): Promise<Postponed> {
    return new Promise((resolve) => {
      this.#stopped.push(resolve);
      this.#beginIfAllStopped();
    });
  }

  #beginIfAllStopped(): void {
    if (!this.#called || this.#stopped.length < this.#working) return;
    const postponed = new Postponed(this.#called.reason, this.#called.waitMs);
    this.#called = null;
    for (const resolve of this.#stopped.splice(0)) resolve(postponed);
  }
}
