import { acceptCommand } from "../merge-request/commands/handle.ts";
import { openContext } from "../merge-request/context/context.ts";
import { Superseded } from "../merge-request/context/services.ts";
import { readLastSeen } from "../merge-request/reviews/automatic.ts";
import type { CommentEvent, HostEvent } from "../ports/platform.ts";
import { Postponed } from "../ports/store.ts";
import { Attempt } from "./attempt.ts";
import { DELIVERY_MS, Outbox } from "./outbox.ts";
import { type Job, labelsOf, Queue } from "./queue.ts";
import { Recorder } from "./recorder.ts";
import { connectHost, JobResources, openNotes } from "./resources.ts";
import { reasonOf } from "./retry.ts";
import type { Runtime } from "./runtime.ts";
import { claimFormat } from "./store.ts";

export interface Receipt {
  /** Why nothing was stored. */
  ignored: string | null;
  /** Host calls that the event calls for at once. They are made after the webhook is answered. */
  followUp: (() => Promise<void>) | null;
}

/** Does the work of one merge request, one job at a time. */
export class Runner {
  readonly #runtime: Runtime;
  readonly #queue: Queue;
  readonly #outbox: Outbox;
  readonly #recorder: Recorder;
  #current: Attempt | null = null;
  /** Set while `runNext` waits for the history. */
  #stopWaiting: (() => void) | null = null;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#queue = new Queue(runtime.store);
    this.#outbox = new Outbox(runtime);
    this.#recorder = new Recorder(runtime, this.#outbox);
  }

  /** When `runNext` is to be called; null when there is no work. */
  get dueAt(): number | null {
    const dueAt = Math.min(this.#queue.next(this.#runtime.now())?.dueAt ?? Infinity, this.#outbox.dueAt ?? Infinity);
    return dueAt === Infinity ? null : dueAt;
  }

  get isRunning(): boolean {
    return this.#current !== null || this.#stopWaiting !== null;
  }

  /** Stores the work. It makes no request. */
  accept(platform: string, event: HostEvent): Receipt {
    const runtime = this.#runtime;
    claimFormat(runtime.store);
    const isBusy = this.#queue.jobs.some(({ startedAt }) => startedAt !== null);
    const job =
      event.kind === "comment"
        ? this.#queue.addComment(platform, event, runtime.now())
        : this.#addSyncJob(platform, event);
    if (typeof job === "string") return { ignored: job, followUp: null };
    runtime.log("event stored", { ...labelsOf(job), kind: event.kind, waiting: this.#queue.jobs.length });
    this.#recorder.queued(job, event.project);
    this.#stopWaiting?.();
    const followUp = async (): Promise<void> => {
      void this.#outbox.deliver();
      if (event.kind === "comment") await acknowledgeEarly(job, this.#queue, runtime);
      else if (this.#current) await cancelIfSuperseded(this.#current.resources, job, event, runtime);
    };
    // The job itself does the same later, so a failure here loses nothing.
    const note = (error: unknown): void =>
      runtime.log("follow-up failed", { ...labelsOf(job), reason: reasonOf(error) });
    return { ignored: null, followUp: isBusy ? () => followUp().catch(note) : null };
  }

  /** Makes a job that waits for memory or money due now. */
  wake(): void {
    const job = this.#queue.jobs.find(({ isWaiting }) => isWaiting);
    if (job) this.#queue.save({ ...job, isWaiting: false, dueAt: this.#runtime.now() });
  }

  /** Ends the running job's model calls. It goes on in its next attempt. */
  stop(): void {
    this.#current?.resources.abortModelCalls(new Postponed("The server is stopping.", 0));
    this.#stopWaiting?.();
  }

  /** Makes one attempt at the job that is due, if one is, and delivers the records that wait. */
  async runNext(): Promise<void> {
    const { now, store } = this.#runtime;
    if (this.isRunning) return;
    const due = this.#queue.next(now());
    if (due && due.dueAt <= now()) {
      claimFormat(store);
      const current = new Attempt(due, this.#queue, this.#runtime, this.#recorder);
      this.#current = current;
      await current.run().finally(() => {
        current.resources.release();
        this.#current = null;
      });
    }
    if (this.#outbox.dueAt !== null) await this.#deliverRecords();
  }

  /** It waits for the history only while there is no job, so that no review ever does. */
  async #deliverRecords(): Promise<void> {
    const delivery = this.#outbox.deliver();
    if (this.#queue.jobs.length > 0) return;
    const timer = setTimeout(() => this.#stopWaiting?.(), DELIVERY_MS);
    await new Promise<void>((resolve) => {
      this.#stopWaiting = resolve;
      void delivery.then(resolve);
    });
    clearTimeout(timer);
    this.#stopWaiting = null;
  }

  #addSyncJob(platform: string, event: Exclude<HostEvent, CommentEvent>): Job {
    const { deployment } = this.#runtime;
    const now = this.#runtime.now();
    const head = "head" in event ? event.head : null;
    const seen = this.#current?.resources.reviewing?.revision ?? readLastSeen(openNotes(this.#runtime));
    const isPush = event.kind === "pushed" || (event.kind === "changed" && !!head && !!seen && head !== seen.head);
    const triggers = event.kind === "changed" || event.kind === "closed" ? [] : [event.kind];
    const dueAt = isPush ? now + deployment.debounceMs : event.kind === "changed" ? null : now;
    const task = { kind: "sync" as const, triggers, head: isPush ? head : null };
    return this.#queue.addSync({ platform, address: event.address }, task, dueAt, now);
  }
}

/** Cancels the running review if its head is outdated. The host is asked, because the webhook may be an old one. */
async function cancelIfSuperseded(
  resources: JobResources,
  job: Job,
  event: HostEvent,
  runtime: Runtime,
): Promise<void> {
  const { reviewing } = resources;
  const isSameHead = "head" in event && event.head === reviewing?.revision.head;
  if (!reviewing || (isSameHead && event.kind !== "retargeted" && event.kind !== "changed")) return;
  const { open, revision, targetBranch } = await connectHost(job, runtime, runtime.network)
    .mergeRequest(job.address)
    .describe();
  const isCurrent = open && revision?.head === reviewing.revision.head && targetBranch === reviewing.targetBranch;
  if (!isCurrent) resources.abortModelCalls(new Superseded());
}

/** Acknowledges a command that has to wait its turn, and notes the head that its writer saw. */
async function acknowledgeEarly(job: Job, queue: Queue, runtime: Runtime): Promise<void> {
  if (job.task.kind !== "comment") return;
  const resources = new JobResources({ ...job, id: `${job.id}-acknowledge` }, runtime);
  try {
    const context = await openContext({ ...resources.services(() => {}), checkpoints: new Map() }, job.address);
    if (!runtime.deployment.allows(context.view.description.project)) return;
    const waiting = queue.jobs.find(({ key, startedAt }) => key === job.key && startedAt === null);
    if (waiting)
      queue.save({ ...waiting, task: { ...job.task, head: context.view.description.revision?.head ?? null } });
    await acceptCommand(context, job.task.comment);
  } finally {
    resources.release();
    resources.checkpoints.clear();
  }
}
