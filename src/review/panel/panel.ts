import system from "../../../prompts/panel/system.md";
import type { Settings } from "../../config/settings.ts";
import type { ReviewerRun } from "../../domain/result.ts";
import type { Answer, Tool } from "../../ports/model.ts";
import type { ReviewRequest } from "../input/request.ts";
import { changedFileFinder, normalizePath } from "../locate/paths.ts";
import { isBlockingCompanyRule, isLockedReviewer } from "../plan/locks.ts";
import type { Plan } from "../plan/plan.ts";
import { note } from "../prompt/text.ts";
import type { Assignment } from "./assignments.ts";
import { noteOnRules } from "./briefing.ts";
import { type Reply, replySchema } from "./reply.ts";
import type { SelectedReviewer } from "./reviewers.ts";
import { mergeReplies, type RuleAnswers, unansweredRules } from "./rule-checks.ts";

const DEADLINE_MS = 600_000;
const SECOND_OPINION_DEADLINE_MS = 300_000;
const MAX_TURNS = 6;
const INVESTIGATOR_TURNS = 12;
/** Thinking counts toward `max_tokens`. */
export const MAX_TOKENS: Record<Settings["effort"], number> = {
  low: 16_000,
  medium: 16_000,
  high: 32_000,
  xhigh: 64_000,
  max: 64_000,
};
const CONTEXT_LINES = 3;
const UNSEEN_LINES = 200;

export interface ReviewerReply {
  reviewer: SelectedReviewer;
  reply: Reply;
}

export interface PanelResult {
  /** In the order of the assignments, whoever answered first. */
  replies: ReviewerReply[];
  runs: ReviewerRun[];
  /** The files on which some reviewer reported. */
  read: ReadonlySet<string>;
  /** By reviewer, the files that it has reported on, now or in the incomplete review before. */
  finished: Map<string, Set<string>>;
  ruleAnswers: RuleAnswers[];
}

export interface PanelInput {
  request: ReviewRequest;
  plan: Plan;
  reviewers: SelectedReviewer[];
  assignments: Assignment[];
  tools: Tool[];
}

/** Asks all reviewers at once. No question is built from another's answer. */
export async function runPanel(input: PanelInput): Promise<PanelResult> {
  const { request, plan, reviewers, assignments } = input;
  const answers = new Map<Assignment, Answer<Reply>>();
  const runs = (): ReviewerRun[] =>
    reviewers.map((reviewer) =>
      runOf(
        reviewer,
        assignments.filter((one) => one.reviewer === reviewer).map((one) => answers.get(one)),
      ),
    );
  if (assignments.length > 0) request.onProgress?.(plan.route, runs());
  await Promise.all(
    assignments.map(async (assignment) => {
      answers.set(assignment, await ask(assignment, input));
      request.onProgress?.(plan.route, runs());
    }),
  );
  const replies = assignments.flatMap((assignment) => {
    const answer = answers.get(assignment);
    return answer?.ok ? [{ reviewer: assignment.reviewer, reply: answer.reply }] : [];
  });
  const finished = new Map(reviewers.map(({ id }) => [id, new Set(plan.finished.get(id))]));
  const pathsOf = ({ reviewer, paths }: Assignment): string[] =>
    reviewer.readsWholeChange ? plan.focus.map(({ path }) => path) : paths;
  const [answered, failed] = [true, false].map((ok) => assignments.filter((one) => answers.get(one)?.ok === ok));
  for (const one of answered ?? []) for (const path of pathsOf(one)) finished.get(one.reviewer.id)?.add(path);
  const read = new Set(
    reviewers.flatMap(({ id, readsWholeChange }) => (readsWholeChange ? [] : [...(finished.get(id) ?? [])])),
  );
  // Several conversations share a file when the rules are split, and all of them must have answered.
  for (const one of failed ?? []) for (const path of one.paths) finished.get(one.reviewer.id)?.delete(path);
  const ruleAnswers = assignments.flatMap((one) => {
    const answer = answers.get(one);
    return one.rules ? [{ rules: one.rules, reply: answer?.ok ? answer.reply : null }] : [];
  });
  return { replies, runs: runs(), read, finished, ruleAnswers };
}

function ask(
  { reviewer, shared, task, rules }: Assignment,
  { request, plan, tools }: PanelInput,
): Promise<Answer<Reply>> {
  const { loaded } = request.workspace;
  const { settings, reviewerOptions, effortSet } = loaded;
  const isEnforced = isLockedReviewer(loaded, reviewer.id) || rules?.some(isBlockingCompanyRule);
  const own = reviewerOptions[reviewer.id];
  const effort = own?.effort ?? (effortSet ? settings.effort : (reviewer.effort ?? settings.effort));
  const model = own?.model ?? (reviewer.readsWholeChange ? settings.strong_model : settings.model);
  const external = reviewer.external ? request.jury.secondOpinion : null;
  const citesCode = ({ findings, strengths }: Reply): boolean =>
    findings.length > 0 || strengths.some(({ path, line }) => isRealPlace(plan, path, line));
  return (external?.model ?? request.jury.model).ask({
    role: reviewer.id,
    model: external?.name ?? model,
    fallbackModel: external ? undefined : fallbackFor(model, isEnforced ? loaded.company : settings),
    effort,
    system,
    shared,
    task,
    schema: replySchema,
    tools,
    maxTurns: reviewer.investigates ? INVESTIGATOR_TURNS : MAX_TURNS,
    maxTokens: MAX_TOKENS[effort],
    deadlineMs: external ? SECOND_OPINION_DEADLINE_MS : DEADLINE_MS,
    purse: "review",
    askAgain: (reply) =>
      noteOnRules("rules-unanswered", unansweredRules(rules ?? [], reply)) ||
      (citesCode(reply) ? null : note("read-again")),
    ...(rules && { merge: mergeReplies }),
  });
}

/** The model that gets one try when `model` refuses to answer. */
export function fallbackFor(model: string, settings: Settings): string | undefined {
  return [settings.strong_model, settings.model].find((other) => other !== model);
}

/** Whether the file exists and could have this line. If the diff does not show the file's end, a margin is allowed. */
export function isRealPlace(plan: Plan, path: string, line: number): boolean {
  const file = changedFileFinder(plan.files.map((shown) => shown.file))(path);
  if (line < 1 || !(file || plan.existing.has(normalizePath(path)))) return false;
  const tail = file?.hunks.at(-1)?.lines.slice(-CONTEXT_LINES) ?? [];
  const lastShown = Math.max(0, ...tail.flatMap(({ newLine, oldLine }) => [newLine, oldLine]));
  return line <= lastShown + (tail.every(({ kind }) => kind === "context") ? UNSEEN_LINES : 0);
}

function runOf({ id, skipReason }: SelectedReviewer, answers: (Answer<Reply> | undefined)[]): ReviewerRun {
  const reported = answers.reduce((sum, answer) => sum + (answer?.ok ? answer.reply.findings.length : 0), 0);
  const run = { id, reported, kept: 0 };
  if (skipReason !== null) return { ...run, state: "skipped", reason: skipReason };
  if (answers.includes(undefined)) return { ...run, state: "running", reason: null };
  const failures = answers.flatMap((answer) => (answer && !answer.ok ? [answer] : []));
  const [first] = failures;
  const fallback = answers.flatMap((answer) => (answer?.ok && answer.fallback) || [])[0] ?? null;
  if (!first) return { ...run, state: "reported", reason: fallback };
  const share = failures.length < answers.length ? ` (${failures.length} of its ${answers.length} shares)` : "";
  return { ...run, state: first.failure, reason: first.reason + share };
}
