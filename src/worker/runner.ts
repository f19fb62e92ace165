import { SEEN } from "../conversation/sync.ts";
import type { Sighting } from "../conversation/triggers.ts";
import type { CommentEvent, HostEvent } from "../platform.ts";
import { labelsOf } from "./attempt.ts";
import { type Job, Queue } from "./queue.ts";
import { Run } from "./run.ts";
import { reasonOf } from "./setbacks.ts";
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
      this.#current?.attempt.reviewing?.revision ?? (new Shelf(store, "notes").get(SEEN) as Sighting | undefined);
    const isPush = event.kind === "pushed" || (event.kind === "changed" && !!head && !!seen && head !== seen.head);
    const triggers = event.kind === "changed" || event.kind === "closed" ? [] : [event.kind];
    const dueAt = isPush ? now + deployment.debounceMs : event.kind === "changed" ? null : now;
    const task = { kind: "sync" as const, triggers, head: isPush ? head : null };
    return this.#queue.addSync({ platform, address: event.address }, task, dueAt, now);
  }
}
