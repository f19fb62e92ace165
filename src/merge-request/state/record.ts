import type { Finding, Person } from "../../domain/finding.ts";
import type { Comment, CommentRef, Conversation, Description, HostTraits, Thread } from "../../ports/platform.ts";
import { type Marker, readMarker } from "./marker.ts";
import {
  type FindingUpdate,
  findingUpdateSchema,
  NEW_STATE,
  type ReportState,
  stateSchema,
  threadSchema,
} from "./schemas.ts";

/** A merge request as it was last read. It is plain data, from which publishing computes its writes. */
export interface MergeRequestView {
  description: Description;
  record: MergeRequestRecord;
  traits: HostTraits;
}

/** What the merge request itself says about earlier reviews. Only the bot's own comments count. */
export interface MergeRequestRecord {
  self: Person;
  threads: Thread[];
  state: ReportState;
  /** By `nameOf`. Of two comments with one name, the later. */
  comments: Map<string, OwnComment>;
  /** By finding id. */
  findingThreads: Map<string, FindingThread>;
  /** The latest for each finding id. */
  updates: Map<string, FindingUpdate & { key: string }>;
}

export interface OwnComment extends CommentRef {
  /** False for a former account's comment, which cannot be edited. */
  editable: boolean;
}

export interface FindingThread {
  thread: Thread;
  ref: CommentRef;
  /** As it was first posted. Null when its marker is damaged. */
  finding: Finding | null;
  quiet: boolean;
}

export const REPORT: Marker = { kind: "report", key: "main" };

export function nameOf({ kind, key }: { kind: string; key: string }): string {
  return `${kind}:${key}`;
}

export function readRecord({ self, threads }: Conversation, formerBotIds: readonly string[]): MergeRequestRecord {
  const ownIds = new Set([self.id, ...formerBotIds].map((id) => id.toLowerCase()));
  const record: MergeRequestRecord = {
    self,
    threads,
    state: NEW_STATE,
    comments: new Map(),
    findingThreads: new Map(),
    updates: new Map(),
  };
  for (const thread of threads) {
    for (const comment of thread.comments)
      if (ownIds.has(comment.author.id.toLowerCase())) addComment(record, thread, comment);
  }
  return record;
}

function addComment(record: MergeRequestRecord, thread: Thread, comment: Comment): void {
  const marker = readMarker(comment.body);
  if (!marker) return;
  const ref = { threadId: thread.id, commentId: comment.id };
  record.comments.set(nameOf(marker), { ...ref, editable: comment.author.id === record.self.id });
  if (marker.kind === "report") record.state = stateSchema.safeParse(marker.data()).data ?? NEW_STATE;
  if (marker.kind === "finding" && !record.findingThreads.has(marker.key)) {
    const { finding = null, quiet = false } = threadSchema.safeParse(marker.data()).data ?? {};
    record.findingThreads.set(marker.key, { thread, ref, finding, quiet });
  }
  const update = marker.kind === "note" ? findingUpdateSchema.safeParse(marker.data()).data : undefined;
  if (update && update.serial >= (record.updates.get(update.finding)?.serial ?? 0)) {
    record.updates.set(update.finding, { ...update, key: marker.key });
  }
}
