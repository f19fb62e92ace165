import {
  type Decision,
  type Finding,
  isMoreSevere,
  isSamePerson,
  mergeFindings,
  type Person,
  type Verification,
} from "./finding.ts";

export type FindingStatus =
  | "open"
  /** A person agreed, and it is to be fixed in this merge request. */
  | "accepted"
  /** The author closed a CRITICAL. It counts until another member agrees. */
  | "awaiting-member"
  /** A verifier could not settle it, so a person must. */
  | "disputed"
  /** A verifier disproved it. */
  | "refuted"
  | "dismissed"
  | "deferred"
  /** A person resolved its thread without a command. */
  | "resolved"
  /** A review found the fault gone. */
  | "fixed";

/** Everything that can happen to a finding. */
export type FindingEvent =
  /** A reviewer reported the same fault in a later review. `report` is verified first if `mustVerifyRepeat` says so. */
  | { kind: "reported-again"; report: Finding }
  | ({ kind: "verified" } & Verification)
  /** Null when a person took the decision back. */
  | { kind: "decided"; decision: Decision | null }
  | { kind: "fixed"; head: string; reason: string }
  /** Its code left the change, and nothing was written in its place. */
  | { kind: "code-gone"; head: string }
  /** It holds at a new head. `codeRewritten`: the fault remains although the quoted code does not. */
  | { kind: "still-present"; head: string; codeRewritten?: boolean }
  /** It was fixed, and a later push brought the fault back. */
  | { kind: "came-back"; head: string }
  /** The bot said in its thread that a verifier disproved it. */
  | { kind: "withdrawn"; reason: string }
  /** A person reopened the thread that the bot had closed as fixed or as withdrawn. */
  | { kind: "reopened"; closedAs: "fixed" | "withdrawn" }
  /** A review that was limited (quick, some paths, a higher threshold) reported it. `before` is its earlier state. */
  | { kind: "narrowed"; before: Finding };

const CLOSED: readonly FindingStatus[] = ["refuted", "dismissed", "deferred", "resolved", "fixed"];

/** The finding's one status. `fixed`, `verification` and `decision` are the evidence for it, strongest first. */
export function statusOf({ fixed, verification, decision }: Finding): FindingStatus {
  if (fixed) return "fixed";
  if (verification.outcome === "refuted") return "refuted";
  if (decision) return decision.awaitsMember ? "awaiting-member" : decision.kind;
  return verification.outcome === "disputed" ? "disputed" : "open";
}

/** The finding after an event. Nothing else changes its status. */
export function transition(finding: Finding, event: FindingEvent): Finding {
  switch (event.kind) {
    case "reported-again":
      return afterRepeat(finding, event.report);
    case "verified":
      return afterVerification(finding, event);
    case "decided":
      return { ...finding, decision: event.decision };
    case "fixed":
      return { ...finding, fixed: { head: event.head, reason: event.reason } };
    case "code-gone":
      return {
        ...finding,
        fixed: finding.fixed ?? { head: event.head, reason: "Its code is no longer in this change." },
      };
    case "still-present":
      // Without `code`, later reviews do not take the missing quote for a fix.
      return { ...finding, seenAt: event.head, code: event.codeRewritten ? [] : finding.code };
    case "came-back":
      return { ...finding, fixed: null, seenAt: event.head };
    case "withdrawn":
      return { ...finding, verification: { outcome: "refuted", reason: event.reason } };
    case "reopened":
      if (event.closedAs === "fixed") return { ...finding, fixed: null, code: finding.lines ? finding.code : [] };
      return { ...finding, verification: { ...finding.verification, outcome: "disputed" } };
    case "narrowed":
      return afterNarrowedReview(finding, event.before);
  }
}

/** Whether it counts toward the verdict. */
export function isOpen(finding: Finding): boolean {
  return !CLOSED.includes(statusOf(finding));
}

/** Whether it is open and no verifier could settle it, even if a person has since accepted it. */
export function isDisputed(finding: Finding): boolean {
  return isOpen(finding) && finding.verification.outcome === "disputed";
}

/** Whether it belongs in a thread and in the FIX_LIST. */
export function needsFix(finding: Finding): boolean {
  return isOpen(finding) && finding.severity !== "MINOR" && !isDisputed(finding);
}

/** Whether it is open and still waits for a verifier's answer. */
export function awaitsVerifier(finding: Finding): boolean {
  return isOpen(finding) && !isClosedByPerson(finding) && finding.verification.outcome === "unverified";
}

