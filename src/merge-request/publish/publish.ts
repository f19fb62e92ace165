import { readLayer } from "../../config/layer.ts";
import { type Settings, settingsSchema } from "../../config/settings.ts";
import type { Result, Usage, Warning } from "../../domain/result.ts";
import { decide } from "../../domain/verdict.ts";
import { HostError } from "../../ports/platform.ts";
import type { Progress } from "../../report/markdown/header.ts";
import type { ReportView } from "../../report/markdown/report.ts";
import type { Options } from "../../review/input/request.ts";
import type { Reviewed } from "../../review/pipeline.ts";
import { type MergeRequestContext, rereadView } from "../context/context.ts";
import { type Services, Superseded } from "../context/services.ts";
import { withBackup } from "../state/backup.ts";
import { activeOverride, currentResult, isReportCurrent } from "../state/last-review.ts";
import { nameOf, REPORT, readRecord } from "../state/record.ts";
import type { ReportState } from "../state/schemas.ts";
import { applyWrites, readStatusNotes, settleAll } from "./apply.ts";
import { planProgress, planReport, planReportRefresh, planScanComment } from "./plan/report.ts";
import { failedReview, findingsToPublish, reviewToReport, stateAfter } from "./plan/review.ts";
import { planEndOfPending, planStatus, type StatusUpdate, statusFor } from "./plan/status.ts";
import { planQuietThreads, planThreads } from "./plan/threads.ts";
import { planVerdictNote } from "./plan/verdict.ts";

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
  if (threads.length > 0) await lookForDuplicates(context);

  const reported = reviewToReport(view, review, warnings);
  const state = stateAfter(view, reported, options, services.jobId);
  const result = decide(reported, state.override);
  await publishResult(context, state, result, options.depth === "auto" ? null : services.jobId);

  await publishGate(context, result, settings);
  return result;
}

/** The verdict's note comes first, because a retry that finds the report published does no more than refresh it. */
async function publishResult(
  context: MergeRequestContext,
  state: ReportState,
  result: Result,
  requestId: string | null,
): Promise<void> {
  const { view, services } = context;
  const before = view.record.comments.size;
  const report = () => applyWrites(context, [planReport(view, state, result, services.deployment.secrets)]);
  // The note links to the report, so one that is missing is posted first.
  if (!view.record.comments.has(nameOf(REPORT))) await report();
  await applyWrites(context, planVerdictNote(view, result, requestId));
  await report();
  if (view.record.comments.size > before) await lookForDuplicates(context);
  await removeDuplicates(context);
}

/** Another job may have posted the same comments at the same time. Whichever posted later sees both. */
async function lookForDuplicates(context: MergeRequestContext): Promise<void> {
  const { view, mergeRequest, services } = context;
  const record = readRecord(await mergeRequest.conversation(), services.deployment.formerBotIds);
  if (record.duplicates.length > 0) view.record = withBackup(record, services.notes);
}

async function removeDuplicates(context: MergeRequestContext): Promise<void> {
  const duplicates = context.view.record.duplicates.splice(0);
  await applyWrites(
    context,
    duplicates.map(({ isThread, ...comment }) => ({ kind: "remove-duplicate", comment, isThread })),
  );
}

/** Sets the status for a result, and says in the report if that status does not hold up the merge. */
async function publishGate(context: MergeRequestContext, result: Result, settings: Settings): Promise<void> {
  const { view, services, mergeRequest } = context;
  const { state } = view.record;
  const refusals = await publishStatus(context, statusFor(result, settings), settings);
  const isOn = settings.status.enabled ?? view.traits.statusByDefault;
  const ask = async (): Promise<string | null> => {
    if (!refusals) return state.unenforced;
    if (refusals[0]) return refusals[0].message;
    const problem = mergeRequest.statusProblem?.(result.revision).catch((error) => {
      if (!(error instanceof HostError)) throw error;
      return state.unenforced;
    });
    return (await problem) ?? null;
  };
  const unenforced = isOn ? await ask() : null;
  if (unenforced === state.unenforced) return;
  await applyWrites(context, [planReport(view, { ...state, unenforced }, result, services.deployment.secrets)]);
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
  const last = {
    job: services.jobId,
    target: view.description.targetBranch,
    review,
    leftOut: view.record.state.last?.leftOut,
  };
  const override = activeOverride(view);
  const result = decide(review, override);
  const state = { ...view.record.state, last, override };
  try {
    await publishResult(context, state, result, null);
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
    await publishGate(context, result, await context.pinned.settings());
  }
  return result;
}

/** The same as `refresh`, but it leaves the status alone. */
export async function refreshReport(
  context: MergeRequestContext,
  changes: Partial<ReportState> = {},
): Promise<Result | null> {
  const { view, services } = context;
  const { overrides, override } = view.record.state;
  // A report of the first release has its override in no list.
  const kept = overrides.length === 0 && override ? [override] : overrides;
  view.record.state = { ...view.record.state, overrides: kept, ...changes };
  const result = currentResult(view);
  await applyWrites(context, planReportRefresh(view, result, services.deployment.secrets));
  await removeDuplicates(context);
  return result;
}

/** Returns the refusals, or null if there was nothing to write. */
export async function publishStatus(
  context: MergeRequestContext,
  update: StatusUpdate,
  settings: Settings | null,
): Promise<Warning[] | null> {
  const { view, services, pinned } = context;
  let refusals: Warning[] | null = null;
  for (const write of planStatus(view, readStatusNotes(services), pinned.requireRevision(), update, settings)) {
    refusals = await applyWrites(context, [write]);
  }
  return refusals;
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
