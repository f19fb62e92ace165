import { z } from "zod";
import system from "../../prompts/eval/grader.md";
import type { Comment } from "../../src/node/backtest/judge.ts";
import type { ReviewRequest } from "../../src/review/input/request.ts";
import { untrusted } from "../../src/review/prompt/text.ts";
import { mix } from "./judge.ts";
import { readingTheChange } from "./plain.ts";

const gradeSchema = z.object({
  comment: z.int(),
  reason: z.string(),
  same_as: z.int().nullable().catch(null),
  verdict: z.enum(["WORTH_FIXING", "NOT_WORTH_IT", "WRONG"]),
});

export interface Grade extends Pick<z.output<typeof gradeSchema>, "reason" | "verdict"> {
  /** The same number for the comments on one change that raise the same issue. */
  issue: number;
}

/** A grade for each comment, from a model that cannot tell who wrote it. Returns the reason if that fails. */
export async function gradeComments(comments: Comment[], request: ReviewRequest): Promise<Grade[] | string> {
  if (comments.length === 0) return [];
  const mixed = mix(comments, (comment) => comment);
  const rows = mixed.map(({ path, line, text }, comment) => JSON.stringify({ comment, path, line, text }));
  const ungraded = (grades: { comment: number }[]): string =>
    [...mixed.keys()].filter((index) => !grades.some(({ comment }) => comment === index)).join(", ");
  const answer = await request.jury.model.ask({
    ...(await readingTheChange(request)),
    role: "grader",
    model: request.workspace.loaded.settings.strong_model,
    system,
    task: untrusted("comments", rows.join("\n")),
    schema: z.object({ grades: z.array(gradeSchema) }),
    askAgain: ({ grades }) => (ungraded(grades) ? `Answer again, and also grade: ${ungraded(grades)}.` : null),
  });
  if (!answer.ok) return `The grader gave no answer. ${answer.reason}`;
  const { grades } = answer.reply;
  if (ungraded(grades)) return `The grader left out comments: ${ungraded(grades)}.`;
  let issues = [...mixed.keys()];
  for (const { comment, same_as } of grades) {
    const [from, to] = [issues[comment], issues[same_as ?? comment]];
    issues = issues.map((issue) => (issue === from ? (to ?? issue) : issue));
  }
  return comments.flatMap((one) => {
    const index = mixed.indexOf(one);
    const grade = grades.find(({ comment }) => comment === index);
    return grade ? [{ reason: grade.reason, verdict: grade.verdict, issue: issues[index] ?? index }] : [];
  });
}
