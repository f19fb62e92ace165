import { sameRevision } from "../../domain/change.ts";
import type { Result } from "../../domain/result.ts";
import type { Trigger } from "../../ports/platform.ts";
import { DEFAULT_OPTIONS } from "../../review/input/request.ts";
import type { Visit } from "../context/context.ts";
import { isReportCurrent, refreshReport, showsProgress } from "../publish/plan/report.ts";
import { refresh } from "../publish/plan/review.ts";
import { abandonStatus, showStatus } from "../publish/plan/status.ts";
import { isFullyReviewed } from "../publish/publish.ts";
import { reviewAndPublish } from "./review.ts";
import { isDependencyBot, type LastSeen, lastSeenOf, reasonNotToReview, triggersSince } from "./triggers.ts";

export const SEEN = "seen";
const UNFINISHED = "The review did not finish. Comment /review";

/** Does whatever the merge request's present state calls for. Returns the result if that was a review. */
export async function sync(visit: Visit, told: Trigger[]): Promise<Result | null> {
  const { description, services } = visit;
  const now = lastSeenOf(description);
  let result: Result | null = null;
  if (description.open) result = await syncOpen(visit, [...told, ...untoldTriggers(visit)]);
  else {
    await refreshReport(visit);
    await abandonStatus(visit, "Closed before the review ended");
  }
  services.notes.set(SEEN, now);
  return result;
}

export function untoldTriggers({ services, record, description }: Visit): Trigger[] {
  const { last } = record.state;
  const reported = last && {
    head: last.review.revision.head,
    target: last.target,
    draft: last.review.draft,
    open: true,
  };
  const before = (services.notes.get(SEEN) as LastSeen | undefined) ?? reported;
  return before ? triggersSince(before, lastSeenOf(description)) : [];
}

async function syncOpen(visit: Visit, triggers: Trigger[]): Promise<Result | null> {
  const { description, record, services } = visit;
  if (triggers.length === 0 || !isDue(visit, triggers)) return tidyUp(visit).then(() => null);
  const { paused } = record.state;
  // Begun early, since a review is the likely outcome. A failure comes up again where the change is awaited.
  if (!paused && !description.draft) visit.change().catch(() => undefined);
  const [{ loaded }, authorMayCommand] = await Promise.all([visit.workspace(), visit.mayCommand(description.author)]);
  const reason = reasonNotToReview(loaded.settings, { description, triggers, paused, authorMayCommand });
  if (!reason) {
    const checksOnly = isDependencyBot(description) ? "a dependency bot's change" : null;
    return reviewAndPublish(visit, { ...DEFAULT_OPTIONS, checksOnly });
  }
  services.log("not reviewed", { reason: reason.description });
  await refresh(visit);
  if (!isReportCurrent(visit)) await showStatus(visit, reason, loaded.settings);
  return null;
}

/** With no review to do, takes up people's decisions, and ends what a review that was cut off left pending. */
async function tidyUp(visit: Visit): Promise<void> {
  // The note of a pending status is lost with the storage, but the report still tells of it.
  if (showsProgress(visit) && !isReportCurrent(visit) && visit.description.revision) {
    const { settings } = (await visit.workspace()).loaded;
    await showStatus(visit, { state: "error", description: UNFINISHED }, settings);
  }
  await refresh(visit);
  await abandonStatus(visit, UNFINISHED);
}

/** A repeated event finds its review done. Marking ready or reopening gives an incomplete one another try. */
function isDue(visit: Visit, triggers: Trigger[]): boolean {
  const { last } = visit.record.state;
  if (!last || !sameRevision(last.review.revision, visit.revision) || !isReportCurrent(visit)) return true;
  if (isFullyReviewed(visit) || last.job === visit.services.jobId) return false;
  return last.review.narrowed !== null || triggers.includes("ready") || triggers.includes("reopened");
}