/** Whether a repeat could change the known finding: it brings back a closed one, or is more severe. */
export function mustVerifyRepeat(known: Finding, report: Finding): boolean {
  if (addsBlockingRule(known, report)) return true;
  // A verifier may not lower the breach of a blocking rule, so a lowered finding is judged anew.
  if (report.rule?.blocking && isOpen(known) && known.verification.outcome === "mitigated") return true;
  if (isClosedByPerson(known)) return false;
  const status = statusOf(known);
  // What refuted it, such as a guard elsewhere, may have been removed since.
  if (status === "fixed" || (status === "refuted" && known.seenAt !== report.seenAt)) return true;
  return known.verification.outcome !== "mitigated" && isMoreSevere(report, known);
}

/** Who disagrees with a finding that still counts, and why. `by` is null when the host does not tell. */
export function contestOf(finding: Finding): { by: Person | null; reason: string } | null {
  const { decision, contested } = finding;
  const status = statusOf(finding);
  if (status !== "awaiting-member" || !decision) return (status !== "accepted" && contested) || null;
  return {
    by: decision.by,
    reason: decision.reason || contested?.reason || `It was ${decision.kind} without a reason.`,
  };
}

/** Whether a review closed it, as opposed to a person. */
export function isClosedByReview(finding: Finding): boolean {
  return ["fixed", "refuted"].includes(statusOf(finding));
}

export function breachesBlockingRule({ rule, verification }: Finding): boolean {
  return rule?.blocking === true && verification.outcome === "confirmed";
}

/** Whether its author's word is not enough to close it. */
export function needsMemberToClose({ severity, rule }: Finding): boolean {
  return severity === "CRITICAL" || rule?.blocking === true;
}

/** An author cannot close a CRITICAL or a blocking rule's breach alone. A person whom the host does not name may be the author. */
export function decisionBy(
  kind: Decision["kind"],
  by: Person | null,
  reason: string,
  finding: Finding,
  author: Person,
): Decision {
  const awaitsMember = kind !== "accepted" && needsMemberToClose(finding) && (by === null || isSamePerson(by, author));
  return { kind, by, reason, awaitsMember };
}

/** Also true while the decision awaits another member. */
function isClosedByPerson({ decision }: Finding): boolean {
  return decision !== null && decision.kind !== "accepted";
}

/** The author's word may have been enough to close it without the rule, and is not with it. */
function addsBlockingRule(known: Finding, report: Finding): boolean {
  return !isOpen(known) && !known.rule?.blocking && report.rule?.blocking === true;
}

/** The known finding keeps its id, thread and decision. */
function afterRepeat(known: Finding, report: Finding): Finding {
  const { id, thread, decision } = known;
  const isBack = statusOf(known) === "fixed" && isOpen(report) && report.severity !== "MINOR";
  const mayReplace = !isClosedByPerson(known) || addsBlockingRule(known, report);
  const replacesKnown = mayReplace && (isBack || report.verification.outcome === "confirmed");
  // A reviewer that does not know the blocking rule must not lift the block.
  const rule = breachesBlockingRule(known) ? known.rule : report.rule;
  if (replacesKnown) return { ...report, id, thread, decision, rule };
  if (!isOpen(known)) return known;
  const { lines, code, replacement } = known.lines || report.path !== known.path ? known : report;
  return { ...mergeFindings({ ...known, lines, code, replacement }, [report]), alsoAt: known.alsoAt };
}

function afterVerification(finding: Finding, { outcome: given, reason }: Verification): Finding {
  // Our own verifier may dispute a finding of the second-opinion model, but not dismiss it.
  const outcome = given === "refuted" && finding.sources.includes("second-opinion") ? "disputed" : given;
  // Less harm does not excuse the breach of a blocking rule.
  if (outcome === "mitigated" && finding.rule?.blocking) {
    return { ...finding, verification: { outcome: "confirmed", reason } };
  }
  const lowered = finding.severity === "CRITICAL" ? "IMPORTANT" : "MINOR";
  return {
    ...finding,
    severity: outcome === "mitigated" ? lowered : finding.severity,
    verification: { outcome, reason },
  };
}

/** A narrowed review may confirm an unverified finding. Only a full review may lower or clear it. */
function afterNarrowedReview(finding: Finding, before: Finding): Finding {
  const wasUnverified = before.verification.outcome === "unverified" && !before.fixed;
  if (!wasUnverified || finding.verification.outcome === "confirmed") return finding;
  return { ...finding, severity: before.severity, verification: before.verification };
}

/** Whether a decision takes its finding out of the verdict. */
export function closesFinding({ kind, awaitsMember }: Decision): boolean {
  return kind !== "accepted" && !awaitsMember;
}
