import type { Result } from "../domain/result.ts";
import { handleComment } from "../merge-request/commands/handle.ts";
import { parseCommand } from "../merge-request/commands/parse.ts";
import { replyWithFailure } from "../merge-request/commands/replies.ts";
import { type MergeRequestContext, mayCommand, withContext } from "../merge-request/context/context.ts";
import { Superseded } from "../merge-request/context/services.ts";
import { publishFailure } from "../merge-request/publish/publish.ts";
import { inferredTriggers, sync } from "../merge-request/reviews/automatic.ts";
import { totalSpent } from "../model/budget/spending.ts";
import { HostError } from "../ports/platform.ts";
import { nextPostponement, RETRY } from "../ports/retry.ts";
import { freshStart, type Job, labelsOf, type Queue } from "./queue.ts";
import type { Recorder } from "./recorder.ts";
import { JobResources } from "./resources.ts";
import { afterCrash, afterError, afterNoAnswer, reasonOf } from "./retry.ts";
import type { Runtime } from "./runtime.ts";
import { Waiting } from "./waiting.ts";

/** One attempt at a job: it runs the job, then removes it from the queue or stores when to try again. */
export class Attempt {
  readonly resources: JobResources;
  readonly #queue: Queue;
  readonly #runtime: Runtime;
  readonly #recorder: Recorder;
  #job: Job;

  constructor(job: Job, queue: Queue, runtime: Runtime, recorder: Recorder) {
    this.resources = new JobResources(job, runtime);
    this.#job = job;
    this.#queue = queue;
    this.#recorder = recorder;
    this.#runtime = runtime;
  }

  async run(): Promise<void> {
    const { resources } = this;
    const { checkpoints } = resources;
    const { now } = this.#runtime;
    // After a crash this attempt only schedules the next. A runtime may stop waking a job that crashes each time.
    if (this.#job.runningFrom !== null) {
      if (this.#job.failure === null) this.#job.hostFailure = undefined;
      return this.#retryLater(afterCrash(this.#job, checkpoints.size, now()), "The process was stopped.");
    }
    this.#save({ startedAt: this.#job.startedAt ?? now(), runningFrom: checkpoints.size, isWaiting: false });
    this.#recorder.progress(this.#job, checkpoints, "running");
    let result: Result | null;
    let isRead = false;
    try {
      const services = resources.services(() => this.#save({ isReview: this.#job.isReview || !!resources.reviewing }));
      services.onScanning = () => this.#save({ isScan: true });
      result = await withContext(services, this.#job.address, (context) => {
        isRead = true;
        return this.#handleAndRecord(context);
      });
    } catch (error) {
      if (error instanceof Superseded) return this.#finish("superseded", {});
      if (this.#job.failure === null) this.#job.hostFailure = error instanceof HostError ? error.failure : undefined;
      return this.#retryLater(
        (isRead ? afterError : afterNoAnswer)(this.#job, error, checkpoints.size, now()),
        reasonOf(error),
        error instanceof Waiting ? error : null,
      );
    }
    if (this.#job.failure !== null) return this.#finish("failed", { reason: this.#job.failure });
    return this.#finish("done", result ? { verdict: result.verdict, gate: result.gate, gaps: result.gaps } : {});
  }

  async #handleAndRecord(context: MergeRequestContext): Promise<Result | null> {
    const { services, view } = context;
    if (!services.deployment.allows(view.description.project)) {
      services.log("not reviewed", { reason: "The project is not in ALLOWED_PROJECTS." });
      return null;
    }
    // Before the work too, because it may replace a report that an attempt published just before it crashed.
    this.#recorder.observe(this.#job, context);
    let result: Result | null = null;
    try {
      result = await handleJob(context, this.#job);
    } finally {
      this.#recorder.observe(this.#job, context, this.#job.isScan ? result : null);
    }
    const isClosing = !view.description.open && this.#job.task.kind === "sync" && this.#job.failure === null;
    if (isClosing) await this.#recorder.feedback(this.#job, context);
    return result;
  }

  #save(changes: Partial<Job>): void {
    this.#job = this.#queue.save({ ...this.#job, ...changes, hostCalls: this.resources.hostCalls });
  }

  /** `next` is null when no retry is left, not even to report the failure. */
  async #retryLater(next: Job | null, reason: string, waiting: Waiting | null = null): Promise<void> {
    this.#log("attempt ended early", { reason });
    if (!next) return this.#finish("failed", { reason: this.#job.failure ?? reason });
    this.resources.release();
    // Saved first, because the job may be woken as soon as it is in line.
    this.#save({ ...next, isWaiting: waiting !== null });
    this.#recorder.progress(this.#job, this.resources.checkpoints, "waiting", reason);
    await this.resources.pause(waiting);
  }

  async #finish(outcome: "done" | "superseded" | "failed", fields: Record<string, unknown>): Promise<void> {
    const { resources } = this;
    const { now } = this.#runtime;
    resources.release();
    const { calls, usd, ...tokens } = totalSpent(resources.checkpoints);
    if (!(await resources.settle(usd))) this.#log("lease not settled", { usd });
    if (outcome === "failed") this.#recorder.failure(this.#job, String(fields.reason));
    this.#recorder.progress(this.#job, resources.checkpoints, "ended");
    resources.checkpoints.clear();
    this.#queue.remove(this.#job);
    if (outcome === "superseded") this.#requeue();
    this.#log("job ended", {
      outcome,
      ...fields,
      milliseconds: now() - (this.#job.startedAt ?? now()),
      hostCalls: resources.hostCalls,
      modelCalls: calls,
      ...tokens,
      usd,
      waiting: this.#queue.jobs.length,
    });
  }

  /** Starts a superseded job again at the new head. A command keeps its place in the queue. */
  #requeue(): void {
    const [job, now] = [this.#job, this.#runtime.now()];
    if (job.task.kind === "comment") this.#queue.save({ ...job, ...freshStart(), dueAt: now, startedAt: now });
    else this.#queue.addSync(job, { ...job.task, head: null }, null, now);
  }

  #log(message: string, fields: Record<string, unknown>): void {
    this.#runtime.log(message, { ...labelsOf(this.#job), ...fields });
  }
}

