import type { Category, Finding, Severity, Verification } from "../../domain/finding.ts";
import { statusOf } from "../../domain/lifecycle.ts";
import { code, fenced, highlighting, line, plain, prose } from "../safe-text/text.ts";
import { blocks, dotted, type Limits, labelled, some } from "./layout.ts";
import { type Commits, type Page, ruleLink, spotLink } from "./links.ts";

export const SEVERITY_TAGS: Record<Severity, string> = {
  CRITICAL: "🔴 Critical",
  IMPORTANT: "🟡 Important",
  MINOR: "🟢 Minor",
};

const VERIFICATION_TAGS: Record<Verification["outcome"], string> = {
  confirmed: "verified",
  mitigated: "mitigated",
  disputed: "disputed",
  refuted: "refuted",
  unverified: "unverified",
  "not-needed": "",
};

const LABELS: Partial<Record<Category, { impact: string; fix: string }>> = {
  "breaking-change": { impact: "What breaks", fix: "How to migrate" },
  performance: { impact: "Cost", fix: "Fix" },
};

const MAX_TITLE_LENGTH = 300;
const MAX_SOURCES = 20;

export function title(finding: Finding, limits: Limits): string {
  return line(finding.title, Math.min(limits.text, MAX_TITLE_LENGTH)) || "Untitled";
}

export function headline(finding: Finding, limits: Limits): string {
  return `**${SEVERITY_TAGS[finding.severity]}: ${title(finding, limits)}**`;
}

/** What kind of finding it is, who found it and how sure they are. */
export function provenance(finding: Finding): string {
  const { categories, sources, confidence, verification, criticalPath } = finding;
  const names = some(sources, MAX_SOURCES, (source) => code(source, 60)).join(", ");
  return dotted(
    categories.join(", "),
    `confidence ${confidence}`,
    VERIFICATION_TAGS[verification.outcome],
    sources.length > 1 ? `found by ${sources.length} reviewers: ${names}` : `found by ${names}`,
    criticalPath && "critical path",
    statusOf(finding) === "accepted" && "accepted, to be fixed here",
  );
}

/** Whether its category has its own labels. The report explains such a finding even when it has a thread. */
export function hasOwnLabels(finding: Finding): boolean {
  return finding.categories[0] in LABELS;
}

export function impactAndFix(finding: Finding, limits: Limits): string {
  const labels = LABELS[finding.categories[0]] ?? { impact: "Why it matters", fix: "Fix" };
  const { outcome, reason } = finding.verification;
  return blocks(
    labelled(labels.impact, prose(finding.impact, limits.text)),
    outcome === "mitigated" && labelled("Lowered one level", prose(reason, limits.text)),
    labelled(labels.fix, prose(finding.suggestion, limits.text)),
  );
}

/** The other places where it occurs, and the rule that it breaks. */
export function references({ alsoAt, rule }: Finding, commits: Commits, page: Page, limits: Limits): string {
  const places = some(alsoAt, limits.items, (spot) => spotLink(spot, commits, page));
  const wording = rule?.text ? `: “${line(rule.text, limits.text)}”` : "";
  return blocks(
    labelled("Also at", places.join(", ")),
    rule && labelled(rule.blocking ? "Blocking rule" : "Rule", ruleLink(rule, commits, page) + wording),
  );
}

/** The replacement as ordinary code. Half of one would mislead, so one that is too long is left out. */
export function replacementAsCode({ replacement, path }: Finding, maxLength: number): string {
  if (replacement === null) return "";
  if (replacement === "") return "Delete these lines.";
  const text = plain(replacement);
  const block = fenced(text, highlighting(path?.split(".").at(-1) ?? ""));
  return block.length > maxLength ? "" : `Replace these lines with:\n\n${block}`;
}

/** Why its author's word does not close it. */
export function awaitsMemberText({ severity, rule }: Finding): string {
  const why = severity !== "CRITICAL" && rule ? `It breaks the blocking rule ${code(rule.id, 100)}` : "It is critical";
  return `${why}, so it counts until it is fixed or a member other than the author agrees.`;
}
