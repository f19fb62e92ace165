import { readLayer } from "../../config/layer.ts";
import { type Settings, settingsSchema } from "../../config/settings.ts";
import type { Result, Usage } from "../../domain/result.ts";
import { decide } from "../../domain/verdict.ts";
import type { Progress } from "../../report/markdown/header.ts";
import type { ReportView } from "../../report/markdown/report.ts";
import type { Options } from "../../review/input/request.ts";
import type { Reviewed } from "../../review/pipeline.ts";
import { type MergeRequestContext, rereadView } from "../context/context.ts";
import { type Services, Superseded } from "../context/services.ts";
import { activeOverride, currentResult, isReportCurrent } from "../state/last-review.ts";
import type { ReportState } from "../state/schemas.ts";
import { applyWrites, readStatusNotes, settleAll } from "./apply.ts";
import { planProgress, planReport, planReportRefresh, planScanComment } from "./plan/report.ts";
import { failedReview, findingsToPublish, reviewToReport, stateAfter } from "./plan/review.ts";
import { planEndOfPending, planStatus, type StatusUpdate, statusFor } from "./plan/status.ts";
import { planQuietThreads, planThreads } from "./plan/threads.ts";

/**
 * Reads the head and people's decisions again, then publishes threads, report and status. Each stage is computed
 * after the one before it is applied, because the report links to the threads and the status to the report.
 */
export async function publishReview(
  context: MergeRequestContext,
  reviewed: Reviewed,
  options: Options,
): Promise<Result> {
  const { pinned, services } = context;
  const { secrets } = services.deployment;
  const settings = await pinned.settings();
  if (!(await rereadView(context))) throw new Superseded();
  const { view } = context;

  const review = { ...reviewed.review, findings: findingsToPublish(view, reviewed.review) };
  const threads = planThreads(view, { ...reviewed, review, change: await pinned.change(), settings, secrets });
  const warnings = await applyWrites(context, threads);
  await applyWrites(context, planQuietThreads(view.record));

  const reported = reviewToReport(view, review, warnings);
  const state = stateAfter(view, reported, options, services.jobId);
  const result = decide(reported, state.override);
  await applyWrites(context, [planReport(view, state, result, secrets)]);

  await publishStatus(context, statusFor(result, settings), settings);
  return result;
}

/** Shows in the report and the status that a review is under way. */
export async function publishProgress(context: MergeRequestContext, progress: Progress): Promise<void> {
  const settings = await context.pinned.settings();
  await settleAll<unknown>([
    publishStatus(context, { state: "pending", description: "Reviewing" }, settings),
    applyWrites(context, [planProgress(context.view, progress, context.services.deployment.secrets)]),
  ]);
}

/** Says that a review could not be finished, and why. The status is set even if the report cannot be written. */
export async function publishFailure(context: MergeRequestContext, reason: string, usage: Usage): Promise<void> {
  const { view, services, pinned } = context;
  const review = failedReview(view, reason, usage);
  const last = { job: services.jobId, target: view.description.targetBranch, review };
  const override = activeOverride(view);
  const result = decide(review, override);
  const state = { ...view.record.state, last, override };
  try {
    await applyWrites(context, [planReport(view, state, result, services.deployment.secrets)]);
  } finally {
    const description = `The review failed. ${reason}`;
    if (!view.description.revision) await endPendingStatus(context, description);
    else {
      const settings = await pinned.settings().catch(() => deploymentSettings(services));
      const status = statusFor(result, settings);
      await publishStatus(context, result.override ? status : { ...status, description }, settings);
    }
  }
}

/** Updates the report and the status for people's decisions and for `changes` to the state, with no model call. */
export async function refresh(
  context: MergeRequestContext,
  changes: Partial<ReportState> = {},
): Promise<Result | null> {
  const result = await refreshReport(context, changes);
  if (result && context.view.description.open && isReportCurrent(context.view)) {
    const settings = await context.pinned.settings();
    await publishStatus(context, statusFor(result, settings), settings);
  }
  return result;
}

/** The same as `refresh`, but it leaves the status alone. */
export async function refreshReport(
  context: MergeRequestContext,
  changes: Partial<ReportState> = {},
): Promise<Result | null> {
  const { view, services } = context;
  view.record.state = { ...view.record.state, ...changes };
  const result = currentResult(view);
  await applyWrites(context, planReportRefresh(view, result, services.deployment.secrets));
  return result;
}

export async function publishStatus(
  context: MergeRequestContext,
  update: StatusUpdate,
  settings: Settings | null,
): Promise<void> {
  const { view, services, pinned } = context;
  for (const write of planStatus(view, readStatusNotes(services), pinned.requireRevision(), update, settings)) {
    await applyWrites(context, [write]);
  }
}

export async function endPendingStatus(context: MergeRequestContext, description: string): Promise<void> {
  await applyWrites(context, planEndOfPending(context.view, readStatusNotes(context.services), description));
}

export async function publishScan(context: MergeRequestContext, content: Partial<ReportView>): Promise<void> {
  await applyWrites(context, [planScanComment(context.view, context.services.jobId, content)]);
}

/** If the repository cannot be read, REVIEW_CONFIG still says whether a status is expected. */
function deploymentSettings({ deployment }: Services): Settings | null {
  const below = { mandates: new Map(), maxUsd: Infinity };
  const source = { origin: "deployment", source: "REVIEW_CONFIG" } as const;
  const { values } = readLayer(source, deployment.reviewConfig ?? "", below, () => {});
  return settingsSchema.safeParse({ status: values.status }).data ?? null;
}
