import * as z from "zod";
import system from "../../../prompts/eval/judge.md";
import type { Finding } from "../../domain/finding.ts";
import type { Answer, Model } from "../../ports/model.ts";
import { paragraphs, untrusted } from "../../review/prompt/text.ts";

/** A review comment, in a form that does not tell who wrote it. */
export interface Comment {
  path: string | null;
  line: number | null;
  text: string;
}

export interface Comparison {
  comments: Comment[];
  references: Comment[];
  /** For each comment, the indexes of the references that it may match. By default all. */
  candidates?: number[][];
}

const judgementSchema = z.object({
  matches: z.array(z.object({ reason: z.string(), comment: z.int(), reference: z.int() })),
});

export function asComment({ path, lines, title, problem, impact, suggestion }: Finding): Comment {
  return { path, line: lines?.start ?? null, text: plainText(title, problem, impact, suggestion) };
}

/** One paragraph of sentences without Markdown, since a reviewer's habits of form would give it away. */
export function plainText(...parts: string[]): string {
  const sentences = parts.map((part) => part.replace(/`+/g, "").replace(/\s+/g, " ").trim()).filter(Boolean);
  return sentences.map((sentence) => (/[.?!]$/.test(sentence) ? sentence : `${sentence}.`)).join(" ");
}

/** For each comment, the indexes of the references that a model takes for the same issue. */
export async function matchComments(comparison: Comparison, judge: Model, model: string): Promise<Answer<number[][]>> {
  const { comments, references, candidates = comments.map(() => [...references.keys()]) } = comparison;
  if (candidates.flat().length === 0) return { ok: true, reply: candidates };
  const referenceRows = references.flatMap((one, reference) =>
    candidates.flat().includes(reference) ? [JSON.stringify({ reference, ...one })] : [],
  );
  const commentRows = comments.flatMap((one, comment) =>
    candidates[comment]?.length ? [JSON.stringify({ comment, candidates: candidates[comment], ...one })] : [],
  );
  const answer = await judge.ask({
    role: "judge",
    model,
    effort: "medium",
    system,
    shared: [],
    task: paragraphs(untrusted("references", referenceRows.join("\n")), untrusted("comments", commentRows.join("\n"))),
    schema: judgementSchema,
    tools: [],
    maxTurns: 1,
    maxTokens: 8000,
    deadlineMs: 300_000,
    purse: "verification",
  });
  if (!answer.ok) return answer;
  const isMatch = (comment: number, reference: number): boolean =>
    answer.reply.matches.some((match) => match.comment === comment && match.reference === reference);
  return { ok: true, reply: candidates.map((some, comment) => some.filter((one) => isMatch(comment, one))) };
}
