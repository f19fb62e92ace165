import type { Journal } from "./journal.ts";
import { QuestionFailed } from "./question-failed.ts";

/** A question's time limit. It runs from the first request, and a crash does not restart it. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #journal: Journal;
  readonly #lengthMs: number;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Aborts with `QuestionFailed` at the deadline, or with the job's reason when the job is aborted. */
  readonly signal: AbortSignal;

  constructor(journal: Journal, lengthMs: number, job: AbortSignal | undefined) {
    this.#journal = journal;
    this.#lengthMs = lengthMs;
    this.signal = AbortSignal.any([this.#controller.signal, ...(job ? [job] : [])]);
  }

  get hasStarted(): boolean {
    return this.#end() !== undefined;
  }

  /** Starts the clock unless it has been started, and throws if the time is up. */
  run(): void {
    if (this.#timer === undefined) {
      const leftMs = (this.#end() ?? this.#journal.write("deadline", Date.now() + this.#lengthMs)) - Date.now();
      const reason = `The model did not answer within its deadline of ${Math.ceil(this.#lengthMs / 1000)} seconds.`;
      const expire = (): void => this.#controller.abort(new QuestionFailed(reason));
      if (leftMs > 0) this.#timer = setTimeout(expire, leftMs);
      else expire();
    }
    this.signal.throwIfAborted();
  }

  /** Extends the deadline by the time for which the job is postponed. */
  defer(waitMs: number): void {
    const end = this.#end();
    if (end !== undefined) this.#journal.write("deadline", end + waitMs);
  }

  clear(): void {
    if (this.#timer !== undefined) clearTimeout(this.#timer);
  }

  #end(): number | undefined {
    return this.#journal.read<number>("deadline");
  }
}
