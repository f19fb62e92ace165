import type { Result } from "../domain/result.ts";
import { Superseded } from "../merge-request/context/services.ts";
import { totalSpent } from "../model/budget/budget.ts";
import { Attempt, labelsOf } from "./attempt.ts";
import { perform } from "./handle-job.ts";
import { freshStart, type Job, type Queue } from "./queue.ts";
import { afterCrash, afterError, reasonOf } from "./retry.ts";
import type { Surroundings } from "./runtime.ts";

/** One attempt at a job, with what must be stored before and after it. */
export class Run {
  readonly attempt: Attempt;
  readonly #queue: Queue;
  readonly #around: Surroundings;
  #job: Job;

  constructor(job: Job, queue: Queue, around: Surroundings) {
    this.attempt = new Attempt(job, around);
    this.#job = job;
    this.#queue = queue;
    this.#around = around;
  }

  async toItsEnd(): Promise<void> {
    const { attempt } = this;
    const { now } = this.#around;
    // Cloudflare retries a failed alarm six times only. This one ends well, which starts that count again.
    if (this.#job.runningFrom !== null) {
      const reason = "The Worker was stopped.";
      return this.#goOn(afterCrash(this.#job, attempt.checkpoints.size, now()), reason);
    }
    this.#save({ startedAt: this.#job.startedAt ?? now(), runningFrom: attempt.checkpoints.size });
    let result: Result | null;
    try {
      const services = attempt.services(() => this.#save({ isReview: this.#job.isReview || !!attempt.reviewing }));
      result = await perform(this.#job, services);
    } catch (error) {
      if (error instanceof Superseded) return this.#finish("superseded", {});
      return this.#goOn(afterError(this.#job, error, attempt.checkpoints.size, now()), reasonOf(error));
    }
    if (this.#job.failure !== null) return this.#finish("failed", { reason: this.#job.failure });
    return this.#finish("done", result ? { verdict: result.verdict, gate: result.gate, gaps: result.gaps } : {});
  }

  #save(changes: Partial<Job>): void {
    this.#job = this.#queue.save({ ...this.#job, ...changes, hostCalls: this.attempt.hostCalls });
  }

  /** `next` is null when the job is given up without a report. */
  async #goOn(next: Job | null, reason: string): Promise<void> {
    this.#log("attempt ended early", { reason });
    if (!next) return this.#finish("failed", { reason: this.#job.failure ?? reason });
    this.attempt.end();
    this.#save(next);
    // A job that has spent nothing holds no money while it waits.
    if (totalSpent(this.attempt.checkpoints).usd === 0) await this.attempt.lease.settle(0);
  }

  async #finish(outcome: "done" | "superseded" | "failed", fields: Record<string, unknown>): Promise<void> {
    const { attempt } = this;
    const { now } = this.#around;
    attempt.end();
    const { calls, usd, ...tokens } = totalSpent(attempt.checkpoints);
    if (!(await attempt.lease.settle(usd))) this.#log("lease not settled", { usd });
    attempt.checkpoints.clear();
    this.#queue.remove(this.#job);
    if (outcome === "superseded") this.#takeUpAgain();
    this.#log("job ended", {
      outcome,
      ...fields,
      milliseconds: now() - (this.#job.startedAt ?? now()),
      hostCalls: attempt.hostCalls,
      modelCalls: calls,
      ...tokens,
      usd,
      waiting: this.#queue.jobs.length,
    });
  }

  /** A push cancels a review, never a command: that starts again at the new head. */
  #takeUpAgain(): void {
    const [job, now] = [this.#job, this.#around.now()];
    if (job.task.kind === "comment") this.#queue.save({ ...job, ...freshStart(), dueAt: now, startedAt: now });
    else this.#queue.addSync(job, { ...job.task, head: null }, null, now);
  }

  #log(message: string, fields: Record<string, unknown>): void {
    this.#around.log(message, { ...labelsOf(this.#job), ...fields });
  }
}
