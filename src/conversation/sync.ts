import { sameRevision } from "../change/change.ts";
import type { Trigger } from "../platform.ts";
import { DEFAULT_OPTIONS } from "../review/request.ts";
import type { Result } from "../review/result.ts";
import { isFullyReviewed } from "./publish/publish.ts";
import { refreshReport } from "./publish/report.ts";
import { abandonStatus, showStatus } from "./publish/status.ts";
import { refresh, reviewAndPublish } from "./review.ts";
import { isDependencyBot, reasonNotToReview, type Sighting, sightingOf, triggersSince } from "./triggers.ts";
import type { Visit } from "./visit.ts";

export const SEEN = "seen";

/** Does whatever the merge request's present state calls for. Returns the result if that was a review. */
export async function sync(visit: Visit, told: Trigger[]): Promise<Result | null> {
  const { description, services } = visit;
  const now = sightingOf(description);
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
  const before = (services.notes.get(SEEN) as Sighting | undefined) ?? reported;
  return before ? triggersSince(before, sightingOf(description)) : [];
}

async function syncOpen(visit: Visit, triggers: Trigger[]): Promise<Result | null> {
  const { description, record, services } = visit;
  if (triggers.length === 0 || !isDue(visit, triggers)) {
    await refresh(visit);
    await abandonStatus(visit, "The review did not finish. Comment /review");
    return null;
  }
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
  const standing = await refresh(visit);
  if (standing?.revision.head !== visit.revision.head) await showStatus(visit, reason, loaded.settings);
  return null;
}

/** A repeated event finds its review done. Marking ready or reopening gives an incomplete one another try. */
function isDue(visit: Visit, triggers: Trigger[]): boolean {
  const { last } = visit.record.state;
  const isCurrent =
    sameRevision(last?.review.revision, visit.revision) && last?.target === visit.description.targetBranch;
  if (!last || !isCurrent) return true;
  if (isFullyReviewed(visit) || last.job === visit.services.jobId) return false;
  return last.review.narrowed !== null || triggers.includes("ready") || triggers.includes("reopened");
}
