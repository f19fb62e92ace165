import { sameRevision } from "../change/change.ts";
import { step } from "../checkpoints.ts";
import { untilIdle } from "../model/idle.ts";
import type { Progress } from "../report/header.ts";
import { renderReport } from "../report/report.ts";
import { type Reviewed, runReview } from "../review/pipeline.ts";
import type { Options } from "../review/request.ts";
import type { Result } from "../review/result.ts";
import { decide } from "../review/verdict.ts";
import { allWrites, ensureText } from "./publish/comments.ts";
import { ProgressWriter } from "./publish/progress.ts";
import { publish } from "./publish/publish.ts";
import { refreshReport, writeProgress } from "./publish/report.ts";
import { showStatus, signalOf } from "./publish/status.ts";
import { requestFor } from "./review-request.ts";
import type { Visit } from "./visit.ts";

const MARKER_ROOM = 200;

/** Reviews the merge request and publishes the result. Taken up again after a crash, it repeats nothing. */
export async function reviewAndPublish(visit: Visit, given: Options): Promise<Result> {
  if (given.scan) return scan(visit, given);
  const { services, revision, record, description } = visit;
  const options = { ...given, plan: given.plan ?? record.state.plan };
  const { last } = record.state;
  const isPublished = last?.job === services.jobId && sameRevision(last.review.revision, revision);
  const published = isPublished && (await refresh(visit));
  if (published) return published;
  services.onReviewing?.(revision, description.targetBranch);
  const key = `review:result:${revision.base}:${revision.head}:${description.targetBranch}`;
  const reviewed = await step(services.checkpoints, key, () =>
    review(visit, options, async (progress) => {
      const { settings } = (await visit.workspace()).loaded;
      const pending = showStatus(visit, { state: "pending", description: "Reviewing" }, settings);
      await allWrites([writeProgress(visit, progress), pending]);
    }),
  );
  if (reviewed.review.narrowed === null) {
    await services
      .memory(description.project)
      .record(`${description.url} ${services.jobId}`, reviewed.review.reviewers);
  }
  return publish(visit, reviewed, options);
}

/** Brings the report and the status in line with people's decisions, with no model call. */
export async function refresh(visit: Visit, changes: Parameters<typeof refreshReport>[1] = {}): Promise<Result | null> {
  const result = await refreshReport(visit, changes);
  if (result && result.revision.head === visit.description.revision?.head) {
    const { settings } = (await visit.workspace()).loaded;
    await showStatus(visit, signalOf(result, settings), settings);
  }
  return result;
}

/** In a comment of its own, which leaves the merge request's gate alone. */
async function scan(visit: Visit, options: Options): Promise<Result> {
  const { services, traits, description } = visit;
  const show = (result: Result | null, progress: Progress | null): Promise<unknown> => {
    const page = { traits, repositoryUrl: description.repositoryUrl };
    const text = renderReport({ result, progress, notice: null }, page, traits.maxCommentLength - MARKER_ROOM);
    return ensureText(visit, { marker: { kind: "scan", key: services.jobId }, text });
  };
  const scanned = await step(services.checkpoints, "scan:result", () =>
    review(visit, options, (progress) => show(null, progress)),
  );
  const result = decide(scanned.review);
  await visit.lookAgain();
  await show(result, null);
  return result;
}

async function review(
  visit: Visit,
  options: Options,
  show: (progress: Progress) => Promise<unknown>,
): Promise<Reviewed> {
  const request = await requestFor(visit, options);
  const writer = new ProgressWriter(show);
  const onProgress: typeof request.onProgress = (route, reviewers) => {
    request.onProgress?.(route, reviewers);
    writer.show({ route, reviewers, head: visit.revision.head });
  };
  try {
    return await untilIdle(request.jury, (jury) => runReview({ ...request, jury, onProgress }));
  } finally {
    await writer.stop();
  }
}
