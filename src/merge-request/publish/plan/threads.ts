import type { Settings } from "../../../config/settings.ts";
import { type Anchor, anchorAt, type Change, changedLines, isOnSide, lineNumber } from "../../../domain/change.ts";
import { type Finding, mostSeriousFirst } from "../../../domain/finding.ts";
import { isClosedByReview, isOpen, needsFix, needsMemberToClose, statusOf } from "../../../domain/lifecycle.ts";
import type { Place } from "../../../ports/platform.ts";
import { shortCommit } from "../../../report/markdown/links.ts";
import { renderThread } from "../../../report/markdown/thread.ts";
import { prose } from "../../../report/safe-text/text.ts";
import type { Reviewed } from "../../../review/pipeline.ts";
import { activeUpdate } from "../../state/findings.ts";
import { writeMarker } from "../../state/marker.ts";
import { type MergeRequestRecord, type MergeRequestView, nameOf } from "../../state/record.ts";
import type { FindingUpdate } from "../../state/schemas.ts";
import { pageOf } from "./report.ts";
import type { ThreadWrite, UpdateWrite, Write } from "./writes.ts";

/** From this review on, a thread opens only on new lines, so that an author can finish. */
const STRICT_FROM_REVIEW = 3;
/** A longer quote is left out of the thread's marker. */
const MAX_STORED_CODE = 4000;

export interface ThreadPlanInput extends Reviewed {
  change: Change;
  settings: Settings;
  secrets: readonly string[];
}

/** The writes that open, resolve and reopen threads until they agree with the review's findings. */
export function planThreads(view: MergeRequestView, input: ThreadPlanInput): Write[] {
  const { record } = view;
  const { review, onNewLines, settings } = input;
  const isStrict = record.state.reviews + 1 >= STRICT_FROM_REVIEW;
  const hadThread = ({ id }: Finding): boolean => record.findingThreads.has(id) || record.state.posted.includes(id);
  const mayOpen = ({ id, lines }: Finding): boolean => (!isStrict || onNewLines.includes(id)) && lines !== null;
  const toOpen = review.findings
    .filter((finding) => needsFix(finding) && (hadThread(finding) || mayOpen(finding)))
    .sort((a, b) => Number(needsMemberToClose(b)) - Number(needsMemberToClose(a)) || mostSeriousFirst(a, b))
    .slice(0, settings.max_threads)
    .filter((finding) => !hadThread(finding));
  return [
    ...review.findings.flatMap((finding) => planStatusChange(record, finding, review.revision.head)),
    ...review.findings.flatMap((finding) => planReopening(record, finding)),
    ...toOpen.flatMap((finding) => planNewThread(view, finding, input)),
  ];
}

/** Resolves the new threads that must not hold up a merge. Older ones are left as people set them. */
export function planQuietThreads({ findingThreads, state }: MergeRequestRecord): Write[] {
  return [...findingThreads].flatMap(([id, { thread, quiet }]): Write[] =>
    quiet && !state.posted.includes(id) ? [{ kind: "resolve", thread, resolved: true }] : [],
  );
}

/** An update in the finding's thread, or at `elsewhere` if it has none. Nothing if `key` was posted before. */
export function planFindingUpdate(
  record: MergeRequestRecord,
  {
    key,
    text,
    closes,
    ...content
  }: Omit<FindingUpdate, "serial" | "closed"> & { key: string; text: string; closes: boolean },
  elsewhere: Place = { kind: "comment" },
): UpdateWrite[] {
  if (record.comments.has(nameOf({ kind: "note", key }))) return [];
  const posted = record.findingThreads.get(content.finding);
  const update = { ...content, serial: nextSerial(record, content.finding) };
  const place: Place = posted ? { kind: "reply", threadId: posted.thread.id } : elsewhere;
  const threadState = posted && (closes || !posted.quiet) ? { thread: posted.thread, resolve: closes } : null;
  return [{ kind: "finding-update", key, update, text, place, threadState }];
}

