import { type Finding, mostSeriousFirst } from "../../../domain/finding.ts";
import { transition } from "../../../domain/lifecycle.ts";
import type { Result, Review } from "../../../domain/result.ts";
import type { Visit } from "../../context/context.ts";
import { knownFindings, type MergeRequestView } from "../../state/findings.ts";
import type { ReportState } from "../../state/schemas.ts";
import { isReportCurrent, refreshReport } from "./report.ts";
import { showStatus, signalOf } from "./status.ts";

/** A review's findings, squared with those that the merge request already knows. */
export function findingsToPublish(view: MergeRequestView, review: Review): Finding[] {
  const known = new Map(knownFindings(view).map((finding) => [finding.id, finding]));
  const findings = review.findings.map((one) => (review.narrowed === null ? one : noMilder(one, known.get(one.id))));
  for (const { id } of findings) known.delete(id);
  // A thread brings back a finding that the state lacks, so none may be left out: neither one that another run
  // posted meanwhile, nor one that had become minor and was dropped with its code.
  const missing = [...known.values()]
    .filter(({ thread }) => thread !== null)
    .map((finding) =>
      finding.severity === "MINOR" ? transition(finding, { kind: "code-gone", head: review.revision.head }) : finding,
    );
  return [...findings, ...missing].sort(mostSeriousFirst);
}

/** A narrowed review may confirm a finding that no verifier had answered for, and only a full one may clear it. */
function noMilder(finding: Finding, before: Finding | undefined): Finding {
  const wasPending = before?.verification.outcome === "unverified" && !before.fixed;
  if (!wasPending || finding.verification.outcome === "confirmed") return finding;
  return { ...finding, severity: before.severity, verification: before.verification };
}

/** Brings the report and the status in line with people's decisions, with no model call. */
export async function refresh(visit: Visit, changes: Partial<ReportState> = {}): Promise<Result | null> {
  const result = await refreshReport(visit, changes);
  if (result && visit.description.open && isReportCurrent(visit)) {
    const { settings } = (await visit.workspace()).loaded;
    await showStatus(visit, signalOf(result, settings), settings);
  }
  return result;
}
