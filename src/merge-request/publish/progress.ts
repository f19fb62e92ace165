import type { Progress } from "../../report/markdown/header.ts";

const EVERY_MS = 10_000;

/** Shows progress at once, then at most every ten seconds, without making the review wait for the host. */
export class ProgressWriter {
  readonly #write: (progress: Progress) => Promise<unknown>;
  #writing: Promise<unknown> = Promise.resolve();
  #waiting: Progress | null = null;
  #timer: ReturnType<typeof setTimeout> | null = null;
  #isStopped = false;
  #isBroken = false;

  constructor(write: (progress: Progress) => Promise<unknown>) {
    this.#write = write;
  }

  show(progress: Progress): void {
    this.#waiting = progress;
    if (this.#timer === null) this.#flush();
  }

  /** Resolves when no write is under way or to come. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    if (this.#timer !== null) clearTimeout(this.#timer);
    await this.#writing;
  }

  #flush(): void {
    const progress = this.#waiting;
    this.#waiting = null;
    this.#timer = null;
    if (!progress || this.#isStopped) return;
    // After a failed write it is not known whether the comment exists, so the rest is left to publishing.
    this.#writing = this.#writing
      .then(() => (this.#isBroken ? undefined : this.#write(progress)))
      .catch(() => {
        this.#isBroken = true;
      });
    this.#timer = setTimeout(() => this.#flush(), EVERY_MS);
  }
}
