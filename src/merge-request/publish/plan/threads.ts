import type { Settings } from "../../../config/settings.ts";
import { type Anchor, anchorAt, type Change, changedLines, isOnSide, lineNumber } from "../../../domain/change.ts";
import { type Finding, mostSeriousFirst } from "../../../domain/finding.ts";
import { needsFix } from "../../../domain/lifecycle.ts";
import type { Review, Warning } from "../../../domain/result.ts";
import { failedWith, type Place } from "../../../ports/platform.ts";
import { shortCommit } from "../../../report/markdown/links.ts";
import { renderThread } from "../../../report/markdown/thread.ts";
import { prose } from "../../../report/safe-text/text.ts";
import type { Reviewed } from "../../../review/pipeline.ts";
import type { Visit } from "../../context/context.ts";
import { rulingOn } from "../../state/findings.ts";
import { writeMarker } from "../../state/marker.ts";
import { nameOf } from "../../state/record.ts";
import type { FindingUpdate } from "../../state/schemas.ts";
import { allWrites, ensurePosted } from "../apply.ts";

/** From this review on, a thread opens only on new lines, so that an author can finish. */
const STRICT_FROM_REVIEW = 3;

/** Opens, closes and reopens threads until they agree with the findings. Returns what the host would not take. */
export async function reconcileThreads(
  visit: Visit,
  { review, onNewLines }: Reviewed,
  settings: Settings,
): Promise<Warning[]> {
  const { record } = visit;
  const change = await visit.change();
  const isStrict = record.state.reviews + 1 >= STRICT_FROM_REVIEW;
  const hadThread = ({ id }: Finding): boolean => record.findingThreads.has(id) || record.state.posted.includes(id);
  const mayOpen = (finding: Finding): boolean =>
    (!isStrict || onNewLines.includes(finding.id)) && finding.lines !== null;
  const wanted = review.findings
    .filter((finding) => needsFix(finding) && (hadThread(finding) || mayOpen(finding)))
    .sort(mostSeriousFirst)
    .slice(0, settings.max_threads);
  const warnings: Warning[] = [];
  await allWrites([
    ...review.findings.map((finding) => settle(visit, finding, review.revision.head)),
    ...wanted
      .filter((finding) => !hadThread(finding))
      .map(async (finding) => {
        const quiet = !settings.blocking_threads.some((severity) => severity === finding.severity);
        await open(visit, finding, review, change, quiet).catch((error) => {
          if (!failedWith(error, "refused", "not-found", "forbidden", "uncertain")) throw error;
          warnings.push({
            file: finding.path,
            message: `A thread was not accepted, so its finding is here in full. ${error.message}`,
          });
        });
      }),
  ]);
  const unpublished = [...record.findingThreads].filter(
    ([id, { quiet }]) => quiet && !record.state.posted.includes(id),
  );
  await allWrites(unpublished.map(([, { thread }]) => setResolved(visit, thread, true)));
  return warnings;
}

async function open(visit: Visit, given: Finding, review: Review, change: Change, quiet: boolean): Promise<void> {
  const { description, traits, record, services } = visit;
  const placed = place(given, change);
  if (!placed) return;
  const finding = placed.isExact ? given : { ...given, replacement: null };
  const marker = { kind: "finding" as const, key: finding.id };
  const code = finding.code.join("").length > 4000 ? [] : finding.code;
  const data = { finding: { ...finding, code, replacement: null }, quiet };
  const text = renderThread(finding, review, { traits, repositoryUrl: description.repositoryUrl });
  const draft = { marker, firstLine: writeMarker(marker, data, services.deployment.secrets), text };
  const ref = await ensurePosted(visit, draft, { kind: "inline", revision: review.revision, anchor: placed.anchor });
  const thread = { id: ref.threadId, resolved: false, resolvedBy: null, comments: [] };
  record.findingThreads.set(finding.id, { thread, ref, finding, quiet });
}

/** A quote that runs past the diff's hunk is shown on its first changed line. */
function place({ path, lines }: Finding, change: Change): { anchor: Anchor; isExact: boolean } | null {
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

export interface Pronouncement extends Pick<FindingUpdate, "finding" | "decision" | "fixed" | "refuted"> {
  /** Names the note. */
  key: string;
  text: string;
  /** Whether the finding's thread is to be resolved. */
  closes: boolean;
}

/**
 * Records a ruling in the finding's thread, or at `elsewhere` if it has none. The thread's state is set first, since
 * a ruling that claims to have closed an open thread reads as undone.
 */
export async function pronounce(
  visit: Visit,
  said: Pronouncement,
  elsewhere: Place = { kind: "comment" },
): Promise<void> {
  const { record, services } = visit;
  const { key, text, closes, ...content } = said;
  const marker = { kind: "note" as const, key };
  if (record.comments.has(nameOf(marker))) return;
  const home = record.findingThreads.get(said.finding);
  if (home && (closes || !home.quiet)) await setResolved(visit, home.thread, closes);
  const serial = nextSerial(visit, said.finding);
  const update: FindingUpdate = { ...content, serial, closed: closes && home?.thread.resolved === true };
  const firstLine = writeMarker(marker, update, services.deployment.secrets);
  await ensurePosted(
    visit,
    { marker, firstLine, text },
    home ? { kind: "reply", threadId: home.thread.id } : elsewhere,
  );
  record.updates.set(said.finding, { ...update, key });
}

/** Says in a finding's thread what a review has changed: that it is fixed, was wrong, or is back. */
export async function settle(visit: Visit, { id, fixed, verification }: Finding, head: string): Promise<void> {
  if (!visit.record.findingThreads.has(id)) return;
  const refuted = !fixed && verification.outcome === "refuted" ? { reason: verification.reason } : null;
  const earlier = rulingOn(id, visit.record);
  if (Boolean(fixed) === Boolean(earlier?.fixed) && Boolean(refuted) === Boolean(earlier?.refuted)) return;
  const closing =
    (fixed && `✅ Fixed in ${shortCommit(fixed.head)}.\n\n${prose(fixed.reason, 2000)}`) ??
    (refuted && `Withdrawn: a verifier found it wrong.\n\n${prose(refuted.reason, 2000)}`);
  const text = closing ?? `This is back in ${shortCommit(head)}. The report says where.`;
  // Not named for the head, since a force push can bring the same head twice.
  const key = `ruling-${id}-${nextSerial(visit, id)}`;
  await pronounce(visit, { key, finding: id, decision: null, fixed, refuted, closes: closing !== null, text });
}

function nextSerial({ record }: Visit, id: string): number {
  return (record.updates.get(id)?.serial ?? 0) + 1;
}

/** A host that will not allow it leaves the thread to people, and the ruling stands all the same. */
export async function setResolved(
  visit: Visit,
  thread: { id: string; resolved: boolean },
  resolved: boolean,
): Promise<void> {
  if (thread.resolved === resolved) return;
  try {
    await visit.mergeRequest.setResolved(thread.id, resolved);
    thread.resolved = resolved;
  } catch (error) {
    if (!failedWith(error, "refused", "forbidden", "not-found")) throw error;
    visit.services.log("thread state not set", { reason: error.message });
  }
}
