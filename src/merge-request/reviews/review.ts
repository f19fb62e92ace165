import { type Change, type Revision, sameRevision } from "../../domain/change.ts";
import type { Result } from "../../domain/result.ts";
import { decide } from "../../domain/verdict.ts";
import { failedWith } from "../../ports/platform.ts";
import { Postponed, step } from "../../ports/store.ts";
import type { Progress } from "../../report/markdown/header.ts";
import { untilIdle } from "../../review/input/jury.ts";
import type { Earlier, Options, ReviewRequest } from "../../review/input/request.ts";
import { type Reviewed, runReview } from "../../review/pipeline.ts";
import { leaseJury, type MergeRequestContext, rereadView } from "../context/context.ts";
import { ProgressWriter } from "../publish/progress.ts";
import { publishProgress, publishReview, publishScan, refresh } from "../publish/publish.ts";
import { applyDecisions, knownFindings } from "../state/findings.ts";
import { activeOverride, isReportCurrent } from "../state/last-review.ts";

const ACKNOWLEDGE_MS = 3000;
/** The checkpoint for the head that the report shows as in progress. */
const SHOWN_HEAD = "review:shown";

/** Reviews the merge request and publishes the result. A retry after a crash repeats no model call and no comment. */
export async function reviewAndPublish(context: MergeRequestContext, given: Options): Promise<Result> {
  if (given.scan) return scan(context, given);
  const { services, view } = context;
  const { project, url, targetBranch } = view.description;
  const { last, plan } = view.record.state;
  const revision = context.pinned.requireRevision();
  const options = { ...given, plan: given.plan ?? plan };

  const wasPublished =
    last?.job === services.jobId && sameRevision(last.review.revision, revision) && isReportCurrent(view);
  const published = wasPublished && (await refresh(context));
  if (published) return published;

  services.onReviewing?.(revision, targetBranch);
  const key = `review:result:${revision.base}:${revision.head}:${targetBranch}`;
  const reviewed = await step(services.checkpoints, key, () =>
    runWithProgress(context, options, (progress) => publishProgress(context, progress)),
  );
  const { narrowed, reviewers } = reviewed.review;
  if (narrowed === null) await services.history(project).record(`${url} ${services.jobId}`, reviewers);
  return publishReview(context, reviewed, options);
}

/** Reviews all of the merge request, whatever was reviewed before, and posts nothing. People's decisions apply. */
export async function reviewUnposted(context: MergeRequestContext, given: Options): Promise<Result> {
  const { view } = context;
  const options = given.scan ? given : { ...given, plan: given.plan ?? view.record.state.plan };
  const request = await requestFor(context, options);
  const earlier = request.earlier && { ...request.earlier, startOver: true };
  const { review } = await run({ ...request, earlier });
  if (given.scan) return decide(review);
  const findings = review.findings.map((finding) => applyDecisions(finding, view));
  return decide({ ...review, findings }, activeOverride(view));
}

/** Reviews the whole repository in a comment of its own, which leaves the merge request's gate alone. */
async function scan(context: MergeRequestContext, options: Options): Promise<Result> {
  context.services.onScanning?.();
  const scanned = await step(context.services.checkpoints, "scan:result", () =>
    runWithProgress(context, options, (progress) => publishScan(context, { progress })),
  );
  const result = decide(scanned.review);
  await rereadView(context);
  await publishScan(context, { result });
  return result;
}

/** Shows the panel's progress. A review that is slow to start, or has to wait, is shown as in progress before that. */
async function runWithProgress(
  context: MergeRequestContext,
  options: Options,
  show: (progress: Progress) => Promise<unknown>,
): Promise<Reviewed> {
  const { checkpoints } = context.services;
  const { head } = context.pinned.requireRevision();
  let isShown = checkpoints.get(SHOWN_HEAD) === head;
  const writer = new ProgressWriter((progress) => show(progress).then(() => checkpoints.set(SHOWN_HEAD, head)));
  const acknowledge = (waiting?: string): void => {
    if (!isShown) writer.show({ route: null, reviewers: [], head, waiting });
    isShown = true;
  };
  const timer = setTimeout(acknowledge, ACKNOWLEDGE_MS);
  try {
    const request = await requestFor(context, options);
    const onProgress: typeof request.onProgress = (route, reviewers) => {
      request.onProgress?.(route, reviewers);
      isShown = true;
      writer.show({ route, reviewers, head });
    };
    return await run({ ...request, onProgress });
  } catch (error) {
    if (error instanceof Postponed) acknowledge(error.message);
    throw error;
  } finally {
    clearTimeout(timer);
    await writer.stop();
  }
}

/** Runs the review, and notes which of the files that it names have no page at the head to link to. */
async function run(request: ReviewRequest): Promise<Reviewed> {
  const { review, onNewLines } = await untilIdle(request.jury, (jury) => runReview({ ...request, jury }));
  const { walkthrough = [], attention = [], strengths, checks, findings, criticalPaths } = review;
  const places = [
    attention,
    strengths,
    findings,
    ...checks.map((hit) => hit.spots),
    ...findings.map((one) => one.alsoAt),
  ];
  const named = new Set([
    ...criticalPaths,
    ...walkthrough.flatMap(({ paths }) => paths),
    ...places.flat().map(({ path }) => path),
  ]);
  const deleted = request.subject.change.files.filter(({ status, path }) => status === "deleted" && named.has(path));
  return { review: { ...review, deleted: deleted.map(({ path }) => path) }, onNewLines };
}

/** Everything that `runReview` needs, read side by side. */
async function requestFor(context: MergeRequestContext, options: Options): Promise<ReviewRequest> {
  const { services, pinned } = context;
  const { checkpoints, ruleFile, userRuleFile, onPanelDone, onProgress } = services;
  const { title, body, sourceBranch, targetBranch, draft, project } = context.view.description;
  // A retry finds its checkpointed answers only if its requests are the same, so what people can edit is checkpointed.
  const [words, recollection, change, background, workspace, earlier, jury] = await Promise.all([
    step(checkpoints, "review:words", async () => ({ title, body })),
    step(checkpoints, "review:recollection", () => services.history(project).recall()),
    pinned.change(),
    pinned.background(),
    pinned.workspace(),
    readEarlier(context, options),
    leaseJury(context),
  ]);
  const subject = { ...words, sourceBranch, targetBranch, draft, background, change };
  const hooks = { onPanelDone, onProgress };
  return { workspace, subject, options, jury, checkpoints, earlier, recollection, ruleFile, userRuleFile, ...hooks };
}

async function readEarlier({ view, pinned, mergeRequest }: MergeRequestContext, options: Options): Promise<Earlier> {
  const { reviewed, last, plan } = view.record.state;
  const isComparable = reviewed !== null && reviewed.target === view.description.targetBranch && !options.scan;
  const read = async ({ base, head }: Revision): Promise<Change | null> =>
    sameRevision({ base, head }, pinned.requireRevision())
      ? pinned.change()
      : mergeRequest.change({ base, head }).catch((error) => {
          if (failedWith(error, "not-found", "refused")) return null;
          throw error;
        });
  const change = isComparable ? await read(reviewed) : null;
  return {
    // A refuted finding is carried on only if it has a thread to keep up to date.
    findings: knownFindings(view).filter(({ verification, thread }) => thread || verification.outcome !== "refuted"),
    reviewed: change?.partial ? null : change,
    startOver: options.plan !== plan,
    overview: last?.review ?? null,
    ...(last?.target === view.description.targetBranch && { rules: last.review.rules, finished: last.review.finished }),
  };
}
