import * as z from "zod";
import system from "../../../prompts/panel/answer.md";
import { type Finding, spotName } from "../../domain/finding.ts";
import { statusOf } from "../../domain/lifecycle.ts";
import type { Result } from "../../domain/result.ts";
import type { Rule } from "../../domain/rule.ts";
import type { Answer, Tool } from "../../ports/model.ts";
import type { CommentEvent } from "../../ports/platform.ts";
import { step } from "../../ports/store.ts";
import { line, prose } from "../../report/safe-text/text.ts";
import type { Jury } from "../../review/input/jury.ts";
import { DEFAULT_OPTIONS, type ReviewRequest } from "../../review/input/request.ts";
import { contextText, ruleLine } from "../../review/panel/briefing.ts";
import { type Plan, planReview } from "../../review/plan/plan.ts";
import { diffText } from "../../review/prompt/diff.ts";
import { paragraphs, untrusted } from "../../review/prompt/text.ts";
import { repositoryTools } from "../../review/tools/tools.ts";
import { claimText } from "../../review/triage/verifier.ts";
import { redact } from "../../secrets/redact.ts";
import { oneLine, truncate } from "../../text/strings.ts";
import { leaseJury, type MergeRequestContext } from "../context/context.ts";
import { knownFindings } from "../state/findings.ts";
import { currentResult } from "../state/last-review.ts";
import { commentKey, findingIdAt, isAnswered, reply, threadText } from "./replies.ts";

const MAX_DIFF = 120_000;
const MAX_RULES = 30_000;
const MAX_FINDINGS = 20_000;
const MAX_ANSWER = 6000;

const answerSchema = z.object({ answer: z.string() });

/** Answers `/review ask`. */
export async function answerQuestion(
  context: MergeRequestContext,
  comment: CommentEvent,
  question: string,
): Promise<void> {
  if (isAnswered(context.view, commentKey(comment))) return;
  if (!question) return reply(context, comment, "Put the question after the command: `/review ask QUESTION`.");
  const text = await step(context.services.checkpoints, "ask:answer", async () =>
    answerText(await ask(context, await leaseJury(context), comment, question)),
  );
  await reply(context, comment, text);
}

export function answerText(answer: Answer<{ answer: string }>): string {
  if (!answer.ok) return `There is no answer. ${line(answer.reason)}`;
  return prose(answer.reply.answer, MAX_ANSWER) || "The model gave an empty answer. Ask again in other words.";
}

export async function ask(
  context: MergeRequestContext,
  jury: Jury,
  comment: CommentEvent,
  question: string,
): Promise<Answer<{ answer: string }>> {
  const { request, plan, tools } = await readChange(context, jury);
  const { settings } = request.workspace.loaded;
  const id = findingIdAt(context.view, comment) ?? /\b[0-9a-f]{8}\b/.exec(question)?.[0];
  const finding = knownFindings(context.view).find((known) => known.id === id);
  const shown = plan.files.toSorted(
    (a, b) => Number(b.file.path === finding?.path) - Number(a.file.path === finding?.path),
  );
  return jury.model.ask({
    role: "answer",
    model: settings.model,
    effort: settings.effort,
    system,
    shared: [
      paragraphs(contextText(request.subject, plan, settings.language), rulesText(plan.rules.rules)),
      untrusted("diff", truncate(diffText(shown), MAX_DIFF)),
    ],
    task: paragraphs(
      reviewText(currentResult(context.view)),
      finding && claimText(finding),
      threadText(context.view, comment),
      untrusted("question", redact(question)),
    ),
    schema: answerSchema,
    tools,
    maxTurns: 5,
    maxTokens: 8000,
    deadlineMs: 300_000,
    purse: "verification",
  });
}

/** The whole change with its rules and tools, as a review would see it. */
export async function readChange(
  { pinned, view, services }: MergeRequestContext,
  jury: Jury,
): Promise<{ request: ReviewRequest; plan: Plan; tools: Tool[] }> {
  const { checkpoints, ruleFile, userRuleFile } = services;
  const { title, body, sourceBranch, targetBranch, draft } = view.description;
  const [change, background, workspace] = await Promise.all([pinned.change(), pinned.background(), pinned.workspace()]);
  const subject = { title, body, sourceBranch, targetBranch, draft, background, change };
  const options = { ...DEFAULT_OPTIONS, depth: "deep" as const, plan: view.record.state.plan };
  const request = { workspace, subject, options, jury, checkpoints, ruleFile, userRuleFile };
  return { request, plan: await planReview(request), tools: repositoryTools(workspace, change.files, { checkpoints }) };
}

/** The team's own rules come first, so that they are the last to be cut. */
function rulesText(rules: Rule[]): string {
  const rows = rules
    .toSorted((a, b) => Number(b.tier === "project") - Number(a.tier === "project"))
    .map((rule) => `${ruleLine(rule)} (${rule.source}${rule.blocking ? ", blocking" : ""})`);
  return untrusted("rules", truncate(rows.join("\n"), MAX_RULES));
}

function reviewText(result: Result | null): string {
  if (!result) return "";
  const rows = [
    `gate: ${result.gate} (${result.gateCauses.join(", ")})`,
    `summary: ${result.summary}`,
    ...result.gaps.map((gap) => `not complete: ${gap}`),
    ...result.checks.map(({ id, level, message }) => `check ${id} (${level}): ${message}`),
    ...result.findings.map(findingRow),
    ...(result.rules ?? []).map(({ id, result }) => `rule ${id}: ${result}`),
  ];
  return untrusted("review", truncate(redact(rows.map(oneLine).join("\n")), MAX_FINDINGS));
}

function findingRow(finding: Finding): string {
  const { id, severity, path, lines, title, problem, suggestion } = finding;
  const place = path === null ? "" : ` at ${spotName({ path, line: lines?.start ?? null })}`;
  return `finding ${id} (${severity}, ${statusOf(finding)})${place}: ${title}. ${truncate(problem, 400)} Fix: ${truncate(suggestion, 300)}`;
}
