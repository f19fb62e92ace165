import { insideRepository } from "../../domain/paths.ts";
import type { Result } from "../../domain/result.ts";
import { decide } from "../../domain/verdict.ts";
import { Visit } from "../../merge-request/context/context.ts";
import type { Log } from "../../merge-request/context/services.ts";
import { ensureText } from "../../merge-request/publish/apply.ts";
import { reportFailedReview } from "../../merge-request/publish/failure.ts";
import { refreshReport, standingOverride } from "../../merge-request/publish/plan/report.ts";
import { abandonStatus } from "../../merge-request/publish/plan/status.ts";
import { requestFor, reviewAndPublish } from "../../merge-request/reviews/review.ts";
import { standing } from "../../merge-request/state/findings.ts";
import { totalSpent } from "../../model/budget/budget.ts";
import { withRetries } from "../../node/retry.ts";
import { line } from "../../report/safe-text/text.ts";
import { untilIdle } from "../../review/input/jury.ts";
import type { Options } from "../../review/input/request.ts";
import { runReview } from "../../review/pipeline.ts";
import { explain, UsageError } from "../context/exit.ts";
import type { Located } from "../context/hosts.ts";
import { servicesFor } from "../context/services.ts";
import type { ReviewJob, ReviewOutput } from "./command.ts";
import { withCheckedPaths } from "./paths.ts";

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
  const services = servicesFor(context, platform, post, { ...ruleFiles, onProgress, onPanelDone, log });
  let publishing: Visit | undefined;
  const attempt = async (): Promise<ReviewOutput> => {
    const visit = await Visit.open(services(), address);
    const { open, url, repositoryUrl } = visit.description;
    if (post && !open) throw new UsageError("This merge request is closed. Reopen it, or leave out --post.");
    job.checkHead(visit.revision.head);
    const [{ head }, change] = await Promise.all([visit.workspace(), visit.change()]);
    const options = await withCheckedPaths(job.options, insideRepository, head, change);
    if (post) publishing = visit;
    const result = await (post ? reviewAndPublish(visit, options) : reviewUnposted(visit, options));
    return { result, page: { traits: visit.traits, repositoryUrl }, postedTo: post ? url : null };
  };
  try {
    return await withRetries(network, tell, attempt);
  } catch (error) {
    const reason = network.signal.aborted ? "The command was interrupted." : explain(error);
    const end = job.options.scan ? endScan : endReview;
    if (publishing) await end(publishing, reason).catch(() => tell("The failure could not be posted."));
    throw error;
  }
}

/** All of the merge request, whatever was reviewed before, with what people have decided on it. */
async function reviewUnposted(visit: Visit, given: Options): Promise<Result> {
  const { plan } = visit.record.state;
  const request = await requestFor(visit, given.scan ? given : { ...given, plan: given.plan ?? plan });
  const earlier = request.earlier && { ...request.earlier, startOver: true };
  const { review } = await untilIdle(request.jury, (jury) => runReview({ ...request, earlier, jury }));
  if (given.scan) return decide(review);
  const findings = review.findings.map((finding) => standing(finding, visit));
  return decide({ ...review, findings }, standingOverride(visit));
}

/** Leaves no report in progress and no status pending. A newer head is another job's to report on. */
async function endReview(visit: Visit, reason: string): Promise<void> {
  const isCurrent = await visit.lookAgain().catch(() => true);
  if (isCurrent) return reportFailedReview(visit, reason, totalSpent(visit.services.checkpoints));
  await abandonStatus(visit, "The review did not finish");
  await refreshReport(visit);
}

/** A scan leaves the gate alone, and so does its failure. */
async function endScan(visit: Visit, reason: string): Promise<void> {
  const marker = { kind: "scan" as const, key: visit.services.jobId };
  await ensureText(visit, { marker, text: `The scan failed. ${line(reason, 2000)}` });
}
