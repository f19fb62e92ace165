import type { Progress } from "../../report/header.ts";
import { blocks } from "../../report/layout.ts";
import { shortCommit } from "../../report/links.ts";
import { type ReportView, renderReport } from "../../report/report.ts";
import type { Result } from "../../review/result.ts";
import { shortId } from "../../review/short-id.ts";
import { decide } from "../../review/verdict.ts";
import { NEW_STATE, type State } from "../record/formats.ts";
import { nameOf, REPORT } from "../record/record.ts";
import { stateMarker } from "../record/shedding.ts";
import { knownFindings, voidedRulings } from "../record/standing.ts";
import type { Visit } from "../visit.ts";
import { ensureText } from "./comments.ts";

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
export function standingOverride({ record: { state }, description }: Visit): State["override"] {
  return state.last?.target === description.targetBranch ? state.override : null;
}

/** Writes the report for `result`, and `state` into its marker. */
export async function writeReport(visit: Visit, state: State, result: Result | null): Promise<void> {
  const notice = noticeFor(visit, state, result);
  const last = state.last && result && { ...state.last, review: result };
  await write(visit, { ...state, last, gist: gistOf(visit, state, result) }, { result, notice, progress: null });
}

/** Brings the report up to date without a review, if anything that it shows or holds has changed. */
export async function refreshReport(visit: Visit, changes: Partial<State> = {}): Promise<Result | null> {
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

async function write(visit: Visit, given: State, view: ReportView): Promise<void> {
  const { record, traits, description, services } = visit;
  const state = { ...given, voided: voidedRulings(record) };
  const firstLine = stateMarker(withoutVerdict(state), services.deployment.secrets);
  const page = { traits, repositoryUrl: description.repositoryUrl };
  const text = renderReport(view, page, traits.maxCommentLength - firstLine.length - 2);
  await ensureText(visit, { marker: REPORT, firstLine, text });
  record.state = state;
}

/** The verdict is worked out from the findings each time, and never read back. */
function withoutVerdict(state: State): State {
  if (!state.last) return state;
  const { verdict, verdictReason, complete, gate, gateCauses, override, ...review } = state.last.review as Result;
  return { ...state, last: { ...state.last, review } };
}

function noticeFor({ description }: Visit, { paused, last }: State, result: Result | null): string | null {
  const head = description.revision?.head;
  const moved =
    result && head && head !== result.revision.head
      ? `⚠️ The head is now ${shortCommit(head)}, which is **not reviewed**. This report is of an earlier one.`
      : last !== null && last.target !== description.targetBranch && RETARGETED;
  return blocks(paused ? PAUSED : !result && STOPPED, moved) || null;
}

function gistOf(visit: Visit, state: State, result: Result | null): string {
  const touched = (result?.findings ?? []).filter(({ decision, thread }) => thread || decision);
  const standings = touched
    .map(({ id, decision, fixed, thread }) => [id, decision?.kind, decision?.awaitsMember, !fixed, !thread].join())
    .sort();
  const notice = noticeFor(visit, state, result);
  return shortId(
    JSON.stringify([standings, notice, result?.draft, state.override, voidedRulings(visit.record).sort()]),
  );
}
