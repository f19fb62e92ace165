import { anchorAt } from "../../change/anchor.ts";
import { type Anchor, type Change, changedLines, isOnSide, lineNumber } from "../../change/change.ts";
import type { Settings } from "../../config/settings.ts";
import { failedWith } from "../../platform.ts";
import { renderThread } from "../../report/thread.ts";
import { type Finding, mostSeriousFirst, needsFix } from "../../review/finding.ts";
import type { Reviewed } from "../../review/pipeline.ts";
import type { Review, Warning } from "../../review/result.ts";
import { writeMarker } from "../record/marker.ts";
import type { Visit } from "../visit.ts";
import { allWrites, ensurePosted } from "./comments.ts";
import { setResolved, settle } from "./rulings.ts";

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
