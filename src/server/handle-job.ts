import type { Result } from "../domain/result.ts";
import { obey } from "../merge-request/commands/handle.ts";
import { parseCommand } from "../merge-request/commands/parse.ts";
import { Visit } from "../merge-request/context/context.ts";
import type { Services } from "../merge-request/context/services.ts";
import { reportFailedCommand, reportFailedReview } from "../merge-request/publish/failure.ts";
import { sync, untoldTriggers } from "../merge-request/reviews/automatic.ts";
import { totalSpent } from "../model/budget/budget.ts";
import { Postponed } from "../ports/store.ts";
import type { Job } from "./queue.ts";

const LAG_WAITS_MS = [1000, 3000];

/** Does one job, or says why it could not be done. Returns the result if it was a review. */
export async function perform(job: Job, services: Services): Promise<Result | null> {
  const visit = await Visit.open(services, job.address);
  const { task, failure } = job;
  if (!services.deployment.allows(visit.description.project)) {
    services.log("not reviewed", { reason: "The project is not in ALLOWED_PROJECTS." });
    return null;
  }
  if (failure !== null) return reportFailure(visit, job, failure).then(() => null);
  if (task.kind === "comment") return obey(visit, task.comment, task.head);
  waitForHead(visit, task.head);
  return sync(visit, task.triggers);
}

/** A webhook can overtake the host's own API. It can also be a late one, so the wait is short. */
function waitForHead({ description, record, services }: Visit, announced: string | null): void {
  const head = description.revision?.head;
  if (!announced || announced === head || record.state.last?.review.revision.head !== head) return;
  const waits = Number(services.checkpoints.get("lag:waits") ?? 0);
  const waitMs = LAG_WAITS_MS[waits];
  if (waitMs === undefined) return;
  services.checkpoints.set("lag:waits", waits + 1);
  throw new Postponed("The host does not show the pushed head yet.", waitMs);
}

async function reportFailure(visit: Visit, { task, isReview }: Job, reason: string): Promise<void> {
  const { description, record, traits, services } = visit;
  if (!isReview && task.kind === "comment") {
    const isCommand = parseCommand(task.comment.body, traits.mentionsOf(record.self)) !== null;
    // If the look-up itself is what fails, a member must not be left without a word.
    if (isCommand && (await visit.mayCommand(task.comment.author).catch(() => true))) {
      await reportFailedCommand(visit, task.comment, reason);
    }
    return;
  }
  const isTriggered = task.kind === "sync" && task.triggers.length + untoldTriggers(visit).length > 0;
  const isUnreviewed = !record.state.last || record.state.last.review.revision.head !== description.revision?.head;
  const wasOwed = isTriggered && isUnreviewed && description.open && !description.draft && !record.state.paused;
  if (isReview || wasOwed) await reportFailedReview(visit, reason, totalSpent(services.checkpoints));
}
