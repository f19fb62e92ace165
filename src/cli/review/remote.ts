import { reportFailedReview } from "../../conversation/failure.ts";
import { ensureText } from "../../conversation/publish/comments.ts";
import { refreshReport, standingOverride } from "../../conversation/publish/report.ts";
import { abandonStatus } from "../../conversation/publish/status.ts";
import { standing } from "../../conversation/record/standing.ts";
import { reviewAndPublish } from "../../conversation/review.ts";
import { requestFor } from "../../conversation/review-request.ts";
import type { Log } from "../../conversation/services.ts";
import { Visit } from "../../conversation/visit.ts";
import { spentSoFar } from "../../model/budget.ts";
import { untilIdle } from "../../model/idle.ts";
import { line } from "../../report/text.ts";
import { runReview } from "../../review/pipeline.ts";
import type { Options } from "../../review/request.ts";
import type { Result } from "../../review/result.ts";
import { insideRepository } from "../../review/triage/paths.ts";
import { decide } from "../../review/verdict.ts";
import { explain, WrongCall } from "../exit.ts";
import type { Located } from "../hosts.ts";
import { persist } from "../persist.ts";
import { servicesFor } from "../services.ts";
import type { Outcome, Task } from "./command.ts";
import { withCheckedPaths } from "./paths.ts";

/** Reviews a merge request through its host's API. It needs no checkout, and writes only if `post`. */
export async function reviewMergeRequest({ platform, address }: Located, post: boolean, task: Task): Promise<Outcome> {
  const { session, progress, ruleFiles } = task;
  const { network } = session.shell;
  const { onProgress, onPanelDone, tell } = progress;
  const log: Log = (message, fields) => fields?.reason && tell(`${message}: ${fields.reason}`);
  const services = servicesFor(session, platform, post, { ...ruleFiles, onProgress, onPanelDone, log });
  let publishing: Visit | undefined;
  const attempt = async (): Promise<Outcome> => {
    const visit = await Visit.open(services(), address);
    const { open, url, repositoryUrl } = visit.description;
    if (post && !open) throw new WrongCall("This merge request is closed. Reopen it, or leave out --post.");
    task.checkHead(visit.revision.head);
    const [{ head }, change] = await Promise.all([visit.workspace(), visit.change()]);
    const options = await withCheckedPaths(task.options, insideRepository, head, change);
    if (post) publishing = visit;
    const result = await (post ? reviewAndPublish(visit, options) : reviewUnposted(visit, options));
    return { result, page: { traits: visit.traits, repositoryUrl }, postedTo: post ? url : null };
  };
  try {
    return await persist(network, tell, attempt);
  } catch (error) {
    const reason = network.signal.aborted ? "The command was interrupted." : explain(error);
    const end = task.options.scan ? endScan : endReview;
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
  if (isCurrent) return reportFailedReview(visit, reason, spentSoFar(visit.services.checkpoints));
  await abandonStatus(visit, "The review did not finish");
  await refreshReport(visit);
}

/** A scan leaves the gate alone, and so does its failure. */
async function endScan(visit: Visit, reason: string): Promise<void> {
  const marker = { kind: "scan" as const, key: visit.services.jobId };
  await ensureText(visit, { marker, text: `The scan failed. ${line(reason, 2000)}` });
}
