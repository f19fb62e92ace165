import type { Revision } from "./change.ts";
import type { Finding, Spot } from "./finding.ts";
import type { Rule } from "./rule.ts";

export const CHECK_IDS = [
  "secrets",
  "tests-missing",
  "lockfile",
  "migration",
  "critical-path",
  "large-file",
  "new-dependency",
] as const;

export type CheckId = (typeof CHECK_IDS)[number];

export const NO_USAGE: Usage = {
  calls: 0,
  inputTokens: 0,
  cacheWriteTokens: 0,
  cacheReadTokens: 0,
  outputTokens: 0,
  usd: 0,
};

/** What was found in a change. Every string in it may come from a model, a repository or an error. */
export interface Review {
  revision: Revision;
  /** Where the rules were read. */
  targetCommit: string;
  draft: boolean;
  route: Route;
  /** Set when only what changed since this head went to the reviewers. */
  since: string | null;
  /** What narrowed the review, such as "threshold 95". */
  narrowed: string | null;
  /** Of the whole change. No files means that there is nothing to review. */
  size: { files: number; added: number; removed: number; testFiles: number };
  criticalPaths: string[];
  /** The deleted files that the report names. They are linked at the base. */
  deleted?: string[];
  summary: string;
  scopeCheck: ScopeCheck | null;
  mentoring: string | null;
  strengths: (Spot & { text: string })[];
  /** The change in reading order. Empty for a small one. */
  walkthrough?: WalkthroughGroup[];
  /** The places that most need a person's judgement; three at most. */
  attention?: (Spot & { text: string })[];
  /** One for each company and project rule that covers the change. */
  rules?: RuleResult[];
  /** After an incomplete review: for each reviewer, the fingerprints of the files that it need not read again. */
  finished?: Record<string, string[]>;
  projectSummary: ProjectSummary | null;
  reviewers: ReviewerRun[];
  checks: CheckHit[];
  coverage: Coverage;
  /** Why the review is not complete, a sentence each; empty when it is. */
  gaps: string[];
  /** Open, disputed, dismissed and decided ones, and those fixed at this head or earlier; most serious first. */
  findings: Finding[];
  warnings: Warning[];
  statistics: Statistics;
}

export interface Route {
  /** `CHECKS`: no reviewer was needed. */
  depth: "QUICK" | "DEEP" | "CHECKS" | "SCAN";
  reason: string;
}

export interface ScopeCheck {
  outcome: "CLEAN" | "DRIFT DETECTED" | "REQUIREMENTS MISSING";
  intent: string;
  source: "plan" | "description" | "commits";
  delivered: string;
  deviations: string[];
}

export interface WalkthroughGroup {
  title: string;
  text: string;
  paths: string[];
  /** Mechanical or routine: a reader can skim it. */
  skim: boolean;
}

export const RULE_OUTCOMES = ["passed", "failed", "not-applicable", "unclear", "not-checked"] as const;
export type RuleOutcome = (typeof RULE_OUTCOMES)[number];

export interface RuleResult extends Pick<Rule, "id" | "text" | "source" | "line" | "inRepository" | "url"> {
  blocking: boolean;
  /** Of the rule's text and paths. A result is carried over a push only while this is the same. */
  fingerprint: string;
  /** What the reviewer answered. */
  answer: RuleOutcome;
  /** The answer, corrected by the findings. `decide` works it out anew after each decision. */
  result: RuleOutcome;
}

export interface ProjectSummary {
  topIssues: string[];
  hotspots: string[];
  crossCutting: string[];
  quickWins: string[];
}

export interface ReviewerRun {
  id: string;
  /** `skipped`: a specialist whose recent runs here found nothing. It did not run, and the review is still complete. */
  state: "running" | "reported" | "failed" | "not-run" | "skipped";
  reason: string | null;
  reported: number;
  kept: number;
}

export interface CheckHit {
  id: CheckId | "unreviewable";
  level: "block" | "flag" | "note";
  message: string;
  fix: string;
  spots: Spot[];
}

export interface Coverage {
  reviewed: string[];
  /** Those of `reviewed` whose diff was shortened for the reviewers. */
  shortened: string[];
  /** `gap` marks a file that should have been reviewed. */
  skipped: { path: string; reason: string; gap: boolean }[];
}

export interface Warning {
  file: string | null;
  message: string;
  /** A fault in settings or rules, which the report shows unfolded. */
  configuration?: true;
}

export interface Statistics {
  filtered: number;
  merged: number;
  threshold: number;
  ruleSources: string[];
  milliseconds: number;
  usage: Usage;
}

export type Verdict = "CRITICAL_ISSUES" | "NEEDS_CHANGES" | "APPROVED" | "INCOMPLETE";
export type Gate = "BLOCK" | "NEEDS DISCUSSION" | "CLEAR";

export interface Override {
  head: string;
  by: string;
  reason: string;
}

export interface Result extends Review {
  verdict: Verdict;
  verdictReason: string;
  complete: boolean;
  /** CLEAR under an override. `gateCauses` then lists what was overridden. */
  gate: Gate;
  gateCauses: string[];
  override: Override | null;
}

export interface Usage {
  calls: number;
  /** Uncached input only. */
  inputTokens: number;
  cacheWriteTokens: number;
  cacheReadTokens: number;
  outputTokens: number;
  usd: number;
}
