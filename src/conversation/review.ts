import { sameRevision } from "../change/change.ts";
import { step } from "../checkpoints.ts";
import type { Options } from "../review/request.ts";
import type { Result } from "../review/result.ts";
import { allWrites } from "./publish/comments.ts";
import { publish } from "./publish/publish.ts";
import { isReportCurrent, writeProgress } from "./publish/report.ts";
import { showStatus } from "./publish/status.ts";
import { refresh } from "./refresh.ts";
import { runShowingProgress } from "./run.ts";
import { scan } from "./scan.ts";
import type { Visit } from "./visit.ts";

/** Reviews the merge request and publishes the result. Taken up again after a crash, it repeats nothing. */
export async function reviewAndPublish(visit: Visit, given: Options): Promise<Result> {
  if (given.scan) return scan(visit, given);
  const { services, revision, record, description } = visit;
  const options = { ...given, plan: given.plan ?? record.state.plan };
  const { last } = record.state;
  const isPublished =
    last?.job === services.jobId && sameRevision(last.review.revision, revision) && isReportCurrent(visit);
  const published = isPublished && (await refresh(visit));
  if (published) return published;
  services.onReviewing?.(revision, description.targetBranch);
  const key = `review:result:${revision.base}:${revision.head}:${description.targetBranch}`;
  const reviewed = await step(services.checkpoints, key, () =>
    runShowingProgress(visit, options, async (progress) => {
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
