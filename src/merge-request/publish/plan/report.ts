import type { Result, Review } from "../../../domain/result.ts";
import type { Progress } from "../../../report/markdown/header.ts";
import { blocks } from "../../../report/markdown/layout.ts";
import { type Page, shortCommit } from "../../../report/markdown/links.ts";
import { type ReportView, renderReport } from "../../../report/markdown/report.ts";
import { shortId } from "../../../text/hash.ts";
import { stateMarker } from "../../state/compact.ts";
import { undoneUpdates } from "../../state/findings.ts";
import { currentResult } from "../../state/last-review.ts";
import { type MergeRequestView, nameOf, REPORT } from "../../state/record.ts";
import type { ReportState } from "../../state/schemas.ts";
import type { Write } from "./writes.ts";

const PAUSED = "⏸️ Automatic reviews are paused. `/review resume` turns them on, and `/review` reviews now.";
const RETARGETED = "⚠️ The target branch is another now, and the change against it is **not reviewed**.";
const STOPPED = "No review has finished yet. Comment `/review` to start one.";
/** Room that is left for the marker of a scan's comment. */
const SCAN_MARKER_LENGTH = 200;

type Secrets = readonly string[];

/** The report for `result`, with `state` in its marker. */
export function planReport(view: MergeRequestView, state: ReportState, result: Result | null, secrets: Secrets): Write {
  const content = { result, notice: noticeFor(view, state, result), progress: null };
  const last = state.last && result && { ...state.last, review: withoutVerdict(result) };
  return reportWrite(view, { ...state, last, gist: contentHash(view, state, result) }, content, secrets);
}

/** The report without a new review, if anything that it shows or holds has changed. */
export function planReportRefresh(view: MergeRequestView, result: Result | null, secrets: Secrets): Write[] {
  const { comments, state } = view.record;
  const isWanted = comments.has(nameOf(REPORT)) || state.paused;
  return isWanted && contentHash(view, state, result) !== state.gist ? [planReport(view, state, result, secrets)] : [];
}

export function planProgress(view: MergeRequestView, progress: Progress, secrets: Secrets): Write {
  const content = { result: currentResult(view), notice: null, progress };
  return reportWrite(view, { ...view.record.state, gist: "" }, content, secrets);
}

/** A scan has a comment of its own. `content` is its result, its progress, or why it failed. */
export function planScanComment(view: MergeRequestView, jobId: string, content: Partial<ReportView>): Write {
  const room = view.traits.maxCommentLength - SCAN_MARKER_LENGTH;
  const text = renderReport({ result: null, notice: null, progress: null, ...content }, pageOf(view), room);
  return { kind: "edited-comment", draft: { marker: { kind: "scan", key: jobId }, text } };
}

export function pageOf({ traits, description }: MergeRequestView): NonNullable<Page> {
  return { traits, repositoryUrl: description.repositoryUrl };
}

function reportWrite(view: MergeRequestView, given: ReportState, content: ReportView, secrets: Secrets): Write {
  const state = { ...given, voided: undoneUpdates(view.record) };
  const firstLine = stateMarker(state, secrets);
  const text = renderReport(content, pageOf(view), view.traits.maxCommentLength - firstLine.length - 2);
  return { kind: "report", draft: { marker: REPORT, firstLine, text }, state };
}

/** The verdict is computed from the findings each time, so it is not stored. */
function withoutVerdict({ verdict, verdictReason, complete, gate, gateCauses, override, ...review }: Result): Review {
  return review;
}

function noticeFor(
  { description }: MergeRequestView,
  { paused, last }: ReportState,
  result: Result | null,
): string | null {
  const head = description.revision?.head;
  const moved =
    result && head && head !== result.revision.head
      ? `⚠️ The head is now ${shortCommit(head)}, which is **not reviewed**. This report is of an earlier one.`
      : last !== null && last.target !== description.targetBranch && RETARGETED;
  return blocks(paused ? PAUSED : !result && STOPPED, moved) || null;
}

/** A hash of everything that can change the report between two reviews. */
function contentHash(view: MergeRequestView, state: ReportState, result: Result | null): string {
  const findings = (result?.findings ?? [])
    .filter(({ decision, thread }) => thread || decision)
    .map(({ id, decision, fixed, thread }) => [id, decision?.kind, decision?.awaitsMember, !fixed, !thread].join())
    .sort();
  const notice = noticeFor(view, state, result);
  return shortId(JSON.stringify([findings, notice, result?.draft, state.override, undoneUpdates(view.record).sort()]));
}
