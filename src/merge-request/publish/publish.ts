import { sameRevision } from "../../domain/change.ts";
import type { Result, Review } from "../../domain/result.ts";
import { decide } from "../../domain/verdict.ts";
import type { Options } from "../../review/input/request.ts";
import type { Reviewed } from "../../review/pipeline.ts";
import type { Visit } from "../context/context.ts";
import { Superseded } from "../context/services.ts";
import { standing } from "../state/findings.ts";
import type { ReportState } from "../state/schemas.ts";
import { standingOverride, writeReport } from "./plan/report.ts";
import { findingsToPublish } from "./plan/review.ts";
import { showStatus, signalOf } from "./plan/status.ts";
import { reconcileThreads } from "./plan/threads.ts";

const ONLY_NARROWED = "A narrowed review does not make up for a full one. Comment `/review`.";

/** Reads the head and people's decisions afresh, then makes the threads, the report and the status agree with them. */
export async function publish(visit: Visit, reviewed: Reviewed, options: Options): Promise<Result> {
  const { settings } = (await visit.workspace()).loaded;
  if (!(await visit.lookAgain())) throw new Superseded();
  const asItStands = (review: Review): Review => ({
    ...review,
    findings: review.findings.map((finding) => standing(finding, visit)),
  });
  const review = asItStands({ ...reviewed.review, findings: findingsToPublish(visit, reviewed.review) });
  const warnings = await reconcileThreads(visit, { ...reviewed, review }, settings);
  const wasComplete = isFullyReviewed(visit) && visit.record.state.last?.review.gaps.length === 0;
  const gaps = review.narrowed !== null && !wasComplete ? [...review.gaps, ONLY_NARROWED] : review.gaps;
  const final = {
    ...asItStands(review),
    gaps,
    draft: visit.description.draft,
    warnings: [...review.warnings, ...warnings],
  };
  const state = stateAfter(visit, final, options);
  const result = decide(final, state.override);
  await writeReport(visit, state, result);
  await showStatus(visit, signalOf(result, settings), settings);
  return result;
}

/** Whether a complete, unnarrowed review covers the present revision. */
export function isFullyReviewed({ record, revision, description }: Visit): boolean {
  const { reviewed } = record.state;
  return sameRevision(reviewed, revision) && reviewed?.target === description.targetBranch;
}

function stateAfter(visit: Visit, review: Review, options: Options): ReportState {
  const { record, description, services } = visit;
  const { state } = record;
  const target = description.targetBranch;
  const isFull = review.narrowed === null && options.checksOnly === null;
  // A failed review of everything leaves nothing for a later, smaller one to build on.
  const unfinished = review.since === null ? null : state.reviewed;
  // A new plan has yet to be held against all of the change.
  const earlier = options.plan === state.plan ? state.reviewed : null;
  return {
    ...state,
    plan: options.plan,
    override: standingOverride(visit),
    reviews:
      state.reviews + Number(review.gaps.length === 0 && review.reviewers.some((run) => run.state === "reported")),
    reviewed: isFull ? (review.gaps.length === 0 ? { ...review.revision, target } : unfinished) : earlier,
    last: { job: services.jobId, target, review },
    posted: [...new Set([...state.posted, ...record.findingThreads.keys()])],
  };
}
