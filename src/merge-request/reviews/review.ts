import { sameRevision } from "../../domain/change.ts";
import type { Result } from "../../domain/result.ts";
import { decide } from "../../domain/verdict.ts";
import { failedWith } from "../../ports/platform.ts";
import { step } from "../../ports/store.ts";
import type { Progress } from "../../report/markdown/header.ts";
import { renderReport } from "../../report/markdown/report.ts";
import { untilIdle } from "../../review/input/jury.ts";
import type { Earlier, Options, ReviewRequest } from "../../review/input/request.ts";
import { type Reviewed, runReview } from "../../review/pipeline.ts";
import type { Visit } from "../context/context.ts";
import { allWrites, ensureText } from "../publish/apply.ts";
import { isReportCurrent, writeProgress } from "../publish/plan/report.ts";
import { refresh } from "../publish/plan/review.ts";
import { showStatus } from "../publish/plan/status.ts";
import { ProgressWriter } from "../publish/progress.ts";
import { publish } from "../publish/publish.ts";
import { knownFindings } from "../state/findings.ts";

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

const MARKER_ROOM = 200;

/** Reviews the whole repository in a comment of its own, which leaves the merge request's gate alone. */
export async function scan(visit: Visit, options: Options): Promise<Result> {
  const { services, traits, description } = visit;
  const show = (result: Result | null, progress: Progress | null): Promise<unknown> => {
    const page = { traits, repositoryUrl: description.repositoryUrl };
    const text = renderReport({ result, progress, notice: null }, page, traits.maxCommentLength - MARKER_ROOM);
    return ensureText(visit, { marker: { kind: "scan", key: services.jobId }, text });
  };
  const scanned = await step(services.checkpoints, "scan:result", () =>
    runShowingProgress(visit, options, (progress) => show(null, progress)),
  );
  const result = decide(scanned.review);
  await visit.lookAgain();
  await show(result, null);
  return result;
}

/** Runs the engine, and shows its progress meanwhile. */
export async function runShowingProgress(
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

/** Everything that the engine needs to review a merge request, read side by side. */
export async function requestFor(visit: Visit, options: Options): Promise<ReviewRequest> {
  const { checkpoints, ruleFile, userRuleFile, onPanelDone, onProgress } = visit.services;
  const { title, body, sourceBranch, targetBranch, draft, project } = visit.description;
  // A later attempt must ask the same questions to get its checkpointed answers, whatever was edited meanwhile.
  const [words, recollection, change, background, workspace, earlier, jury] = await Promise.all([
    step(checkpoints, "review:words", async () => ({ title, body })),
    step(checkpoints, "review:recollection", () => visit.services.memory(project).recall()),
    visit.change(),
    visit.background(),
    visit.workspace(),
    earlierOf(visit, options),
    visit.jury(),
  ]);
  const subject = { ...words, sourceBranch, targetBranch, draft, background, change };
  const hooks = { onPanelDone, onProgress };
  return { workspace, subject, options, jury, checkpoints, earlier, recollection, ruleFile, userRuleFile, ...hooks };
}

async function earlierOf(visit: Visit, options: Options): Promise<Earlier> {
  const { reviewed, last, plan } = visit.record.state;
  const isComparable = reviewed !== null && reviewed.target === visit.description.targetBranch && !options.scan;
  const read = async (revision: NonNullable<typeof reviewed>): Promise<Earlier["reviewed"]> =>
    sameRevision(revision, visit.revision)
      ? visit.change()
      : visit.mergeRequest.change({ base: revision.base, head: revision.head }).catch((error) => {
          if (failedWith(error, "not-found", "refused")) return null;
          throw error;
        });
  const change = isComparable ? await read(reviewed) : null;
  return {
    // A refuted finding is kept only for its thread's sake.
    findings: knownFindings(visit).filter(({ verification, thread }) => thread || verification.outcome !== "refuted"),
    reviewed: change?.partial ? null : change,
    startOver: options.plan !== plan,
    overview: last && { summary: last.review.summary, scopeCheck: last.review.scopeCheck },
  };
}
