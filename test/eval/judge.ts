import { z } from "zod";
import type { Finding } from "../../src/domain/finding.ts";
import type { ReviewRequest } from "../../src/review/input/request.ts";
import { paragraphs, untrusted } from "../../src/review/prompt/text.ts";
import type { Label } from "./cases.ts";
import system from "./judge.md";

/** Two people who comment on one fault seldom choose the very same lines. */
export const NEAR_LINES = 5;

const judgementSchema = z.object({
  matches: z.array(z.object({ reason: z.string(), finding: z.int(), reference: z.int() })),
});

/** For each finding, the indexes of the labels near it that the judge takes for the same issue; or why it failed. */
export async function matchFindings(
  findings: Finding[],
  labels: Label[],
  request: ReviewRequest,
): Promise<number[][] | string> {
  const near = findings.map((finding) => labels.flatMap((label, index) => (isNear(finding, label) ? [index] : [])));
  if (near.flat().length === 0) return near;
  const answer = await request.jury.model.ask({
    role: "judge",
    model: request.workspace.loaded.settings.strong_model,
    effort: "medium",
    system,
    shared: [],
    task: pairsText(findings, labels, near),
    schema: judgementSchema,
    tools: [],
    maxTurns: 1,
    maxTokens: 8000,
    deadlineMs: 300_000,
    purse: "verification",
  });
  if (!answer.ok) return answer.reason;
  const { matches } = answer.reply;
  return near.map((candidates, finding) =>
    candidates.filter((label) => matches.some((match) => match.finding === finding && match.reference === label)),
  );
}

export function isNear({ path, lines, alsoAt }: Finding, label: Label): boolean {
  const others = alsoAt.map(({ path, line }) => ({ path, start: line, end: line }));
  // A place without a line stands for its whole file.
  return [{ path, start: lines?.start, end: lines?.end }, ...others].some(
    ({ path, start, end }) =>
      path === label.path &&
      (start ?? 0) <= label.end_line + NEAR_LINES &&
      (end ?? Infinity) >= label.start_line - NEAR_LINES,
  );
}

function pairsText(findings: Finding[], labels: Label[], near: number[][]): string {
  const references = labels.flatMap(({ path, start_line: line, text }, reference) =>
    near.flat().includes(reference) ? [JSON.stringify({ reference, path, line, text })] : [],
  );
  const rows = findings.flatMap(({ path, lines, title, problem, suggestion }, finding) => {
    const row = { finding, candidates: near[finding], path, line: lines?.start, title, problem, suggestion };
    return row.candidates?.length ? [JSON.stringify(row)] : [];
  });
  return paragraphs(untrusted("references", references.join("\n")), untrusted("findings", rows.join("\n")));
}
