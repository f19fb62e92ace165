import { type Finding, mostSeriousFirst } from "../../review/finding.ts";
import { LEFT_THE_CHANGE } from "../../review/lifecycle/carry.ts";
import type { Review } from "../../review/result.ts";
import { knownFindings, type Scene } from "../record/standing.ts";

/** A review's findings, squared with those that the merge request already knows. */
export function findingsToPublish(scene: Scene, review: Review): Finding[] {
  const known = new Map(knownFindings(scene).map((finding) => [finding.id, finding]));
  const findings = review.findings.map((one) => (review.narrowed === null ? one : noMilder(one, known.get(one.id))));
  for (const { id } of findings) known.delete(id);
  // A thread brings back a finding that the state lacks, so none may be left out: neither one that another run
  // posted meanwhile, nor one that had become minor and was dropped with its code.
  const gone = { head: review.revision.head, reason: LEFT_THE_CHANGE };
  const missing = [...known.values()]
    .filter(({ thread }) => thread !== null)
    .map((finding) => (finding.severity === "MINOR" ? { ...finding, fixed: finding.fixed ?? gone } : finding));
  return [...findings, ...missing].sort(mostSeriousFirst);
}

/** A narrowed review may confirm a finding that no verifier had answered for, and only a full one may clear it. */
function noMilder(finding: Finding, before: Finding | undefined): Finding {
  const wasPending = before?.verification.outcome === "unverified" && !before.fixed;
  if (!wasPending || finding.verification.outcome === "confirmed") return finding;
  return { ...finding, severity: before.severity, verification: before.verification };
}
