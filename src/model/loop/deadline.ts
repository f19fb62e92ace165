import type { Journal } from "./journal.ts";
import { QuestionFailed } from "./question-failed.ts";

const USED = "milliseconds";

/** A question's time limit. Only the time in its requests counts, summed over all attempts. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #journal: Journal;
  readonly #lengthMs: number;
  /** Aborts with `QuestionFailed` at the deadline, or with the job's reason when the job is aborted. */
  readonly signal: AbortSignal;

  constructor(journal: Journal, lengthMs: number, job: AbortSignal | undefined) {
    this.#journal = journal;
    this.#lengthMs = lengthMs;
    this.signal = AbortSignal.any([this.#controller.signal, ...(job ? [job] : [])]);
  }

  get hasStarted(): boolean {
    return this.#journal.read(USED) !== undefined;
  }

  /** Throws if the time is up. */
  check(): void {
    if (this.#usedMs() >= this.#lengthMs) this.#expire();
    this.signal.throwIfAborted();
  }

  /** Runs the clock during `request`. */
  async during<Value>(request: () => Promise<Value>): Promise<Value> {
    const [usedMs, startedAt] = [this.#usedMs(), Date.now()];
    const timer = setTimeout(() => this.#expire(), this.#lengthMs - usedMs);
    try {
      return await request();
    } finally {
      clearTimeout(timer);
      this.#journal.write(USED, usedMs + Date.now() - startedAt);
    }
  }

  #usedMs(): number {
    return this.#journal.read<number>(USED) ?? 0;
  }

  #expire(): void {
    const reason = `The model did not answer within its deadline of ${Math.ceil(this.#lengthMs / 1000)} seconds.`;
    this.#controller.abort(new QuestionFailed(reason));
  }
}
