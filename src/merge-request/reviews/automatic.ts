import { sameRevision } from "../../domain/change.ts";
import type { Result } from "../../domain/result.ts";
import type { Trigger } from "../../ports/platform.ts";
import type { Checkpoints } from "../../ports/store.ts";
import { DEFAULT_OPTIONS } from "../../review/input/request.ts";
import { type MergeRequestContext, mayCommand } from "../context/context.ts";
import { LAST_SEEN } from "../context/services.ts";
import { endPendingStatus, publishStatus, refresh, refreshReport } from "../publish/publish.ts";
import { isFullyReviewed, isReportCurrent, showsProgress } from "../state/last-review.ts";
import { reviewAndPublish } from "./review.ts";
import { isDependencyBot, type LastSeen, lastSeenOf, reasonNotToReview, triggersSince } from "./triggers.ts";

const UNFINISHED = "The review did not finish. Comment /review";

/** Handles every event but a comment: reviews if one is due, else updates the report. Returns a review's result. */
export async function sync(context: MergeRequestContext, announced: Trigger[]): Promise<Result | null> {
  const { description } = context.view;
  let result: Result | null = null;
  if (description.open) result = await syncOpen(context, [...announced, ...inferredTriggers(context)]);
  else {
    await refreshReport(context);
    await endPendingStatus(context, "Closed before the review ended");
  }
  context.services.notes.set(LAST_SEEN, lastSeenOf(description));
  return result;
}

/** What has happened since the last event was handled. Some webhooks do not say, and some are lost. */
export function inferredTriggers({ services, view }: MergeRequestContext): Trigger[] {
  const { last } = view.record.state;
  const reported = last && {
    head: last.review.revision.head,
    target: last.target,
    draft: last.review.draft,
    open: true,
  };
  const before = readLastSeen(services.notes) ?? reported;
  return before ? triggersSince(before, lastSeenOf(view.description)) : [];
}

export function readLastSeen(notes: Checkpoints): LastSeen | undefined {
  return notes.get(LAST_SEEN) as LastSeen | undefined;
}

async function syncOpen(context: MergeRequestContext, triggers: Trigger[]): Promise<Result | null> {
  const { view, pinned, services } = context;
  const { description } = view;
  if (triggers.length === 0 || !isDue(context, triggers)) return refreshWithoutReview(context).then(() => null);
  const { paused } = view.record.state;
  // Started early, since a review is likely. A failure is thrown again where the change is awaited.
  if (!paused && !description.draft) pinned.change().catch(() => undefined);
  const [settings, authorMayCommand] = await Promise.all([pinned.settings(), mayCommand(context, description.author)]);
  const reason = reasonNotToReview(settings, { description, triggers, paused, authorMayCommand });
  if (!reason) {
    const checksOnly = isDependencyBot(description) ? "a dependency bot's change" : null;
    return reviewAndPublish(context, { ...DEFAULT_OPTIONS, checksOnly });
  }
  services.log("not reviewed", { reason: reason.description });
  await refresh(context);
  if (!isReportCurrent(view)) await publishStatus(context, reason, settings);
  return null;
}

/** Applies people's decisions, and ends any status that an interrupted review left pending. */
async function refreshWithoutReview(context: MergeRequestContext): Promise<void> {
  const { view, pinned } = context;
  // If the storage was lost, only the report shows that a status was left pending.
  if (showsProgress(view) && !isReportCurrent(view) && view.description.revision) {
    await publishStatus(context, { state: "error", description: UNFINISHED }, await pinned.settings());
  }
  await refresh(context);
  await endPendingStatus(context, UNFINISHED);
}

/** A revision is reviewed once. Marking ready or reopening tries again if that review was incomplete. */
function isDue({ view, pinned, services }: MergeRequestContext, triggers: Trigger[]): boolean {
  const { last } = view.record.state;
  if (!last || !sameRevision(last.review.revision, pinned.requireRevision()) || !isReportCurrent(view)) return true;
  if (isFullyReviewed(view, last.review.revision) || last.job === services.jobId) return false;
  return last.review.narrowed !== null || triggers.includes("ready") || triggers.includes("reopened");
}
