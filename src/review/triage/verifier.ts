import pLimit from "p-limit";
import * as z from "zod";
import system from "../../../prompts/panel/verifier.md";
import type { FileChange } from "../../change/change.ts";
import type { Answer, Tool } from "../../model/model.ts";
import type { Finding } from "../finding.ts";
import { contextText, ruleLine } from "../panel/briefing.ts";
import { diffText, shownLines } from "../panel/diff-text.ts";
import { cut, paragraphs, untrusted } from "../panel/prompt-text.ts";
import { oneOf } from "../panel/reply.ts";
import { charactersOf, total } from "../panel/split.ts";
import type { Plan } from "../plan/plan.ts";
import type { ReviewRequest } from "../request.ts";

/** Up to this size every verifier shares the whole diff; past it, each gets the lines around its finding. */
const SHARED_DIFF = { lines: 2000, characters: 160_000 };
const EXCERPT_LINES = 80;
const MAX_EXCERPT_LINES = 1000;
const MAX_EXCERPT = 30_000;
const AT_ONCE = 24;

const rulingSchema = z.object({
  reason: z.string().catch(""),
  verdict: oneOf(["CONFIRMED", "MITIGATED", "FALSE_POSITIVE", "UNCERTAIN", "FIXED"]),
});

export type Ruling = z.output<typeof rulingSchema>;

/** Puts one finding to a fresh context that has the claim, the code and the tools. */
export type Verifier = (finding: Finding, instructions: string) => Promise<Answer<Ruling>>;

export function createVerifier(request: ReviewRequest, plan: Plan, tools: Tool[]): Verifier {
  const { settings } = request.workspace.loaded;
  const sharesDiff =
    total(plan.files, shownLines) <= SHARED_DIFF.lines && total(plan.files, charactersOf) <= SHARED_DIFF.characters;
  const limit = pLimit(AT_ONCE);
  let shared: string[] | undefined;
  return (finding, instructions) => {
    shared ??= [
      contextText(request.subject, plan, settings.language),
      sharesDiff ? untrusted("diff", diffText(plan.files)) : "",
    ];
    const shown = plan.files.find(({ file }) => file.path === finding.path);
    const excerpt = shown && (!sharesDiff || shown.shortened) && excerptOf(shown.file, finding);
    const question = {
      role: "verifier",
      model: settings.model,
      effort: settings.effort,
      system,
      shared,
      task: paragraphs(instructions, claimText(finding), excerpt),
      schema: rulingSchema,
      tools,
      maxTurns: 5,
      maxTokens: 8000,
      deadlineMs: 300_000,
      purse: "verification" as const,
    };
    return limit(() => request.jury.model.ask(question));
  };
}

/** Neither who made the claim nor how sure they were is told, so that the verifier cannot defer to them. */
export function claimText(finding: Finding): string {
  const { severity, categories, path, lines, code, title, problem, impact, alsoAt, rule } = finding;
  const place = [path, lines && `${lines.start}-${lines.end} (${lines.side})`].filter(Boolean).join(":");
  const fields = {
    title,
    severity,
    category: categories[0],
    place,
    code: cut(code.join("\n"), MAX_EXCERPT),
    problem,
    impact,
    also_at: alsoAt.map((spot) => [spot.path, spot.line].filter(Boolean).join(":")).join(", "),
    rule: rule ? ruleLine(rule) : "",
  };
  const rows = Object.entries(fields).flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []));
  return untrusted("claim", rows.join("\n"));
}

function excerptOf(file: FileChange, { lines }: Finding): string {
  const centre = lines?.start ?? 1;
  const isNear = (line: number): boolean => !lines || Math.abs(line - centre) <= EXCERPT_LINES;
  const hunks = file.hunks
    .map((hunk) => ({
      lines: hunk.lines
        .filter((line) => isNear(lines?.side === "old" ? line.oldLine : line.newLine))
        .slice(0, MAX_EXCERPT_LINES),
    }))
    .filter((hunk) => hunk.lines.length > 0);
  return untrusted("diff", cut(diffText([{ file: { ...file, hunks }, shortened: false }]), MAX_EXCERPT));
}
