import { insideRepository } from "../../domain/paths.ts";
import { catchUpAndReview } from "../../merge-request/commands/pending.ts";
import { type MergeRequestContext, rereadView, withContext } from "../../merge-request/context/context.ts";
import type { Log } from "../../merge-request/context/services.ts";
import { pageOf } from "../../merge-request/publish/plan/report.ts";
import { endPendingStatus, publishFailure, publishScan, refreshReport } from "../../merge-request/publish/publish.ts";
import { reviewAndPublish, reviewUnposted } from "../../merge-request/reviews/review.ts";
import { totalSpent } from "../../model/budget/spending.ts";
import { withCheckedPaths } from "../../node/paths.ts";
import { withRetries } from "../../node/retry.ts";
import { UsageError } from "../../node/usage-error.ts";
import { line } from "../../report/safe-text/text.ts";
import { explain } from "../context/exit.ts";
import type { Located } from "../context/hosts.ts";
import { servicesFor } from "../context/services.ts";
import type { ReviewJob, ReviewOutput } from "./job.ts";

/** Reviews a merge request through its host's API. It needs no checkout, and writes only if `post`. */
export async function reviewMergeRequest(
  { platform, address }: Located,
  post: boolean,
  job: ReviewJob,
): Promise<ReviewOutput> {
  const { context, progress, ruleFiles } = job;
  const { network } = context.shell;
  const { onProgress, onPanelDone, tell } = progress;
  const log: Log = (message, fields) => fields?.reason && tell(`${message}: ${fields.reason}`);
  const services = servicesFor(context, platform, post, { ...ruleFiles, onProgress, onPanelDone, log, inJob: true });
  let publishing: MergeRequestContext | undefined;
  const attempt = async (opened: MergeRequestContext): Promise<ReviewOutput> => {
    const { view, pinned } = opened;
    if (post && !view.description.open) {
      throw new UsageError("This merge request is closed. Reopen it, or leave out --post.");
    }
    job.checkHead(pinned.requireRevision().head);
    const [{ head }, change] = await Promise.all([pinned.workspace(), pinned.change()]);
    const options = await withCheckedPaths(job.options, insideRepository, head, change);
    if (post) publishing = opened;
    // Outside a pipeline, naming a depth is a request, as `/review` is.
    const obeysPause = context.jobUrl !== null || options.depth === "auto";
    const publish = () =>
      options.scan ? reviewAndPublish(opened, options) : catchUpAndReview(opened, options, obeysPause);
    const result = await (post ? publish() : reviewUnposted(opened, options));
    return { result, page: pageOf(view), postedTo: post ? view.description.url : null, isDryRun: opened.isDryRun };
  };
  try {
    return await withRetries(network, tell, () => withContext(services(), address, attempt));
  } catch (error) {
    const reason = network.signal.aborted ? "The command was interrupted." : explain(error);
    const end = job.options.scan ? endScan : endReview;
    if (publishing) await end(publishing, reason).catch(() => tell("The failure could not be posted."));
    throw error;
  }
}

/** Leaves no report in progress and no status pending. If the head has moved, another job reports on the new one. */
async function endReview(context: MergeRequestContext, reason: string): Promise<void> {
  const isCurrent = await rereadView(context).catch(() => true);
  if (isCurrent) return publishFailure(context, reason, totalSpent(context.services.checkpoints));
  await endPendingStatus(context, "The review did not finish");
  await refreshReport(context);
}

/** A scan does not affect the gate, even when it fails. */
function endScan(context: MergeRequestContext, reason: string): Promise<void> {
  return publishScan(context, { notice: `The scan failed. ${line(reason, 2000)}` });
}
