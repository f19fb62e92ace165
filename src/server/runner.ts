import { acceptCommand } from "../merge-request/commands/handle.ts";
import { Visit } from "../merge-request/context/context.ts";
import { Superseded } from "../merge-request/context/services.ts";
import { SEEN } from "../merge-request/reviews/automatic.ts";
import type { LastSeen } from "../merge-request/reviews/triggers.ts";
import type { CommentEvent, HostEvent } from "../ports/platform.ts";
import { Attempt, connect, labelsOf } from "./attempt.ts";
import { type Job, Queue } from "./queue.ts";
import { reasonOf } from "./retry.ts";
import { Run } from "./run.ts";
import type { Surroundings } from "./runtime.ts";
import { CheckpointStore, claimFormat } from "./store.ts";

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
  #current: Run | null = null;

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
    const { now, store } = this.#around;
    const due = this.#queue.next(now());
    if (!due || due.dueAt > now() || this.#current) return;
    claimFormat(store);
    const current = new Run(due, this.#queue, this.#around);
    this.#current = current;
    await current.toItsEnd().finally(() => {
      current.attempt.end();
      this.#current = null;
    });
  }

  #nudge(platform: string, event: Exclude<HostEvent, CommentEvent>): Job {
    const { store, deployment } = this.#around;
    const now = this.#around.now();
    const head = "head" in event ? event.head : null;
    const seen =
      this.#current?.attempt.reviewing?.revision ??
      (new CheckpointStore(store, "notes").get(SEEN) as LastSeen | undefined);
    const isPush = event.kind === "pushed" || (event.kind === "changed" && !!head && !!seen && head !== seen.head);
    const triggers = event.kind === "changed" || event.kind === "closed" ? [] : [event.kind];
    const dueAt = isPush ? now + deployment.debounceMs : event.kind === "changed" ? null : now;
    const task = { kind: "sync" as const, triggers, head: isPush ? head : null };
    return this.#queue.addSync({ platform, address: event.address }, task, dueAt, now);
  }
}

/** Cancels the review in flight if the event has made it pointless. A late webhook must not, so the host is asked. */
export async function cancelIfSuperseded(
  attempt: Attempt,
  job: Job,
  event: HostEvent,
  around: Surroundings,
): Promise<void> {
  const { reviewing } = attempt;
  const isSameHead = "head" in event && event.head === reviewing?.revision.head;
  if (!reviewing || (isSameHead && event.kind !== "retargeted" && event.kind !== "changed")) return;
  const { open, revision, targetBranch } = await connect(job, around, around.network)
    .mergeRequest(job.address)
    .describe();
  const stands = open && revision?.head === reviewing.revision.head && targetBranch === reviewing.targetBranch;
  if (!stands) attempt.abort(new Superseded());
}

/** Acknowledges a command that has to wait its turn, and notes the head that its writer saw. */
export async function acknowledgeEarly(job: Job, queue: Queue, around: Surroundings): Promise<void> {
  if (job.task.kind !== "comment") return;
  const glance = new Attempt({ ...job, id: `${job.id}-glance` }, around);
  try {
    const visit = await Visit.open({ ...glance.services(() => {}), checkpoints: new Map() }, job.address);
    if (!around.deployment.allows(visit.description.project)) return;
    const waiting = queue.jobs.find(({ key, startedAt }) => key === job.key && startedAt === null);
    if (waiting) queue.save({ ...waiting, task: { ...job.task, head: visit.description.revision?.head ?? null } });
    await acceptCommand(visit, job.task.comment);
  } finally {
    glance.end();
    glance.checkpoints.clear();
  }
}
