import { z } from "zod";
import system from "../../prompts/eval/plain.md";
import type { Usage } from "../../src/domain/result.ts";
import { type Comment, plainText } from "../../src/node/backtest/judge.ts";
import type { Question } from "../../src/ports/model.ts";
import type { ReviewRequest } from "../../src/review/input/request.ts";
import { sharedBlocks } from "../../src/review/panel/briefing.ts";
import { planReview } from "../../src/review/plan/plan.ts";
import { repositoryTools } from "../../src/review/tools/tools.ts";

const MAX_TURNS = 20;

const commentsSchema = z.object({
  comments: z.array(
    z.object({
      path: z.string(),
      title: z.string(),
      body: z.string(),
      line: z.int(),
      severity: z.enum(["serious", "minor"]),
    }),
  ),
});

export interface PlainPass {
  comments: (Comment & { minor: boolean })[];
  usage: Usage;
}

/** The baseline: one conversation, with no mandate, rules, filter or verifier. Returns the reason if it fails. */
export async function plainPass(request: ReviewRequest): Promise<PlainPass | string> {
  const answer = await request.jury.model.ask({
    ...(await readingTheChange(request)),
    role: "plain",
    model: request.workspace.loaded.settings.model,
    system,
    task: "Review this change.",
    schema: commentsSchema,
  });
  if (!answer.ok) return `The plain pass gave no answer. ${answer.reason}`;
  const comments = answer.reply.comments.map(({ path, line, title, body, severity }) => ({
    path,
    line,
    text: plainText(title, body),
    minor: severity === "minor",
  }));
  return { comments, usage: request.jury.usage() };
}

/** The description, diff and tools that the panel gets. */
export async function readingTheChange(
  request: ReviewRequest,
): Promise<Omit<Question<unknown>, "role" | "model" | "system" | "task" | "schema">> {
  const plan = await planReview(request);
  return {
    shared: sharedBlocks(request, { ...plan, rules: { ...plan.rules, rules: [] } }, plan.files, ""),
    tools: repositoryTools(request.workspace, request.subject.change.files),
    effort: "high",
    maxTurns: MAX_TURNS,
    maxTokens: 32_000,
    deadlineMs: 900_000,
    purse: "review",
  };
}
