import { type Finding, isMoreSevere, mostSeriousFirst, overlaps, sharesCategory } from "../../../domain/finding.ts";
import { needsFix, transition } from "../../../domain/lifecycle.ts";
import type { Review, Route, Usage, Warning } from "../../../domain/result.ts";
import type { Options } from "../../../review/input/request.ts";
import { applyDecisions, knownFindings } from "../../state/findings.ts";
import { activeOverride, isFullyReviewed } from "../../state/last-review.ts";
import type { MergeRequestView } from "../../state/record.ts";
import type { ReportState } from "../../state/schemas.ts";

export const FAILED_ROUTE: Route = { depth: "CHECKS", reason: "the review failed" };
export const ONLY_NARROWED = "A narrowed review does not make up for a full one. Comment `/review`.";

/** A review's findings, merged with those that the merge request already knows, and with people's decisions. */
export function findingsToPublish(view: MergeRequestView, review: Review): Finding[] {
  const known = new Map(knownFindings(view).map((finding) => [finding.id, finding]));
  const findings = withKnownIds(review, known).map((finding) => {
    const before = known.get(finding.id);
    return review.narrowed !== null && before ? transition(finding, { kind: "narrowed", before }) : finding;
  });
  for (const { id } of findings) known.delete(id);
  // A finding with a thread would be read back from it as open, so it must stay in the state. The review lacks one
  // if another run posted it meanwhile, or if it had become MINOR and was dropped when its code went.
  const gone = { kind: "code-gone", head: review.revision.head } as const;
  const missing = [...known.values()]
    .filter((finding) => finding.thread !== null || (needsFix(finding) && finding.seenAt === review.revision.head))
    .map((finding) => (finding.severity === "MINOR" ? transition(finding, gone) : finding));
  return [...findings, ...missing].sort(mostSeriousFirst).map((finding) => applyDecisions(finding, view));
}

/** Another job may have published the same fault meanwhile, with another quote and so another id. */
function withKnownIds({ findings, revision }: Review, known: Map<string, Finding>): Finding[] {
  const ids = new Set(findings.map(({ id }) => id));
  const unseen = new Set([...known.values()].filter(({ id, seenAt }) => !ids.has(id) && seenAt === revision.head));
  return findings.map((finding) => {
    const isTwin = (other: Finding): boolean =>
      other.thread !== null && overlaps(finding, other) && sharesCategory(finding, other);
    const twin = known.has(finding.id) || !needsFix(finding) ? undefined : [...unseen].find(isTwin);
    if (!twin) return finding;
    unseen.delete(twin);
    return isMoreSevere(twin, finding) ? twin : { ...finding, id: twin.id };
  });
}

/** The review as the report shows it, once its threads exist. `warnings` name the threads that the host refused. */
export function reviewToReport(view: MergeRequestView, review: Review, warnings: Warning[]): Review {
  const wasComplete = isFullyReviewed(view, review.revision) && view.record.state.last?.review.gaps.length === 0;
  return {
    ...review,
    findings: review.findings.map((finding) => applyDecisions(finding, view)),
    gaps: review.narrowed !== null && !wasComplete ? [...review.gaps, ONLY_NARROWED] : review.gaps,
    draft: view.description.draft,
    warnings: [...review.warnings, ...warnings],
  };
}

/** What the report's marker holds after this review. */
export function stateAfter(view: MergeRequestView, review: Review, options: Options, jobId: string): ReportState {
  const { state, findingThreads } = view.record;
  const target = view.description.targetBranch;
  const isCounted = review.gaps.length === 0 && review.reviewers.some((run) => run.state === "reported");
  const minor = state.last?.leftOut?.minor;
  return {
    ...state,
    plan: options.plan,
    override: activeOverride(view),
    reviews: state.reviews + Number(isCounted),
    reviewed: baselineAfter(state, review, options, target),
    // A review of only what is new does not find again the minor findings that were left out.
    last: {
      job: jobId,
      target,
      review,
      leftOut: review.since !== null && minor ? { minor, rules: 0, details: false } : undefined,
    },
    posted: [...new Set([...state.posted, ...findingThreads.keys()])],
  };
}

/** A review that only says why it failed. Earlier findings, checks and the overview are kept, and the gate is not clear. */
export function failedReview(view: MergeRequestView, reason: string, usage: Usage): Review {
  const earlier = view.record.state.last?.review;
  const revision = view.description.revision ?? earlier?.revision ?? { base: "", head: "" };
  return {
    revision,
    targetCommit: earlier?.targetCommit ?? revision.base,
    draft: view.description.draft,
    route: FAILED_ROUTE,
    since: null,
    narrowed: null,
    size: earlier?.size ?? { files: 0, added: 0, removed: 0, testFiles: 0 },
    criticalPaths: [],
    deleted: earlier?.deleted,
    summary: earlier?.summary ?? "",
    walkthrough: earlier?.walkthrough,
    // Line numbers may no longer hold at this head.
    attention: earlier?.attention?.map((spot) => ({ ...spot, line: null })),
    scopeCheck: earlier?.scopeCheck ?? null,
    mentoring: null,
    strengths: [],
    finished: view.record.state.last?.target === view.description.targetBranch ? earlier?.finished : undefined,
    projectSummary: null,
    reviewers: [],
    checks: earlier?.checks ?? [],
    coverage: { reviewed: [], shortened: [], skipped: [] },
    gaps: [`The review failed. ${reason} Comment \`/review\` to try again.`],
    findings: knownFindings(view),
    warnings: [],
    statistics: { filtered: 0, merged: 0, threshold: 0, ruleSources: [], milliseconds: 0, usage },
  };
}

/** The revision that the next push is compared with. Null makes the next review read the whole change. */
function baselineAfter(state: ReportState, review: Review, options: Options, target: string): ReportState["reviewed"] {
  const isPartial = review.narrowed !== null || options.checksOnly !== null;
  // A new plan must still be checked against the whole change.
  if (isPartial) return options.plan === state.plan ? state.reviewed : null;
  if (review.gaps.length === 0) return { ...review.revision, target };
  // An incomplete review of the whole change must be repeated whole.
  return review.since === null ? null : state.reviewed;
}
