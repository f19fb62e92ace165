import { Superseded } from "../conversation/services.ts";
import { SEEN } from "../conversation/sync.ts";
import type { Sighting } from "../conversation/triggers.ts";
import { spentSoFar } from "../model/budget.ts";
import type { CommentEvent, HostEvent } from "../platform.ts";
import type { Result } from "../review/result.ts";
import { Attempt, labelsOf } from "./attempt.ts";
import { perform } from "./perform.ts";
import { type Job, Queue } from "./queue.ts";
import { afterError, beforeAttempt, reasonOf } from "./setbacks.ts";
import { claimFormat, Shelf } from "./store.ts";
import type { Surroundings } from "./surroundings.ts";
import { acknowledgeEarly, cancelIfSuperseded } from "./watch.ts";

export interface Receipt {
  /** Why nothing was stored. */
  ignored: string | null;
  /** Host calls that the event calls for at once. They are made after the webhook is answered. */
  followUp: (() => Promise<void>) | null;
}

/** Does the work of one merge request, one job at a time. */
export class Runner {
  readonly #around: Surroundings;
  readonly #queue: Queue;
  #current: { job: Job; attempt: Attempt } | null = null;

  constructor(around: Surroundings) {
    this.#around = around;
    this.#queue = new Queue(around.store);
  }

  /** When `runNext` is to be called; null when there is no work. */
  get dueAt(): number | null {
    return this.#queue.next(this.#around.now())?.dueAt ?? null;
  }

  get isRunning(): boolean {
    return this.#current !== null;
  }

  /** Stores the work. It makes no request. */
  accept(platform: string, event: HostEvent): Receipt {
    const around = this.#around;
    claimFormat(around.store);
    const isBusy = this.#queue.jobs.some(({ startedAt }) => startedAt !== null);
    const job =
      event.kind === "comment" ? this.#queue.addComment(platform, event, around.now()) : this.#nudge(platform, event);
    if (typeof job === "string") return { ignored: job, followUp: null };
    around.log("event stored", { ...labelsOf(job), kind: event.kind, waiting: this.#queue.jobs.length });
    const followUp = async (): Promise<void> => {
      if (event.kind === "comment") await acknowledgeEarly(job, this.#queue, around);
      else if (this.#current) await cancelIfSuperseded(this.#current.attempt, job, event, around);
    };
    // The job itself does the same later, so a failure here loses nothing.
    const note = (error: unknown): void =>
      around.log("follow-up failed", { ...labelsOf(job), reason: reasonOf(error) });
    return { ignored: null, followUp: isBusy ? () => followUp().catch(note) : null };
  }

  /** Makes one attempt at the job that is due, if one is. */
  async runNext(): Promise<void> {
    const { now, store, log } = this.#around;
    const due = this.#queue.next(now());
    if (!due || due.dueAt > now() || this.#current) return;
    claimFormat(store);
    const attempt = new Attempt(due, this.#around);
    const started = beforeAttempt(due, attempt.checkpoints.size, now());
    const current = { job: this.#queue.save(started ?? due), attempt };
    this.#current = current;
    try {
      if (!started) return await this.#finish(due, attempt, "failed", null);
      const services = attempt.services(() => {
        current.job = this.#queue.save({ ...current.job, isReview: true });
      });
      const result = await perform(started, services);
      await this.#finish(started, attempt, started.failure === null ? "done" : "failed", result);
    } catch (error) {
      if (!(error instanceof Superseded)) log("attempt ended early", { ...labelsOf(due), reason: reasonOf(error) });
      await this.#recover(current.job, attempt, error);
    } finally {
      attempt.end();
      this.#current = null;
    }
  }

  #nudge(platform: string, event: Exclude<HostEvent, CommentEvent>): Job {
    const { store, deployment } = this.#around;
    const now = this.#around.now();
    const head = "head" in event ? event.head : null;
    const seen =
      this.#current?.attempt.reviewing?.revision ?? (new Shelf(store, "notes").get(SEEN) as Sighting | undefined);
    const isPush = event.kind === "pushed" || (event.kind === "changed" && !!head && !!seen && head !== seen.head);
    const triggers = event.kind === "changed" || event.kind === "closed" ? [] : [event.kind];
    const dueAt = isPush ? now + deployment.debounceMs : event.kind === "changed" ? null : now;
    const task = { kind: "sync" as const, triggers, head: isPush ? head : null };
    return this.#queue.addSync({ platform, address: event.address }, task, dueAt, now);
  }

  async #recover(job: Job, attempt: Attempt, error: unknown): Promise<void> {
    const now = this.#around.now();
    if (error instanceof Superseded) return this.#finish(job, attempt, "superseded", null);
    const next = afterError(job, error, now);
    if (!next) return this.#finish({ ...job, failure: job.failure ?? reasonOf(error) }, attempt, "failed", null);
    this.#queue.save(next);
    // A job that has spent nothing holds no money while it waits.
    if (spentSoFar(attempt.checkpoints).usd === 0) await attempt.settleLease(0);
  }

  async #finish(
    job: Job,
    attempt: Attempt,
    outcome: "done" | "superseded" | "failed",
    result: Result | null,
  ): Promise<void> {
    const { now, log } = this.#around;
    const { calls, usd, ...tokens } = spentSoFar(attempt.checkpoints);
    await attempt.settleLease(usd);
    attempt.checkpoints.clear();
    this.#queue.remove(job);
    if (outcome === "superseded") this.#takeUpAgain(job);
    log("job ended", {
      ...labelsOf(job),
      outcome,
      ...(job.failure !== null && { reason: job.failure }),
      ...(result && { verdict: result.verdict, gate: result.gate, gaps: result.gaps }),
      milliseconds: now() - (job.startedAt ?? now()),
      hostCalls: attempt.calls.host,
      modelCalls: calls,
      ...tokens,
      usd,
      waiting: this.#queue.jobs.length,
    });
  }

  /** A push cancels a review, never a command: that starts again at the new head. */
  #takeUpAgain(job: Job): void {
    const now = this.#around.now();
    if (job.task.kind === "comment")
      this.#queue.save({ ...job, dueAt: now, runningFrom: null, errors: 0, isReview: false });
    else this.#queue.addSync(job, { ...job.task, head: null }, null, now);
  }
}
