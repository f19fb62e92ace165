import { type Change, diffLines, type FileChange } from "../domain/change.ts";
import { type Finding, mostSeriousFirst } from "../domain/finding.ts";
import { isCriticalPath, isTest, isWithin } from "../domain/paths.ts";
import { cleanText } from "../domain/redact.ts";
import type { CheckHit, Coverage, Review, ReviewerRun, RuleResult, Warning } from "../domain/result.ts";
import type { Rule } from "../domain/rule.ts";
import { sourceName } from "../rules/load.ts";
import { count } from "../text/strings.ts";
import { listed } from "./checks/check.ts";
import type { Options, ReviewRequest } from "./input/request.ts";
import { changedFileFinder } from "./locate/paths.ts";
import { MAX_NOTE, overviewOf } from "./overview.ts";
import { contextWarnings } from "./panel/briefing.ts";
import { isRealPlace, type PanelResult, type ReviewerReply } from "./panel/panel.ts";
import type { SelectedReviewer } from "./panel/reviewers.ts";
import { isWritten, type RuleWork, ruleResults } from "./panel/rule-checks.ts";
import { editFingerprint, type Plan } from "./plan/plan.ts";
import { summariseProject } from "./project-summary.ts";
import type { Triaged } from "./triage/triage.ts";

const MAX_STRENGTHS = 3;

export interface StageResults {
  plan: Plan;
  reviewers: SelectedReviewer[];
  ruleWork: RuleWork[];
  panel: PanelResult;
  triaged: Triaged;
  formFindings: Finding[];
  checks: CheckHit[];
  /** The files that did not fit into a scan. */
  left: string[];
  /** From the tools and the checks. */
  warnings: Warning[];
  startedAt: number;
}

/** Combines the results of the stages into one `Review`. */
export function assemble(request: ReviewRequest, stages: StageResults): Review {
  const { subject, options } = request;
  const { plan, reviewers, panel, triaged } = stages;
  const { change } = subject;
  const findings = [...triaged.findings, ...stages.formFindings].sort(mostSeriousFirst);
  const coverage = fileCoverage(plan, options, panel.read, stages.left);
  // An earlier MINOR finding is dropped once its code is gone, which settles its rule as a fix does.
  const dropped = (request.earlier?.findings ?? []).filter(({ id }) => !findings.some((one) => one.id === id));
  const tracked = [...findings, ...dropped];
  const rules = options.scan ? [] : ruleResults(stages.ruleWork, plan.rules.leftOut, panel.ruleAnswers, tracked);
  const gaps = [...plan.gaps, ...gapsOf(change, coverage, reviewers, panel.runs), ...uncheckedBlockingRules(rules)];
  // The next review must not skip files that were read in a narrowed review, or without the company's locks.
  const isFull = plan.narrowed === null && plan.gaps.length === 0;
  const finished = isFull ? gaps.length > 0 && fingerprintsOf(panel, plan) : request.earlier?.finished;
  const cuts = panel.replies.length > 0 ? contextWarnings(subject) : [];
  const fallbacks = new Set(panel.runs.flatMap(({ state, reason }) => (state === "reported" && reason) || []));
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
    ...overviewOf(panel.replies, plan, request),
    rules,
    ...(finished && { finished }),
    strengths: strengthsOf(panel.replies, plan),
    projectSummary: options.summary || options.scan ? summariseProject(findings) : null,
    reviewers: panel.runs.map((run) => ({ ...run, kept: keptBy(run.id) })),
    checks: stages.checks,
    coverage,
    gaps,
    findings,
    warnings: [
      ...plan.warnings,
      ...cuts,
      ...[...fallbacks].map((message) => ({ file: null, message })),
      ...stages.warnings,
      ...triaged.warnings,
    ],
    statistics: {
      filtered: triaged.filtered,
      merged: triaged.merged,
      threshold: plan.threshold,
      ruleSources: checkedSources(plan, rules, reviewers, panel.runs),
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

function uncheckedBlockingRules(rules: RuleResult[]): string[] {
  const ids = rules.filter(({ blocking, answer }) => blocking && answer === "not-checked").map(({ id }) => `\`${id}\``);
  return ids.length > 0 ? [`${count(ids.length, "blocking rule")} not checked: ${listed(ids)}. Review again.`] : [];
}

/** What an incomplete review did finish, so that the next one goes on from there. */
function fingerprintsOf({ finished }: PanelResult, plan: Plan): Review["finished"] {
  const prints = new Map(plan.files.map(({ file }) => [file.path, editFingerprint(file)]));
  // A reviewer that this push did not call for keeps what it had finished before.
  const done = [...new Map([...plan.finished, ...finished])].filter(([, paths]) => paths.size > 0);
  return Object.fromEntries(done.map(([id, paths]) => [id, [...paths].flatMap((path) => prints.get(path) ?? [])]));
}

/** The sources of the rules that have a result, and of the built-in rules whose reviewer reported. */
function checkedSources(
  plan: Plan,
  results: RuleResult[],
  reviewers: SelectedReviewer[],
  runs: ReviewerRun[],
): string[] {
  const reported = reviewers.filter(({ id }) => runs.some((run) => run.id === id && run.state === "reported"));
  const answered = new Set(results.filter(({ answer }) => answer !== "not-checked").map(({ id }) => id));
  const wasChecked = (rule: Rule): boolean =>
    answered.has(rule.id) ||
    reported.some(({ enforces, appliesChecklists }) =>
      rule.tier === "checklist" ? appliesChecklists : enforces === rule.tier && !isWritten(rule),
    );
  return [...new Set(plan.rules.rules.filter(wasChecked).map(sourceName))];
}
