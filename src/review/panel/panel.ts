import system from "../../../prompts/panel/system.md";
import type { ReviewerRun } from "../../domain/result.ts";
import type { Answer, Tool } from "../../ports/model.ts";
import type { ReviewRequest } from "../input/request.ts";
import { changedFileFinder, normalizePath } from "../locate/paths.ts";
import type { Plan } from "../plan/plan.ts";
import { note } from "../prompt/text.ts";
import type { Assignment } from "./assignments.ts";
import { type Reply, replySchema } from "./reply.ts";
import type { SelectedReviewer } from "./reviewers.ts";

const DEADLINE_MS = 600_000;
const SECOND_OPINION_DEADLINE_MS = 300_000;
const MAX_TURNS = 6;
const MAX_TOKENS = 16_000;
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
  const read = new Set(assignments.flatMap((assignment) => (answers.get(assignment)?.ok ? assignment.paths : [])));
  return { replies, runs: runs(), read };
}

function ask({ reviewer, shared, task }: Assignment, { request, plan, tools }: PanelInput): Promise<Answer<Reply>> {
  const { settings } = request.workspace.loaded;
  const external = reviewer.external ? request.jury.secondOpinion : null;
  const citesCode = ({ findings, strengths }: Reply): boolean =>
    findings.length > 0 || strengths.some(({ path, line }) => isRealPlace(plan, path, line));
  return (external?.model ?? request.jury.model).ask({
    role: reviewer.id,
    model: external?.name ?? (reviewer.readsWholeChange ? settings.strong_model : settings.model),
    effort: settings.effort,
    system,
    shared,
    task,
    schema: replySchema,
    tools,
    maxTurns: MAX_TURNS,
    maxTokens: MAX_TOKENS,
    deadlineMs: external ? SECOND_OPINION_DEADLINE_MS : DEADLINE_MS,
    purse: "review",
    askAgain: (reply) => (citesCode(reply) ? null : note("read-again")),
  });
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
  if (!first) return { ...run, state: "reported", reason: null };
  const share = failures.length < answers.length ? ` (${failures.length} of its ${answers.length} shares)` : "";
  return { ...run, state: first.failure, reason: first.reason + share };
}
