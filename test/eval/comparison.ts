import type { Finding } from "../../src/domain/finding.ts";
import { asComment, type Comment } from "../../src/node/backtest/judge.ts";
import type { Grade } from "./grader.ts";
import type { Judged } from "./run-case.ts";
import { median, pairUp, sum, threads } from "./score.ts";

/** A thread of the panel's or a comment of the plain pass, with what the judge and the grader made of it. */
export interface Posted extends Comment {
  sources: string[];
  /** The indexes of the labels that it matches. */
  matches: number[];
  grade: Grade | undefined;
}

export type Side = (one: Judged) => Posted[];

export const panel: Side = (one) =>
  threads(one).map((finding: Finding, index) => ({
    ...asComment(finding),
    sources: finding.sources,
    matches: one.matches[one.result.findings.indexOf(finding)] ?? [],
    grade: one.grades?.[index],
  }));

export const plain: Side = (one) =>
  (one.plain?.comments ?? []).map(({ minor, ...comment }, index) => ({
    ...comment,
    sources: [minor ? "minor" : "serious"],
    matches: one.plain?.matches[index] ?? [],
    grade: one.grades?.[threads(one).length + index],
  }));

export const plainSerious: Side = (one) => plain(one).filter(({ sources }) => sources.includes("serious"));

export const either: Side = (one) => [...panel(one), ...plain(one)];

/** What one side posted on these changes. An issue is worth fixing if any comment that raises it is. */
export function tally(cases: Judged[], side: Side) {
  const graded = (verdict: Grade["verdict"]): number =>
    cases.flatMap(side).filter(({ grade }) => grade?.verdict === verdict).length;
  const issuesOf = (one: Judged): number => {
    const worth = either(one).flatMap(({ grade }) => (grade?.verdict === "WORTH_FIXING" ? [grade.issue] : []));
    return new Set(worth.filter((issue) => side(one).some(({ grade }) => grade?.issue === issue))).size;
  };
  return {
    threads: cases.flatMap(side).length,
    median: median(cases.map((one) => side(one).length)),
    worthFixing: graded("WORTH_FIXING"),
    wrong: graded("WRONG"),
    issues: sum(cases, issuesOf),
    labels: sum(cases, (one) => one.labels.length),
    matched: sum(cases, (one) => pairUp(side(one), ({ matches }) => matches).size),
  };
}

/** What one reviewer has a part in, and what would be lost without it. */
export function contribution(cases: Judged[], id: string) {
  const runs = cases.flatMap(({ result }) => result.reviewers.filter((run) => run.id === id));
  const its = tally(cases, (one) => panel(one).filter(({ sources }) => sources.includes(id)));
  const all = tally(cases, panel);
  const without = tally(cases, (one) => panel(one).filter(({ sources }) => sources.some((other) => other !== id)));
  return {
    ...its,
    changes: runs.length,
    reported: sum(runs, (run) => run.reported),
    threadsAlone: all.threads - without.threads,
    worthFixingAlone: all.worthFixing - without.worthFixing,
    matchedAlone: all.matched - without.matched,
  };
}
