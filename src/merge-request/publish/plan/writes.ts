import type { Revision } from "../../../domain/change.ts";
import type { Finding } from "../../../domain/finding.ts";
import type { CommentRef, Place, Status, Thread } from "../../../ports/platform.ts";
import type { Marker } from "../../state/marker.ts";
import type { FindingUpdate, ReportState } from "../../state/schemas.ts";

/** A comment that is yet to be posted. `text` is trusted Markdown. */
export interface Draft {
  marker: Marker;
  /** The marker as written, if it holds data. */
  firstLine?: string;
  text: string;
}

/** One change to a merge request. The files in this folder compute them, and `../apply.ts` makes them. */
export type Write =
  /** Posted unless a comment with its marker exists. */
  | { kind: "comment"; draft: Draft; place: Place }
  /** A plain comment that is edited if it exists. */
  | { kind: "edited-comment"; draft: Draft }
  | { kind: "report"; draft: Required<Draft>; state: ReportState }
  | { kind: "verdict-note"; draft: Draft }
  | { kind: "remove-duplicate"; comment: CommentRef; isThread: boolean }
  | ThreadWrite
  | UpdateWrite
  | { kind: "resolve"; thread: Thread; resolved: boolean }
  | StatusWrite;

/** Opens a finding's thread. `quiet`: it is to be resolved at once, so that it cannot hold up the merge. */
export interface ThreadWrite {
  kind: "thread";
  draft: Draft;
  place: Place;
  finding: Finding;
  quiet: boolean;
}

/** A reply that says a finding is fixed, withdrawn, decided or back, and the state that its thread gets. */
export interface UpdateWrite {
  kind: "finding-update";
  /** The key of the reply's marker. */
  key: string;
  update: Omit<FindingUpdate, "closed">;
  text: string;
  place: Place;
  /** Null when the thread's state is left alone, or there is no thread. */
  threadState: { thread: Thread; resolve: boolean } | null;
}

export interface StatusWrite {
  kind: "status";
  revision: Revision;
  status: Status;
  /** Stored after the write, so that the same status is not sent again. */
  fingerprint: string | null;
}
