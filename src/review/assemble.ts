import { type Change, diffLines, type FileChange } from "../domain/change.ts";
import { type Finding, mostSeriousFirst } from "../domain/finding.ts";
import { isCriticalPath, isTest, isWithin } from "../domain/paths.ts";
import { cleanText } from "../domain/redact.ts";
import type { CheckHit, Coverage, Review, ReviewerRun, ScopeCheck } from "../domain/result.ts";
import { count } from "../text/strings.ts";
import type { Options, ReviewRequest } from "./input/request.ts";
import { changedFileFinder } from "./locate/paths.ts";
import { isRealPlace, type PanelResult, type ReviewerReply } from "./panel/panel.ts";
import type { SelectedReviewer } from "./panel/reviewers.ts";
import type { Plan } from "./plan/plan.ts";
import { summariseProject } from "./project-summary.ts";
import type { Triaged } from "./triage/triage.ts";

const MAX_STRENGTHS = 3;
const MAX_NOTE = 600;
/** Whose summary is used, best first. */
const SUMMARY_SOURCES = ["overview", "scan-cross", "scan-1", "quick"];

export interface StageResults {
  plan: Plan;
  reviewers: SelectedReviewer[];
  panel: PanelResult;
  triaged: Triaged;
  formFindings: Finding[];
  checks: CheckHit[];
  /** The files that did not fit into a scan. */
  left: string[];
  startedAt: number;
}

/** Combines the results of the stages into one `Review`. */
export function assemble(request: ReviewRequest, stages: StageResults): Review {
  const { subject, options } = request;
  const { plan, reviewers, panel, triaged } = stages;
  const { change } = subject;
  const findings = [...triaged.findings, ...stages.formFindings].sort(mostSeriousFirst);
  const coverage = fileCoverage(plan, options, panel.read, stages.left);
  const keptBy = (id: string): number => triaged.keptSources.filter((source) => source === id).length;
  return {
    revision: change.revision,
    targetCommit: subject.background.targetCommit,
    draft: subject.draft,
    route: plan.route,
    since: plan.since,
    narrowed: plan.narrowed,
    size: sizeOf(change.files),
    criticalPaths: options.scan ? [] : change.files.map(({ path }) => path).filter(isCriticalPath),
    ...overviewOf(panel.replies, request),
    strengths: strengthsOf(panel.replies, plan),
    projectSummary: options.summary || options.scan ? summariseProject(findings) : null,
    reviewers: panel.runs.map((run) => ({ ...run, kept: keptBy(run.id) })),
    checks: stages.checks,
    coverage,
    gaps: gapsOf(change, coverage, reviewers, panel.runs),
    findings,
    warnings: [...plan.warnings, ...triaged.warnings],
    statistics: {
      filtered: triaged.filtered,
      merged: triaged.merged,
      threshold: plan.threshold,
      ruleSources: plan.rules.sources,
      milliseconds: Date.now() - stages.startedAt,
      usage: request.jury.usage(),
    },
  };
}

function sizeOf(files: FileChange[]): Review["size"] {
  const size = {
    files: files.length,
    added: 0,
    removed: 0,
    testFiles: files.filter(({ path }) => isTest(path)).length,
  };
  for (const file of files) for (const { kind } of diffLines(file)) if (kind !== "context") size[kind]++;
  return size;
}

