import { diffLines, type FileChange } from "../change/change.ts";
import { isCriticalPath, isTest } from "../change/kinds.ts";
import { coverageOf, gapsOf } from "./coverage.ts";
import { type Finding, mostSeriousFirst } from "./finding.ts";
import { type Hearing, isRealPlace, type Testimony } from "./panel/panel.ts";
import type { Seat } from "./panel/seating.ts";
import type { Plan } from "./plan/plan.ts";
import { summariseProject } from "./project-summary.ts";
import type { ReviewRequest } from "./request.ts";
import type { CheckHit, Review, ScopeCheck } from "./result.ts";
import { tidyText } from "./triage/ground.ts";
import { fileFinder } from "./triage/paths.ts";
import type { Triaged } from "./triage/triage.ts";

const MAX_STRENGTHS = 3;
const MAX_NOTE = 600;
/** Whose summary is used, best first. */
const SUMMARISERS = ["overview", "scan-cross", "scan-1", "quick"];

export interface Outcomes {
  plan: Plan;
  seats: Seat[];
  hearing: Hearing;
  triaged: Triaged;
  formFindings: Finding[];
  checks: CheckHit[];
  /** The files that did not fit into a scan. */
  left: string[];
  startedAt: number;
}

/** Puts the stages' outcomes together, and adds no opinion of its own. */
export function assemble(request: ReviewRequest, outcomes: Outcomes): Review {
  const { subject, options } = request;
  const { plan, seats, hearing, triaged } = outcomes;
  const { change } = subject;
  const findings = [...triaged.findings, ...outcomes.formFindings].sort(mostSeriousFirst);
  const coverage = coverageOf(plan, options, hearing.read, outcomes.left);
  const keptBy = (id: string): number => triaged.credits.filter((source) => source === id).length;
  return {
    revision: change.revision,
    targetCommit: subject.background.targetCommit,
    draft: subject.draft,
    route: plan.route,
    since: plan.since,
    narrowed: plan.narrowed,
    size: sizeOf(change.files),
    criticalPaths: options.scan ? [] : change.files.map(({ path }) => path).filter(isCriticalPath),
    ...overviewOf(hearing.testimonies, request),
    strengths: strengthsOf(hearing.testimonies, plan),
    projectSummary: options.summary || options.scan ? summariseProject(findings) : null,
    reviewers: hearing.runs.map((run) => ({ ...run, kept: keptBy(run.id) })),
    checks: outcomes.checks,
    coverage,
    gaps: gapsOf(change, coverage, seats, hearing.runs),
    findings,
    warnings: [...plan.warnings, ...triaged.warnings],
    statistics: {
      filtered: triaged.filtered,
      merged: triaged.merged,
      threshold: plan.threshold,
      ruleSources: plan.rules.sources,
      milliseconds: Date.now() - outcomes.startedAt,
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
  testimonies: Testimony[],
  { earlier }: ReviewRequest,
): Pick<Review, "summary" | "scopeCheck" | "mentoring"> {
  const repliesOf = (id: string) => testimonies.filter(({ seat }) => seat.id === id).map(({ reply }) => reply);
  const overviews = repliesOf("overview");
  const summary = SUMMARISERS.flatMap(repliesOf).find((reply) => reply.summary?.trim())?.summary ?? null;
  const checks = overviews.flatMap((reply) => reply.scope_check ?? []);
  // A reader of one part cannot know that something is missing from the whole.
  const scope =
    checks.find(({ outcome }) => outcome === "DRIFT DETECTED") ??
    checks.find(({ outcome }) => outcome === "CLEAN") ??
    checks[0];
  const kept = overviews.length > 0 ? null : earlier?.overview;
  return {
    summary: kept?.summary || tidyText(summary, MAX_NOTE),
    scopeCheck: scope ? tidyScope(scope) : (kept?.scopeCheck ?? null),
    mentoring: tidyText(overviews[0]?.mentoring ?? null, MAX_NOTE * 2) || null,
  };
}

function tidyScope(scope: ScopeCheck): ScopeCheck {
  const tidy = (text: string): string => tidyText(text, MAX_NOTE);
  const deviations = scope.deviations.slice(0, 10).map(tidy);
  return { ...scope, intent: tidy(scope.intent), delivered: tidy(scope.delivered), deviations };
}

function strengthsOf(testimonies: Testimony[], plan: Plan): Review["strengths"] {
  const find = fileFinder(plan.files.map(({ file }) => file));
  const places = new Map<string, Review["strengths"][number]>();
  for (const { text, path, line } of testimonies.flatMap(({ reply }) => reply.strengths.slice(0, MAX_STRENGTHS))) {
    const file = text.trim() && isRealPlace(plan, path, line) ? find(path) : undefined;
    const key = `${file?.path}:${line}`;
    if (file && !places.has(key)) places.set(key, { path: file.path, line, text: tidyText(text, MAX_NOTE) });
    if (places.size === MAX_STRENGTHS) break;
  }
  return [...places.values()];
}
