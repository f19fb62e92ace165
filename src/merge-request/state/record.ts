import type { Finding, Person } from "../../domain/finding.ts";
import type { Comment, CommentRef, Conversation, Description, HostTraits, Thread } from "../../ports/platform.ts";
import { type FoundMarker, findMarker, type Marker, withoutMarker } from "./marker.ts";
import {
  type FindingUpdate,
  findingUpdateSchema,
  NEW_STATE,
  type Objection,
  objectionSchema,
  type ReportState,
  stateSchema,
  threadSchema,
} from "./schemas.ts";

/** A merge request as it was last read. It is plain data, from which publishing computes its writes. */
export interface MergeRequestView {
  description: Description;
  record: MergeRequestRecord;
  traits: HostTraits;
  /** Comments are read only when a CI job next runs. */
  inJob?: boolean;
}

/** What the merge request itself says about earlier reviews. Only the bot's own comments count. */
export interface MergeRequestRecord {
  self: Person;
  threads: Thread[];
  state: ReportState;
  /** The marker that `state` was read from. Null if there is none. */
  stateMarker: string | null;
  /** The highest serial number of the copies that were passed over. The next state must exceed it. */
  highestSerial: number;
  /** By `nameOf`. Of two comments with one name, the later. */
  comments: Map<string, OwnComment>;
  /** By finding id. */
  findingThreads: Map<string, FindingThread>;
  /** The latest for each finding id. */
  updates: Map<string, FindingUpdate & { key: string }>;
  /** The latest for each finding id. */
  objections: Map<string, Objection>;
  /** The latest comment that announced a verdict. Its marker holds a second copy of the state. */
  verdictNote: { key: string; text: string } | null;
  /** Comments that two jobs both posted. Each has a twin that is kept. */
  duplicates: (CommentRef & { isThread: boolean })[];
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

/** The report's address, or the merge request's while there is no report. */
export function reportUrl({ record, traits, description }: MergeRequestView): string {
  const report = record.comments.get(nameOf(REPORT));
  return report ? traits.commentUrl(description.url, report) : description.url;
}

export function readRecord({ self, threads }: Conversation, formerBotIds: readonly string[]): MergeRequestRecord {
  const ownIds = new Set([self.id, ...formerBotIds].map((id) => id.toLowerCase()));
  const record: MergeRequestRecord = {
    self,
    threads,
    state: NEW_STATE,
    stateMarker: null,
    highestSerial: 0,
    comments: new Map(),
    findingThreads: new Map(),
    updates: new Map(),
    objections: new Map(),
    verdictNote: null,
    duplicates: [],
  };
  const markers = threads.flatMap((thread) =>
    thread.comments.flatMap((comment) => {
      const marker = ownIds.has(comment.author.id.toLowerCase()) ? findMarker(comment.body) : null;
      if (marker) addComment(record, thread, comment, marker);
      return marker ?? [];
    }),
  );
  const [report, ...otherReports] = markers.filter(({ kind }) => kind === "report").reverse();
  const state = stateSchema.safeParse(report?.data()).data;
  const copies = [...otherReports, ...markers.filter(({ kind }) => kind === "verdict").slice(-2)];
  return copies.reduce(withStateCopy, report && state ? { ...record, state, stateMarker: report.text } : record);
}

/**
 * The record with the state of this marker, if the report was deleted or damaged, or was overwritten by a job that
 * had read it earlier. A report without a serial number is by the first release, which updates no copy, so it counts.
 */
export function withStateCopy(record: MergeRequestRecord, marker: FoundMarker | null): MergeRequestRecord {
  const { state } = record;
  const copy = stateSchema.safeParse(marker?.data()).data;
  if (!marker || !copy) return record;
  const serial = copy.serial ?? 0;
  if (state !== NEW_STATE && serial <= (state.serial ?? Infinity)) {
    return { ...record, highestSerial: Math.max(record.highestSerial, serial) };
  }
  // The visible report does not show this state, so its hash must not match.
  const gist = state !== NEW_STATE && state.gist === "" ? "" : "restored";
  return { ...record, state: { ...copy, serial, gist }, stateMarker: marker.text };
}

function addComment(record: MergeRequestRecord, thread: Thread, comment: Comment, marker: FoundMarker): void {
  const { kind, key } = marker;
  const ref = { threadId: thread.id, commentId: comment.id };
  const editable = comment.author.id === record.self.id;
  if (kind === "finding" && record.findingThreads.has(key)) {
    if (editable && thread.comments.length === 1) record.duplicates.push({ ...ref, isThread: true });
    return;
  }
  const twin = record.comments.get(nameOf(marker));
  if (twin?.editable && editable) record.duplicates.push({ ...twin, isThread: false });
  record.comments.set(nameOf(marker), { ...ref, editable });
  if (kind === "verdict") record.verdictNote = { key, text: withoutMarker(comment.body) };
  if (kind === "finding") {
    const { finding = null, quiet = false } = threadSchema.safeParse(marker.data()).data ?? {};
    record.findingThreads.set(key, { thread, ref, finding, quiet });
  }
  const objection = kind === "note" ? objectionSchema.safeParse(marker.data()).data : undefined;
  if (objection) record.objections.set(objection.about, objection);
  const update = kind === "note" ? findingUpdateSchema.safeParse(marker.data()).data : undefined;
  if (update && update.serial >= (record.updates.get(update.finding)?.serial ?? 0)) {
    record.updates.set(update.finding, { ...update, key });
  }
}