function overviewOf(
  replies: ReviewerReply[],
  { earlier }: ReviewRequest,
): Pick<Review, "summary" | "scopeCheck" | "mentoring"> {
  const repliesOf = (id: string) => replies.filter(({ reviewer }) => reviewer.id === id).map(({ reply }) => reply);
  const overviews = repliesOf("overview");
  const summary = SUMMARY_SOURCES.flatMap(repliesOf).find((reply) => reply.summary?.trim())?.summary ?? null;
  const checks = overviews.flatMap((reply) => reply.scope_check ?? []);
  // A reviewer that saw one part cannot know what the whole lacks, so REQUIREMENTS MISSING is chosen last.
  const scope =
    checks.find(({ outcome }) => outcome === "DRIFT DETECTED") ??
    checks.find(({ outcome }) => outcome === "CLEAN") ??
    checks[0];
  const kept = overviews.length > 0 ? null : earlier?.overview;
  return {
    summary: kept?.summary || cleanText(summary, MAX_NOTE),
    scopeCheck: scope ? tidyScope(scope) : (kept?.scopeCheck ?? null),
    mentoring: cleanText(overviews[0]?.mentoring ?? null, MAX_NOTE * 2) || null,
  };
}

function tidyScope(scope: ScopeCheck): ScopeCheck {
  const tidy = (text: string): string => cleanText(text, MAX_NOTE);
  const deviations = scope.deviations.slice(0, 10).map(tidy);
  return { ...scope, intent: tidy(scope.intent), delivered: tidy(scope.delivered), deviations };
}

function strengthsOf(replies: ReviewerReply[], plan: Plan): Review["strengths"] {
  const find = changedFileFinder(plan.files.map(({ file }) => file));
  const places = new Map<string, Review["strengths"][number]>();
  for (const { text, path, line } of replies.flatMap(({ reply }) => reply.strengths.slice(0, MAX_STRENGTHS))) {
    const file = text.trim() && isRealPlace(plan, path, line) ? find(path) : undefined;
    const key = `${file?.path}:${line}`;
    if (file && !places.has(key)) places.set(key, { path: file.path, line, text: cleanText(text, MAX_NOTE) });
    if (places.size === MAX_STRENGTHS) break;
  }
  return [...places.values()];
}

/** Every changed file, as reviewed or as skipped with its reason. `left` did not fit into a scan. */
function fileCoverage(plan: Plan, options: Options, read: ReadonlySet<string>, left: string[]): Coverage {
  const overflow = new Set(left);
  const wasUnread = new Set(plan.focus.map(({ path }) => path).filter((path) => !read.has(path)));
  const skipOf = (path: string): { reason: string; gap: boolean } | null => {
    if (options.checksOnly) return { reason: "checks only", gap: false };
    if (!isWithin(options.paths, path)) return { reason: "outside the paths asked for", gap: false };
    if (overflow.has(path)) return { reason: "past the size of one scan", gap: true };
    return wasUnread.has(path) ? { reason: "no reviewer reported", gap: true } : null;
  };
  const coverage: Coverage = { reviewed: [], shortened: [], skipped: [...plan.selection.skipped] };
  for (const { file, shortened } of plan.files) {
    const skip = skipOf(file.path);
    if (skip) coverage.skipped.push({ path: file.path, ...skip });
    else coverage.reviewed.push(file.path);
    if (!skip && shortened) coverage.shortened.push(file.path);
  }
  return coverage;
}

/** Why the review is not complete. Reviewers that failed for one reason are named together. */
function gapsOf(change: Change, coverage: Coverage, reviewers: SelectedReviewer[], runs: ReviewerRun[]): string[] {
  const optional = new Set(reviewers.filter(({ external }) => external).map(({ id }) => id));
  const unreported = runs.filter(({ id, state }) => state !== "reported" && state !== "skipped" && !optional.has(id));
  const unread = coverage.skipped.filter(({ gap }) => gap);
  const byReason = <Item extends { reason: string | null }>(items: Item[]): Item[][] =>
    [...new Set(items.map(({ reason }) => reason))].map((one) => items.filter(({ reason }) => reason === one));
  return [
    ...byReason(unreported).map(
      (group) => `${group.map(({ id }) => `\`${id}\``).join(", ")} did not report. ${group[0]?.reason}`,
    ),
    ...byReason(unread).map((group) => `${count(group.length, "file")} not reviewed: ${group[0]?.reason}.`),
    ...(change.partial ? ["There are more files than could be read at once. Split the change, or name paths."] : []),
  ];
}
