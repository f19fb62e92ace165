import type { Side } from "../change/change.ts";
import type { Person } from "../platform.ts";
import type { Rule } from "../rules/rule.ts";

export const SEVERITIES = ["CRITICAL", "IMPORTANT", "MINOR"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const BLOCKING_CATEGORIES = [
  "security",
  "correctness",
  "completeness",
  "breaking-change",
  "migration",
  "integration",
] as const;
/** In the report's order. */
export const CATEGORIES = [
  ...BLOCKING_CATEGORIES,
  "performance",
  "test",
  "architecture",
  "dry-solid",
  "convention",
  "spec",
  "readability",
] as const;
export type Category = (typeof CATEGORIES)[number];

export interface Lines {
  side: Side;
  start: number;
  end: number;
}

export interface Spot {
  path: string;
  line: number | null;
}

export interface Verification {
  /** `unverified`: no verifier answered. `not-needed`: a MINOR finding. `refuted`: listed as dismissed. */
  outcome: "confirmed" | "mitigated" | "disputed" | "refuted" | "unverified" | "not-needed";
  reason: string;
}

export interface Decision {
  kind: "accepted" | "dismissed" | "deferred" | "resolved";
  /** Null when the host does not tell who resolved a thread. */
  by: Person | null;
  reason: string;
  /** A CRITICAL that its MR's author may have closed: it still counts, until another member agrees. */
  awaitsMember: boolean;
}

export interface Finding {
  /** Eight hex digits, the same in every later report. */
  id: string;
  severity: Severity;
  /** The first is that of the finding which stands for a merged group. Likewise in `sources`. */
  categories: [Category, ...Category[]];
  /** Reviewer ids. */
  sources: [string, ...string[]];
  confidence: number;
  /** Null for the change as a whole. */
  path: string | null;
  /** Null when the quoted code was not found. Such a finding is never inline. */
  lines: Lines | null;
  /** The text of `lines`, by which the finding is found again in later revisions. */
  code: string[];
  /** The last head at which it was found to hold. */
  seenAt: string;
  title: string;
  problem: string;
  impact: string;
  suggestion: string;
  /** Checked text to stand in place of exactly `lines`, joined with LF. Empty deletes them. */
  replacement: string | null;
  rule: Rule | null;
  alsoAt: Spot[];
  question: string | null;
  taskIds: number[];
  taskHint: string | null;
  criticalPath: boolean;
  verification: Verification;
  decision: Decision | null;
  /** The head at which it was found to be fixed, and the evidence. */
  fixed: { head: string; reason: string } | null;
  /** The address of its thread, while it has one. */
  thread: string | null;
}

/** Whether it counts toward the verdict. */
export function isOpen({ fixed, verification, decision }: Finding): boolean {
  if (fixed || verification.outcome === "refuted") return false;
  return !decision || decision.kind === "accepted" || decision.awaitsMember;
}

/** Whether it belongs in a thread and in the FIX_LIST. */
export function needsFix(finding: Finding): boolean {
  return isOpen(finding) && finding.severity !== "MINOR" && finding.verification.outcome !== "disputed";
}

/** By severity, then category, then confidence. */
export function mostSeriousFirst(a: Finding, b: Finding): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    CATEGORIES.indexOf(a.categories[0]) - CATEGORIES.indexOf(b.categories[0]) ||
    b.confidence - a.confidence
  );
}

export function overlaps(a: Finding, b: Finding): boolean {
  if (a.path !== b.path || !a.lines || !b.lines || a.lines.side !== b.lines.side) return false;
  return a.lines.start <= b.lines.end && b.lines.start <= a.lines.end;
}

export function sharesCategory(a: Finding, b: Finding): boolean {
  return a.categories.some((category) => b.categories.includes(category));
}

export function isMoreSevere(a: Finding, b: Finding): boolean {
  return SEVERITIES.indexOf(a.severity) < SEVERITIES.indexOf(b.severity);
}
