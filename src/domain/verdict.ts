import { count } from "../text/strings.ts";
import { BLOCKING_CATEGORIES, type Finding } from "./finding.ts";
import { breachesBlockingRule, isClosedByReview, isDisputed, isOpen } from "./lifecycle.ts";
import type { CheckHit, Gate, Override, Result, Review, RuleOutcome, RuleResult, Verdict } from "./result.ts";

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
  const rules = review.rules?.map((rule) => ({ ...rule, result: ruleOutcome(rule, review.findings) }));
  const breached = new Set(critical.filter(breachesBlockingRule).map(({ rule }) => rule?.id));
  const isUnsettled = ({ id, blocking, result }: RuleResult): boolean =>
    blocking && result === "unclear" && !review.findings.some(({ rule }) => rule?.id === id);
  const blockers = [
    ...countIfAny(critical.filter((one) => !breachesBlockingRule(one)).length, "critical finding"),
    ...[...breached].map((id) => `blocking rule \`${id}\``),
    ...checks("block", "blocking check"),
  ];
  const toDiscuss = [
    ...countIfAny(serious.length, critical.length > 0 ? "other finding" : "finding", " to settle"),
    ...(complete ? [] : ["the review is not complete"]),
    ...(rules ?? []).filter(isUnsettled).map(({ id }) => `unclear blocking rule \`${id}\``),
    ...checks("flag", "flag"),
    ...countIfAny(questions, "open question"),
  ];
  const gate: Gate = blockers.length > 0 ? "BLOCK" : toDiscuss.length > 0 ? "NEEDS DISCUSSION" : "CLEAR";
  const override = given?.head === review.revision.head && gate !== "CLEAR" ? given : null;
  const [verdict, verdictReason] = verdictOf(critical, serious, complete);
  const [cause = "nothing holds up the merge", ...moreCauses] = [...blockers, ...toDiscuss];
  return {
    ...review,
    ...(rules && { rules }),
    verdict,
    verdictReason,
    complete,
    gate: override ? "CLEAR" : gate,
    gateCauses: [capitalised(cause), ...moreCauses],
    override,
  };
}

/** A rule fails only by a finding that is open. A reported breach that did not hold up is no proof of a pass. */
function ruleOutcome({ id, answer }: RuleResult, findings: Finding[]): RuleOutcome {
  const citing = findings.filter(({ rule }) => rule?.id === id);
  if (citing.some((finding) => isOpen(finding) && !isDisputed(finding))) return "failed";
  const isInDoubt = citing.some((finding) => !isClosedByReview(finding));
  return answer !== "not-checked" && (answer === "failed" || isInDoubt) ? "unclear" : answer;
}

function isBlocking(finding: Finding): boolean {
  if (breachesBlockingRule(finding)) return true;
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
