import { statusOf } from "../../../domain/lifecycle.ts";
import type { Override, Result, Review } from "../../../domain/result.ts";
import { overrideText, type Progress } from "../../../report/markdown/header.ts";
import { blocks, bullets, titled } from "../../../report/markdown/layout.ts";
import { type Page, READ_ON_NEXT_RUN, shortCommit } from "../../../report/markdown/links.ts";
import { type ReportView, renderReport } from "../../../report/markdown/report.ts";
import { line } from "../../../report/safe-text/text.ts";
import { shortId } from "../../../text/hash.ts";
import { count, truncate } from "../../../text/strings.ts";
import { stateMarker } from "../../state/compact.ts";
import { undoneUpdates } from "../../state/findings.ts";
import { heardKey, peoplesComments } from "../../state/heard.ts";
import { currentResult } from "../../state/last-review.ts";
import { type MergeRequestView, nameOf, REPORT } from "../../state/record.ts";
import type { ReportState } from "../../state/schemas.ts";
import type { Write } from "./writes.ts";

const PAUSED = "⏸️ Automatic reviews are paused. `/review resume` turns them on, and `/review` reviews now.";
const RETARGETED = "⚠️ The target branch is another now, and the change against it is **not reviewed**.";
const STOPPED = "No review has finished yet. Comment `/review` to start one.";
/** Room that is left for the marker of a scan's comment. */
const SCAN_MARKER_LENGTH = 200;

const MAX_OVERRIDES = 50;

type Secrets = readonly string[];

/** The report for `result`, with `given` in its marker. */
export function planReport(view: MergeRequestView, given: ReportState, result: Result | null, secrets: Secrets): Write {
  const { record } = view;
  const serial = Math.max(record.state.serial ?? 0, record.highestSerial) + 1;
  // The Worker gets every comment by webhook. A CI job keeps the list itself.
  const heard = view.inJob ? (given.heard ?? []) : peoplesComments(record).map(heardKey);
  const state = { ...given, serial, heard, overrides: overridesOf(record.state, given) };
  const notice = noticeFor(view, state, result);
  const content = { result, notice, progress: null, remarks: remarksOn(state, result) };
  const last = state.last && result && { ...state.last, review: withoutVerdict(result) };
  return reportWrite(view, { ...state, last, gist: contentHash(view, state, result) }, content, secrets);
}

/** The report without a new review, if anything that it shows or holds has changed, or if it was deleted. */
export function planReportRefresh(view: MergeRequestView, result: Result | null, secrets: Secrets): Write[] {
  const { comments, state } = view.record;
  const isWanted =
    comments.has(nameOf(REPORT)) || (view.description.open && (state.paused || state.gist === "restored"));
  return isWanted && contentHash(view, state, result) !== state.gist ? [planReport(view, state, result, secrets)] : [];
}

export function planProgress(view: MergeRequestView, progress: Progress, secrets: Secrets): Write {
  const { state, highestSerial } = view.record;
  const content = { result: currentResult(view), notice: null, progress };
  return reportWrite(view, { ...state, serial: state.serial ?? highestSerial, gist: "" }, content, secrets);
}

/** A scan has a comment of its own. `content` is its result, its progress, or why it failed. */
export function planScanComment(view: MergeRequestView, jobId: string, content: Partial<ReportView>): Write {
  const room = view.traits.maxCommentLength - SCAN_MARKER_LENGTH;
  const text = renderReport({ result: null, notice: null, progress: null, ...content }, pageOf(view), room);
  return { kind: "edited-comment", draft: { marker: { kind: "scan", key: jobId }, text } };
}

export function pageOf({ traits, description, inJob }: MergeRequestView): NonNullable<Page> {
  return { traits, repositoryUrl: description.repositoryUrl, inJob };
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
  { description, inJob }: MergeRequestView,
  { paused, last }: ReportState,
  result: Result | null,
): string | null {
  const head = description.revision?.head;
  const moved =
    result && head && head !== result.revision.head
      ? `⚠️ The head is now ${shortCommit(head)}, which is **not reviewed**. This report is of an earlier one.`
      : last !== null && last.target !== description.targetBranch && RETARGETED;
  const halted = paused ? PAUSED : !result && STOPPED;
  return blocks(halted && inJob ? `${halted} ${READ_ON_NEXT_RUN}` : halted, moved) || null;
}

/** Every override so far. The reasons of old ones are shortened, to leave the marker its room. */
function overridesOf(before: ReportState, after: ReportState): Override[] {
  const all = [...after.overrides];
  for (const one of [before.override, after.override]) {
    const isListed = all.some(({ head, by, reason }) => head === one?.head && by === one.by && reason === one.reason);
    if (one && !isListed) all.push(one);
  }
  return all
    .slice(-MAX_OVERRIDES)
    .map((one, index, { length }) => (index < length - 5 ? { ...one, reason: truncate(one.reason, 80) } : one));
}

/** What the report says beside the review itself. */
function remarksOn({ unenforced, overrides, last }: ReportState, result: Result | null): string {
  const { minor = 0, rules = 0, details = false } = last?.leftOut ?? {};
  const leftOut = [
    minor > 0 && count(minor, "minor finding"),
    rules > 0 && `the results of ${count(rules, "rule")}, which count as not checked`,
    details && "some details",
  ].filter(Boolean);
  const earlier = overrides.filter((one) => JSON.stringify(one) !== JSON.stringify(result?.override));
  return blocks(
    unenforced && `**⚠️ The gate is not enforced.** ${line(unenforced, 1000)}`,
    leftOut.length > 0 &&
      `_Left out, because the report has no room to store them: ${leftOut.join("; ")}. \`/review\` gives them again._`,
    titled("Earlier overrides, no longer in force", bullets(earlier.map((one) => overrideText(one, 500)))),
  );
}

/** A hash of everything that can change the report between two reviews. */
function contentHash(view: MergeRequestView, state: ReportState, result: Result | null): string {
  const findings = (result?.findings ?? [])
    .filter(({ decision, thread }) => thread || decision)
    .map((one) => [one.id, statusOf(one), one.decision?.kind, !one.thread, one.contested?.reason].join())
    .sort();
  const { override, unenforced } = state;
  const undone = undoneUpdates(view.record).sort();
  return shortId(
    JSON.stringify([findings, noticeFor(view, state, result), result?.draft, override, undone, unenforced]),
  );
}
