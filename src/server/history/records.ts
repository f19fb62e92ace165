import type { Severity } from "../../domain/finding.ts";
import type { FindingStatus } from "../../domain/lifecycle.ts";
import type { Gate, Route, RuleOutcome, Verdict } from "../../domain/result.ts";

/**
 * What the history is told, as plain data. A record replaces the one of the same kind, merge request and id, unless
 * that one has a later `at`. So a record that is delivered twice or late changes nothing. None holds source code,
 * except a pilot's comments.
 */
export type HistoryRecord =
  | ReviewRecord
  | SpendRecord
  | FindingRecord
  | FeedbackRecord
  | OverrideRecord
  | FailureRecord
  | JobRecord
  | StateRecord
  | PilotRecord
  | TokenRecord;

export interface MergeRequestName {
  /** The same for the merge request's whole life, and unique over all hosts. */
  key: string;
  /** The repository's full path. Empty if the host has not told it yet. */
  project: string;
  title?: string;
  url?: string;
}

interface About {
  mergeRequest: MergeRequestName;
  /** When this was true, in milliseconds since 1970. A record counts on the day of its earliest version. */
  at: number;
}

/** A review that reached its report. Its cost is in the job's `spend`. */
export interface ReviewRecord extends About {
  kind: "review";
  /** The job's id. */
  id: string;
  head: string;
  depth: Route["depth"];
  verdict: Verdict;
  gate: Gate;
  complete: boolean;
  pilot: boolean;
  /** From the event to the report. */
  milliseconds: number;
  /** The ids of the reviewers that ran. */
  reviewers: string[];
  rules: { id: string; text: string; blocking: boolean; result: RuleOutcome }[];
}

/** All that one job has spent so far, even if it failed or was overtaken. */
export interface SpendRecord extends About {
  kind: "spend";
  /** The job's id. */
  id: string;
  purpose: "review" | "command";
  usd: number;
  /** The part of `usd` that each reviewer's own conversation cost. */
  byReviewer?: Record<string, number>;
}

/** A finding that was shown to people, and its status now. One that was refuted before that has no record. */
export interface FindingRecord extends About {
  kind: "finding";
  /** The finding's id. */
  id: string;
  status: FindingStatus;
  severity: Severity;
  title: string;
  path: string | null;
  reviewers: string[];
  rule: { id: string; text: string } | null;
  /** The address of its thread. */
  url: string | null;
  /** It was not really posted, so it is in no count of findings. */
  pilot: boolean;
}

/** The thumbs or likes that a finding's thread has now. */
export interface FeedbackRecord extends About {
  kind: "feedback";
  /** The finding's id. */
  id: string;
  up: number;
  down: number;
}

export interface OverrideRecord extends About {
  kind: "override";
  /** The head that was let through. */
  id: string;
  by: string;
  reason: string;
  /** What would have held up the merge. */
  causes: string[];
}

/** A job that gave up, or a review that is not complete. */
export interface FailureRecord extends About {
  kind: "failure";
  /** The job's id. */
  id: string;
  /** A few fixed words, by which failures are counted, such as "The model's key was refused". */
  cause: string;
  message: string;
  fix: string;
}

export interface JobRecord extends About {
  kind: "job";
  id: string;
  state: "waiting" | "running" | "ended";
  /** What it does or waits for, such as "Review" or "The day's budget". */
  detail: string;
}

/** Merging or closing settles the findings that are open. `open` takes that back. */
export interface StateRecord extends About {
  kind: "state";
  state: "open" | "merged" | "closed";
}

/** One write that a dry run left out. */
export interface PilotRecord extends About {
  kind: "pilot";
  /** An edit has the id of the comment that it replaces. */
  id: string;
  /** Such as "Report", "Thread on src/a.ts:12" or "Status". */
  place: string;
  body: string;
}

/** The latest that is known of one of the deployment's own credentials. */
export interface TokenRecord {
  kind: "token";
  /** Such as `GITLAB_TOKEN`. */
  id: string;
  at: number;
  /** What is wrong and how to fix it. Null if it works. */
  problem: string | null;
  expiresAt: number | null;
}