/** Does the job's work, or reports that it failed. Returns the result if it was a review. */
async function handleJob(context: MergeRequestContext, job: Job): Promise<Result | null> {
  const { task, failure } = job;
  if (failure !== null) return reportFailure(context, job, failure).then(() => null);
  if (task.kind === "comment") return handleComment(context, task.comment, task.head);
  postponeUntilHeadIsVisible(context, task.head);
  return sync(context, task.triggers);
}

/** A push's webhook can arrive before the host's API shows the new head. */
function postponeUntilHeadIsVisible({ view, services }: MergeRequestContext, announced: string | null): void {
  const head = view.description.revision?.head;
  if (!announced || announced === head || view.record.state.last?.review.revision.head !== head) return;
  const reason = "The host does not show the pushed head yet.";
  const postponed = nextPostponement(services.checkpoints, "lag:waits", RETRY.headNotVisible, reason);
  if (postponed) throw postponed;
}

/** Tells whoever is waiting: the writer of a command, or the readers of a review that was due. */
async function reportFailure(context: MergeRequestContext, { task, isReview }: Job, reason: string): Promise<void> {
  const { description, record, traits } = context.view;
  if (!isReview && task.kind === "comment") {
    const isCommand = parseCommand(task.comment.body, traits.mentionsOf(record.self)) !== null;
    // The role look-up may be what keeps failing. A member must get an answer even then.
    const isAllowed = isCommand && (await mayCommand(context, task.comment.author).catch(() => true));
    if (isAllowed) await replyWithFailure(context, task.comment, reason);
    return;
  }
  const isTriggered = task.kind === "sync" && task.triggers.length + inferredTriggers(context).length > 0;
  const isUnreviewed = !record.state.last || record.state.last.review.revision.head !== description.revision?.head;
  const wasDue = isTriggered && isUnreviewed && description.open && !description.draft && !record.state.paused;
  if (isReview || wasDue) await publishFailure(context, reason, totalSpent(context.services.checkpoints));
}
