import type { Side } from "./change.ts";
import type { Rule } from "./rule.ts";

const MAX_ALSO_AT = 30;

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

export interface Person {
  id: string;
  /** The name that settings use for them: a user name, or a sign-in address. */
  name: string;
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
  /** After a merge, the first is that of the finding whose text was kept. Likewise in `sources`. */
  categories: [Category, ...Category[]];
  /** `code`: a deterministic check made it. Absent in what the first release stored. */
  origin?: "model" | "code";
  /** Reviewer ids. */
  sources: [string, ...string[]];
  confidence: number;
  /** Null for the change as a whole. */
  path: string | null;
  /** Null when the quoted code was not found. Such a finding is never inline. */
  lines: Lines | null;
  /** The text of `lines`, by which the finding is found again in later revisions. */
  code: string[];
  /** The last head at which the fault was known to be present. */
  seenAt: string;
  title: string;
  problem: string;
  impact: string;
  suggestion: string;
  /** Checked text that replaces exactly `lines`, joined with LF. Empty deletes them. */
  replacement: string | null;
  rule: Rule | null;
  alsoAt: Spot[];
  question: string | null;
  taskIds: number[];
  taskHint: string | null;
  criticalPath: boolean;
  /** Read this, `decision` and `fixed` through `statusOf`, and change them through `transition`. */
  verification: Verification;
  decision: Decision | null;
  /** The head at which it was found to be fixed, and the evidence. */
  fixed: { head: string; reason: string } | null;
  /** A person's objection in its thread, which did not close it. */
  contested?: { by: Person; reason: string };
  /** The address of its thread, while it has one. */
  thread: string | null;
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

export function spotName({ path, line }: Spot): string {
  return line === null ? path : `${path}:${line}`;
}

/** One finding with the text of `first`, and the locations, categories and reviewers of all. */
export function mergeFindings(first: Finding, rest: Finding[]): Finding {
  const all = [first, ...rest];
  const rules = all.flatMap(({ rule }) => rule ?? []);
  const elsewhere = rest.filter((other) => !overlaps(first, other)).flatMap(ownSpot);
  const places = new Map([...all.flatMap(({ alsoAt }) => alsoAt), ...elsewhere].map((spot) => [spotName(spot), spot]));
  for (const own of ownSpot(first)) places.delete(spotName(own));
  return {
    ...first,
    categories: withOthers(
      first.categories,
      rest.flatMap(({ categories }) => categories),
    ),
    sources: withOthers(
      first.sources,
      rest.flatMap(({ sources }) => sources),
    ),
    alsoAt: [...places.values()].slice(0, MAX_ALSO_AT),
    // A team's own rule comes before a built-in one, because its result depends on the finding.
    rule: rules.find(({ blocking }) => blocking) ?? rules.find(({ origin }) => origin) ?? rules[0] ?? null,
    question: all.find(({ question }) => question)?.question ?? null,
    taskIds: [...new Set(all.flatMap(({ taskIds }) => taskIds))].sort((a, b) => a - b),
    criticalPath: all.some(({ criticalPath }) => criticalPath),
  };
}

function withOthers<Item>([first, ...rest]: [Item, ...Item[]], others: Item[]): [Item, ...Item[]] {
  return [first, ...new Set([...rest, ...others].filter((item) => item !== first))];
}

function ownSpot({ path, lines }: Finding): Spot[] {
  return path === null ? [] : [{ path, line: lines?.start ?? null }];
}

export function isSamePerson(a: Person, b: Person): boolean {
  return a.id.toLowerCase() === b.id.toLowerCase();
}
