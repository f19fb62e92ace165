import { type Revision, sameRevision } from "../../domain/change.ts";
import type { Override, Result } from "../../domain/result.ts";
import { decide } from "../../domain/verdict.ts";
import { knownFindings } from "./findings.ts";
import { type MergeRequestView, nameOf, REPORT } from "./record.ts";
import { NEW_STATE } from "./schemas.ts";

/** The last review with the decisions that people have made since. Null if there is none. */
export function currentResult(view: MergeRequestView): Result | null {
  const { last, override } = view.record.state;
  return last && decide({ ...last.review, draft: view.description.draft, findings: knownFindings(view) }, override);
}

/** Whether the last review is of the present head, against the present target. Only then does its gate count. */
export function isReportCurrent({ record: { state }, description }: MergeRequestView): boolean {
  const { last } = state;
  return last?.target === description.targetBranch && last.review.revision.head === description.revision?.head;
}

/** Whether a complete, unnarrowed review covers this revision. */
export function isFullyReviewed({ record, description }: MergeRequestView, revision: Revision): boolean {
  const { reviewed } = record.state;
  return sameRevision(reviewed, revision) && reviewed?.target === description.targetBranch;
}

/** Whether the report was left showing a review in progress. */
export function showsProgress({ record }: MergeRequestView): boolean {
  return record.comments.has(nameOf(REPORT)) && record.state !== NEW_STATE && record.state.gist === "";
}

/** A push or a new target ends an override, because it changes the diff that the member approved. */
export function activeOverride(view: MergeRequestView): Override | null {
  return isReportCurrent(view) ? view.record.state.override : null;
}
