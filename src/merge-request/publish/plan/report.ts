import type { Result } from "../../../domain/result.ts";
import { decide } from "../../../domain/verdict.ts";
import type { Progress } from "../../../report/markdown/header.ts";
import { blocks } from "../../../report/markdown/layout.ts";
import { shortCommit } from "../../../report/markdown/links.ts";
import { type ReportView, renderReport } from "../../../report/markdown/report.ts";
import { shortId } from "../../../text/hash.ts";
import type { Visit } from "../../context/context.ts";
import { stateMarker } from "../../state/compact.ts";
import { knownFindings, voidedRulings } from "../../state/findings.ts";
import { nameOf, REPORT } from "../../state/record.ts";
import { NEW_STATE, type ReportState } from "../../state/schemas.ts";
import { ensureText } from "../apply.ts";

const PAUSED = "⏸️ Automatic reviews are paused. `/review resume` turns them on, and `/review` reviews now.";
const RETARGETED = "⚠️ The target branch is another now, and the change against it is **not reviewed**.";
const STOPPED = "No review has finished yet. Comment `/review` to start one.";

/** The last review as it stands now, with people's decisions. Null if there is none. */
export function currentResult(visit: Visit): Result | null {
  const { last, override } = visit.record.state;
  return last && decide({ ...last.review, draft: visit.description.draft, findings: knownFindings(visit) }, override);
}

/** Whether the last review is of the present head, against the present target. Only then does its gate count. */
export function isReportCurrent({ record: { state }, description }: Visit): boolean {
  const { last } = state;
  return last?.target === description.targetBranch && last.review.revision.head === description.revision?.head;
}

/** Whether the report was left showing a review in progress. */
export function showsProgress({ record }: Visit): boolean {
  return record.comments.has(nameOf(REPORT)) && record.state !== NEW_STATE && record.state.gist === "";
}

/** An override is for the change that its giver saw, and another target makes another change. */
export function standingOverride({ record: { state }, description }: Visit): ReportState["override"] {
  return state.last?.target === description.targetBranch ? state.override : null;
}

/** Writes the report for `result`, and `state` into its marker. */
export async function writeReport(visit: Visit, state: ReportState, result: Result | null): Promise<void> {
  const notice = noticeFor(visit, state, result);
  const last = state.last && result && { ...state.last, review: result };
  await write(visit, { ...state, last, gist: gistOf(visit, state, result) }, { result, notice, progress: null });
}

/** Brings the report up to date without a review, if anything that it shows or holds has changed. */
export async function refreshReport(visit: Visit, changes: Partial<ReportState> = {}): Promise<Result | null> {
  const { record } = visit;
  record.state = { ...record.state, ...changes };
  const result = currentResult(visit);
  const isWanted = record.comments.has(nameOf(REPORT)) || record.state.paused;
  if (isWanted && gistOf(visit, record.state, result) !== record.state.gist)
    await writeReport(visit, record.state, result);
  return result;
}

export async function writeProgress(visit: Visit, progress: Progress): Promise<void> {
  const view = { result: currentResult(visit), notice: null, progress };
  await write(visit, { ...visit.record.state, gist: "" }, view);
}

async function write(visit: Visit, given: ReportState, view: ReportView): Promise<void> {
  const { record, traits, description, services } = visit;
  const state = { ...given, voided: voidedRulings(record) };
  const firstLine = stateMarker(withoutVerdict(state), services.deployment.secrets);
  const page = { traits, repositoryUrl: description.repositoryUrl };
  const text = renderReport(view, page, traits.maxCommentLength - firstLine.length - 2);
  await ensureText(visit, { marker: REPORT, firstLine, text });
  record.state = state;
}

/** The verdict is worked out from the findings each time, and never read back. */
function withoutVerdict(state: ReportState): ReportState {
  if (!state.last) return state;
  const { verdict, verdictReason, complete, gate, gateCauses, override, ...review } = state.last.review as Result;
  return { ...state, last: { ...state.last, review } };
}

function noticeFor({ description }: Visit, { paused, last }: ReportState, result: Result | null): string | null {
  const head = description.revision?.head;
  const moved =
    result && head && head !== result.revision.head
      ? `⚠️ The head is now ${shortCommit(head)}, which is **not reviewed**. This report is of an earlier one.`
      : last !== null && last.target !== description.targetBranch && RETARGETED;
  return blocks(paused ? PAUSED : !result && STOPPED, moved) || null;
}

function gistOf(visit: Visit, state: ReportState, result: Result | null): string {
  const touched = (result?.findings ?? []).filter(({ decision, thread }) => thread || decision);
  const standings = touched
    .map(({ id, decision, fixed, thread }) => [id, decision?.kind, decision?.awaitsMember, !fixed, !thread].join())
    .sort();
  const notice = noticeFor(visit, state, result);
  return shortId(
    JSON.stringify([standings, notice, result?.draft, state.override, voidedRulings(visit.record).sort()]),
  );
}