/** Says in a finding's thread that a review found it fixed, wrong or back, and resolves or reopens the thread. */
function planStatusChange(record: MergeRequestRecord, finding: Finding, head: string): UpdateWrite[] {
  const { id, fixed, verification } = finding;
  const posted = record.findingThreads.get(id);
  if (!posted) return [];
  const refuted = statusOf(finding) === "refuted" ? { reason: verification.reason } : null;
  const earlier = activeUpdate(id, record);
  const isSaid = Boolean(fixed) === Boolean(earlier?.fixed) && Boolean(refuted) === Boolean(earlier?.refuted);
  // If the reply that closed it was deleted, only the report knows that no person resolved the thread.
  const wasClosed = record.state.last?.review.findings.some((one) => one.id === id && isClosedByReview(one));
  const isBack = wasClosed && !isClosedByReview(finding) && posted.thread.resolved && !posted.quiet;
  if (isSaid && !isBack) return [];
  const closing =
    (fixed && `✅ Fixed in ${shortCommit(fixed.head)}.\n\n${prose(fixed.reason, 2000)}`) ??
    (refuted && `Withdrawn: a verifier found it wrong.\n\n${prose(refuted.reason, 2000)}`);
  const text = closing ?? `This is back in ${shortCommit(head)}. The report says where.`;
  // The key has a serial number and not the head, because a force push can bring the same head twice.
  const key = `ruling-${id}-${nextSerial(record, id)}`;
  return planFindingUpdate(record, {
    key,
    finding: id,
    decision: null,
    fixed,
    refuted,
    closes: closing !== null,
    text,
  });
}

/** Reopens a thread that the host resolved because a push outdated its lines, if its finding still holds. */
function planReopening(record: MergeRequestRecord, finding: Finding): Write[] {
  const posted = record.findingThreads.get(finding.id);
  const isDue = posted?.thread.resolvedByPush && !posted.quiet && !activeUpdate(finding.id, record)?.closed;
  return isDue && isOpen(finding) ? [{ kind: "resolve", thread: posted.thread, resolved: false }] : [];
}

function nextSerial({ updates }: MergeRequestRecord, id: string): number {
  return (updates.get(id)?.serial ?? 0) + 1;
}

function planNewThread(view: MergeRequestView, given: Finding, input: ThreadPlanInput): ThreadWrite[] {
  const { review, change, settings, secrets } = input;
  const placed = anchorFor(given, change);
  if (!placed) return [];
  const finding = placed.isExact ? given : { ...given, replacement: null };
  const countsAs = finding.rule?.blocking ? ["CRITICAL", finding.severity] : [finding.severity];
  const quiet = !settings.blocking_threads.some((severity) => countsAs.includes(severity));
  const marker = { kind: "finding" as const, key: finding.id };
  const code = finding.code.join("").length > MAX_STORED_CODE ? [] : finding.code;
  const firstLine = writeMarker(marker, { finding: { ...finding, code, replacement: null }, quiet }, secrets);
  const draft = { marker, firstLine, text: renderThread(finding, review, pageOf(view)) };
  const place: Place = { kind: "inline", revision: review.revision, anchor: placed.anchor };
  return [{ kind: "thread", draft, place, finding, quiet }];
}

/** A quote that runs past the diff's hunk is shown on its first changed line. */
function anchorFor({ path, lines }: Finding, change: Change): { anchor: Anchor; isExact: boolean } | null {
  const file = change.files.find((one) => one.path === path);
  if (!file || !lines) return null;
  const { side, start, end } = lines;
  const exact = anchorAt(file, side, start, end);
  if (exact) return { anchor: exact, isExact: true };
  const numbers = changedLines(file).flatMap((line) => (isOnSide(line, side) ? [lineNumber(line, side)] : []));
  const first = numbers.find((number) => number >= start && number <= end);
  const anchor = first === undefined ? null : anchorAt(file, side, first, first);
  return anchor && { anchor, isExact: false };
}
