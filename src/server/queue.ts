import { commentKey } from "../merge-request/commands/replies.ts";
import type { Address, CommentEvent, HostEvent, HostFailure, Trigger } from "../ports/platform.ts";
import type { Store } from "../ports/store.ts";

export const COMMANDS_PER_MINUTE = 20;
export const MAX_WAITING = 100;
export const MAX_COMMENT_LENGTH = 100_000;
const REMEMBERED_COMMENTS = 200;

export type JobTask =
  /** `head` is the one that the latest push announced. */
  | { kind: "sync"; triggers: Trigger[]; head: string | null }
  /** `head` is the one at the time of the comment, if the job had to wait. */
  | { kind: "comment"; comment: CommentEvent; head: string | null };

export interface Job {
  key: string;
  /** It names the job's checkpoints, and is in the markers that the job writes. */
  id: string;
  /** Unlike `id`, it is new when a command starts again at a newer head. */
  logId: string;
  platform: string;
  address: Address;
  task: JobTask;
  /** When its first event came. Absent in what the first release stored. */
  receivedAt?: number;
  dueAt: number;
  /** A job that has started runs before all others. */
  startedAt: number | null;
  /** While an attempt runs, the number of checkpoints that it began with. If a new attempt finds it set, there was a crash. */
  runningFrom: number | null;
  /** It waits for memory or money, and may be woken before `dueAt`. */
  isWaiting?: boolean;
  crashes: number;
  errors: number;
  /** Attempts in a row that could not read the merge request. */
  unanswered?: number;
  /** Failed attempts to report its failure. */
  reportErrors: number;
  /** Those of its earlier attempts. */
  hostCalls: number;
  /** It had begun to review, so its failure belongs in the report. */
  isReview: boolean;
  isScan?: boolean;
  /** How the host failed in the last attempt at the work itself, if it did. */
  hostFailure?: HostFailure;
  /** Why it failed for good. Its next attempt only reports this. */
  failure: string | null;
}

interface Handled {
  key: string;
  author: string;
  at: number;
}

/** The work that waits for one merge request: comments in order, and all other events as one job. */
export class Queue {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  get jobs(): Job[] {
    return Array.from(this.#store.list<Job>({ prefix: "job:" }), ([, job]) => job);
  }

  /** The job to run next, which may not be due yet. */
  next(now: number): Job | undefined {
    const { jobs } = this;
    const soonest = jobs.toSorted((a, b) => a.dueAt - b.dueAt)[0];
    return jobs.find(({ startedAt }) => startedAt !== null) ?? jobs.find(({ dueAt }) => dueAt <= now) ?? soonest;
  }

  /** Returns the job, or why there is none. */
  addComment(platform: string, event: HostEvent & CommentEvent, now: number): Job | string {
    const { address, project, ...comment } = event;
    const handled = this.#store.get<Handled[]>("handled") ?? [];
    const entry = { key: commentKey(comment), author: comment.author.id, at: now };
    if (handled.some(({ key }) => key === entry.key)) return "This comment was delivered before.";
    const recent = handled.filter(({ author, at }) => author === entry.author && at > now - 60_000);
    if (recent.length >= COMMANDS_PER_MINUTE)
      return `Over ${COMMANDS_PER_MINUTE} commands in a minute. Wait, then repeat it.`;
    if (this.jobs.length >= MAX_WAITING) return `${MAX_WAITING} commands are waiting. Repeat it when they are done.`;
    this.#store.put("handled", [...handled, entry].slice(-REMEMBERED_COMMENTS));
    const task = {
      kind: "comment" as const,
      comment: { ...comment, body: comment.body.slice(0, MAX_COMMENT_LENGTH) },
      head: null,
    };
    return this.#add({ id: `comment-${entry.key}`, platform, address, task, dueAt: now, receivedAt: now });
  }

  /** `dueAt` is null to leave a waiting job's time alone. */
  addSync(
    from: Pick<Job, "platform" | "address">,
    task: JobTask & { kind: "sync" },
    dueAt: number | null,
    now: number,
  ): Job {
    const { platform, address } = from;
    const waiting = this.jobs.find((job) => job.task.kind === "sync" && job.startedAt === null);
    if (waiting?.task.kind !== "sync")
      return this.#add({ id: crypto.randomUUID(), platform, address, task, dueAt: dueAt ?? now, receivedAt: now });
    const triggers = [...new Set([...waiting.task.triggers, ...task.triggers])];
    const merged = { ...task, triggers, head: task.head ?? waiting.task.head };
    return this.save({ ...waiting, task: merged, dueAt: dueAt ?? waiting.dueAt });
  }

  save(job: Job): Job {
    this.#store.put(job.key, job);
    return job;
  }

  remove(job: Job): void {
    this.#store.delete(job.key);
  }

  #add(job: Pick<Job, "id" | "platform" | "address" | "task" | "dueAt" | "receivedAt">): Job {
    const serial = (this.#store.get<number>("serial") ?? 0) + 1;
    this.#store.put("serial", serial);
    return this.save({ ...job, ...freshStart(), startedAt: null, key: `job:${String(serial).padStart(12, "0")}` });
  }
}

export function freshStart(): Omit<Job, "key" | "id" | "platform" | "address" | "task" | "dueAt" | "startedAt"> {
  const counts = { crashes: 0, errors: 0, unanswered: 0, reportErrors: 0, hostCalls: 0 };
  return { ...counts, logId: crypto.randomUUID(), runningFrom: null, isReview: false, failure: null };
}

/** The fields that name a job in the log. */
export function labelsOf({ logId, platform, address }: Job): { review: string; mergeRequest: string } {
  return { review: logId, mergeRequest: mergeRequestName(platform, address) };
}

/** The name of the object that holds a merge request's rows. */
export function mergeRequestName(platform: string, { repository, number }: Address): string {
  return `${platform}:${repository}:${number}`;
}
