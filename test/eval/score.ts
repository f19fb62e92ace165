import type { Finding } from "../../src/domain/finding.ts";
import { isOpen } from "../../src/domain/lifecycle.ts";
import { threadsOf } from "../../src/node/backtest/backtest.ts";
import type { Judged } from "./run-case.ts";

/** The findings of a case that count as the review's output. */
export type Output = (one: Pick<Judged, "result" | "maxThreads">) => Finding[];

export interface Score {
  findings: number;
  labels: number;
  matched: number;
  /** Null where there is nothing to divide by. */
  precision: number | null;
  recall: number | null;
  f1: number | null;
}

export const threads: Output = ({ result, maxThreads }) => threadsOf(result, maxThreads);
export const beforeVerifier: Output = ({ result, maxThreads }) =>
  result.findings
    .filter(({ lines, verification }) => lines && verification.outcome !== "not-needed")
    .slice(0, maxThreads);
export const wholeReport: Output = ({ result }) => result.findings.filter(isOpen);

/** Pooled over all cases, so that each label weighs the same. */
export function score(cases: Judged[], pick: Output): Score {
  const findings = sum(cases, (one) => pick(one).length);
  const labels = sum(cases, (one) => one.labels.length);
  const matched = sum(cases, (one) => pairUp(pick(one), (finding) => matchesOf(one, finding)).size);
  const share = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);
  const [precision, recall] = [share(matched, findings), share(matched, labels)];
  return { findings, labels, matched, precision, recall, f1: share(2 * matched, findings + labels) };
}

export function matchesOf({ result, matches }: Judged, finding: Finding): number[] {
  return matches[result.findings.indexOf(finding)] ?? [];
}

/** The most pairs that use no comment and no label twice, by label. A second thread on one fault is noise. */
export function pairUp<Item>(items: Item[], labelsOf: (item: Item) => number[]): Map<number, Item> {
  const pairs = new Map<number, Item>();
  const place = (item: Item, tried: Set<number>): boolean =>
    labelsOf(item).some((label) => {
      if (tried.has(label)) return false;
      const holder = pairs.get(label);
      if (holder && !place(holder, tried.add(label))) return false;
      pairs.set(label, item);
      return true;
    });
  for (const item of items) place(item, new Set());
  return pairs;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

export function sum<Item>(items: Item[], amount: (item: Item) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}
