import { count } from "../text/strings.ts";
import { BLOCKING_CATEGORIES, type Finding } from "./finding.ts";
import { isDisputed, isOpen } from "./lifecycle.ts";
import type { CheckHit, Gate, Override, Result, Review, Verdict } from "./result.ts";

const BLOCKING_CONFIDENCE = 90;

/** The verdict and the gate. People's decisions change the findings, so this is worked out anew after each. */
export function decide(review: Review, given: Override | null = null): Result {
  const open = review.findings.filter(isOpen);
  const critical = open.filter(isBlocking);
  const serious = open.filter((finding) => finding.severity !== "MINOR" && !isBlocking(finding));
  const complete = review.gaps.length === 0;
  const checks = (level: CheckHit["level"], label: string): string[] =>
    checkIds(review.checks.filter((hit) => hit.level === level)).map((id) => `${label} \`${id}\``);
  const questions = open.filter(({ question }) => question).length;
  const blockers = [...countIfAny(critical.length, "critical finding"), ...checks("block", "blocking check")];
  const toDiscuss = [
    ...countIfAny(serious.length, critical.length > 0 ? "other finding" : "finding", " to settle"),
    ...(complete ? [] : ["the review is not complete"]),
    ...checks("flag", "flag"),
    ...countIfAny(questions, "open question"),
  ];
  const gate: Gate = blockers.length > 0 ? "BLOCK" : toDiscuss.length > 0 ? "NEEDS DISCUSSION" : "CLEAR";
  const override = given?.head === review.revision.head && gate !== "CLEAR" ? given : null;
  const [verdict, verdictReason] = verdictOf(critical, serious, complete);
  const causes = [...blockers, ...toDiscuss];
  return {
    ...review,
    verdict,
    verdictReason,
    complete,
    gate: override ? "CLEAR" : gate,
    gateCauses: causes.length > 0 ? [capitalised(causes.join(", "))] : ["Nothing holds up the merge"],
    override,
  };
}

function isBlocking(finding: Finding): boolean {
  const { severity, categories, verification, confidence } = finding;
  const canBlock = BLOCKING_CATEGORIES.some((category) => categories.includes(category));
  return (
    severity === "CRITICAL" &&
    canBlock &&
    !isDisputed(finding) &&
    (verification.outcome === "confirmed" || confidence >= BLOCKING_CONFIDENCE)
  );
}

function verdictOf(critical: Finding[], serious: Finding[], complete: boolean): [Verdict, string] {
  const first = ([finding, ...rest]: Finding[]): string =>
    `${finding?.title}${rest.length > 0 ? `, and ${rest.length} more` : ""}`;
  if (critical.length > 0) return ["CRITICAL_ISSUES", first(critical)];
  if (serious.length > 0) return ["NEEDS_CHANGES", first(serious)];
  if (!complete) return ["INCOMPLETE", "no serious finding so far, but part of the review is missing"];
  return ["APPROVED", "no critical or important finding is open"];
}

function countIfAny(amount: number, noun: string, ending = ""): string[] {
  return amount > 0 ? [count(amount, noun) + ending] : [];
}

function checkIds(hits: CheckHit[]): string[] {
  return [...new Set(hits.map(({ id }) => id))];
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
