import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { BUILT_IN_REVIEWERS } from "../../src/config/settings.ts";
import type { Finding } from "../../src/domain/finding.ts";
import { isDisputed, isOpen } from "../../src/domain/lifecycle.ts";
import type { Rule } from "../../src/domain/rule.ts";
import { paragraphs } from "../../src/review/prompt/text.ts";
import type { Case, Label } from "./cases.ts";
import { isNear } from "./judge.ts";
import { buildOwnCases } from "./own-cases.ts";
import { table } from "./report.ts";
import type { Judged } from "./run-case.ts";

/** A breach and a near miss of one rule may lie close together. */
const NEAR_LINES = 1;

/** Six changes to one repository. A case's `findings` are its breaches, and `rejected_findings` its near misses. */
export function buildRuleCases(folder: string): Case[] {
  const others = BUILT_IN_REVIEWERS.filter((id) => id !== "project-compliance");
  const settings = JSON.stringify({ reviewers: Object.fromEntries(others.map((id) => [id, false])) });
  const files = parse(readFileSync("test/eval/rules/repository.yml", "utf8"));
  return buildOwnCases(folder, "test/eval/rules/changes", { ...files, ".mergejury.yml": settings });
}

/** A label names its rule by the id, or by some words of a rule that has none of its own. */
export function isAbout({ rule: name }: Label, rule: Pick<Rule, "id" | "text"> | null): boolean {
  return Boolean(name && rule && (rule.id === name || rule.text.includes(name)));
}

export function rulesReport(judged: Judged[], cases: Case[]): string {
  const scores = judged.map((one) => scoreRules(one, cases.find(({ id }) => id === one.id)?.rejected_findings ?? []));
  const all = <Key extends keyof (typeof scores)[number]>(key: Key) => scores.flatMap((one): string[] => one[key]);
  const share = (part: string[], whole: string[]): string => `${part.length} of ${whole.length}`;
  const missed = all("breaches").filter((breach) => !all("found").includes(breach));
  const rows = [
    ["Breaches found", share(all("found"), all("breaches"))],
    ["Near misses wrongly reported", share(all("wronglyReported"), all("nearMisses"))],
    ["Other breaches reported", all("unlabelled").length],
    ["Breached rules reported as failed", share(all("failed"), all("breached"))],
    ["Breached rules reported as passed or not applicable", share(all("cleared"), all("breached"))],
    ["Kept rules reported as failed", share(all("wronglyFailed"), all("kept"))],
    ["Rules unclear or not checked", all("unsettled").length],
  ];
  const lists = {
    Missed: missed,
    "Near miss reported": all("wronglyReported"),
    "Without a label": all("unlabelled"),
    "Breached, but cleared": all("cleared"),
    "Unclear or not checked": all("unsettled"),
    Incomplete: judged.flatMap(({ id, result }) => result.gaps.map((gap) => `${id}: ${gap}`)),
  };
  return paragraphs(
    table(["Rules", ""], rows),
    Object.entries(lists)
      .flatMap(([name, items]) => items.map((item) => `- ${name}: ${item}`))
      .join("\n"),
  );
}

/** No judge is needed: a finding reports a place if it stands, cites the place's rule, and names its lines. */
function scoreRules({ id, labels, result }: Judged, nearMisses: Label[]) {
  const standing = result.findings.filter((finding) => isOpen(finding) && !isDisputed(finding));
  const reports = (finding: Finding, label: Label): boolean =>
    isAbout(label, finding.rule) && finding.lines !== null && isNear(finding, label, NEAR_LINES);
  const isReported = (label: Label): boolean => standing.some((finding) => reports(finding, label));
  const named = (some: Label[]): string[] =>
    some.map(({ rule, path, start_line }) => `${id}, ${path}:${start_line} (${rule})`);
  const rules = result.rules ?? [];
  const breached = rules.filter((rule) => labels.some((label) => isAbout(label, rule)));
  const kept = rules.filter((rule) => !breached.includes(rule));
  const having = (some: typeof rules, ...outcomes: string[]): string[] =>
    some.filter((rule) => outcomes.includes(rule.result)).map((rule) => `${id}, ${rule.id}`);
  return {
    breaches: named(labels),
    found: named(labels.filter(isReported)),
    nearMisses: named(nearMisses),
    wronglyReported: named(nearMisses.filter(isReported)),
    unlabelled: standing
      .filter((finding) => ![...labels, ...nearMisses].some((label) => reports(finding, label)))
      .map(({ path, lines, rule, title }) => `${id}, ${path}:${lines?.start ?? "-"} (${rule?.id}) ${title}`),
    breached: [...new Set(labels.map(({ rule }) => `${id}, ${rule}`))],
    failed: having(breached, "failed"),
    cleared: having(breached, "passed", "not-applicable"),
    kept: kept.map((rule) => `${id}, ${rule.id}`),
    wronglyFailed: having(kept, "failed"),
    unsettled: having(rules, "unclear", "not-checked"),
  };
}
