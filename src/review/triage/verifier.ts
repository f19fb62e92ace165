import pLimit from "p-limit";
import * as z from "zod";
import system from "../../../prompts/panel/verifier.md";
import verifyInstructions from "../../../prompts/panel/verify.md";
import type { Finding, Verification } from "../../domain/finding.ts";
import { transition } from "../../domain/lifecycle.ts";
import { cleanText } from "../../domain/redact.ts";
import type { Dismissal } from "../../ports/history.ts";
import type { Answer, Tool } from "../../ports/model.ts";
import { redact } from "../../secrets/redact.ts";
import { oneLine, truncate } from "../../text/strings.ts";
import type { ReviewRequest } from "../input/request.ts";
import { contextText, ruleLine } from "../panel/briefing.ts";
import { fallbackFor, MAX_TOKENS } from "../panel/panel.ts";
import { oneOf } from "../panel/reply.ts";
import { charactersOf, total } from "../panel/split.ts";
import { isProtected } from "../plan/locks.ts";
import type { Plan } from "../plan/plan.ts";
import { diffText, type ShownFile, shownLines } from "../prompt/diff.ts";
import { note, paragraphs, untrusted } from "../prompt/text.ts";
import { isDisproof } from "./position.ts";

/** Up to this size every verifier shares the whole diff. Each also gets the function or the lines around its finding. */
const SHARED_DIFF = { lines: 2000, characters: 160_000 };
const EXCERPT_LINES = 80;
const MAX_EXCERPT_LINES = 1000;
const MAX_EXCERPT = 30_000;
const AT_ONCE = 24;
const MAX_DISMISSALS_SHOWN = 20;
const UNPROVEN = "The verifier could not quote code that disproves the finding.";

const verifierReplySchema = z.object({
  reason: z.string().catch(""),
  disproof: z.object({ path: z.string(), quote: z.string() }).nullable().catch(null),
  verdict: oneOf(["CONFIRMED", "MITIGATED", "FALSE_POSITIVE", "UNCERTAIN", "FIXED"]),
});

const OUTCOMES: Record<VerifierReply["verdict"], Verification["outcome"]> = {
  CONFIRMED: "confirmed",
  MITIGATED: "mitigated",
  FALSE_POSITIVE: "refuted",
  UNCERTAIN: "disputed",
  // For a new finding, FIXED means that the fault is not in this code.
  FIXED: "refuted",
};

/** `disproof` is null unless `isDisproof` accepts its quote. */
export type VerifierReply = z.output<typeof verifierReplySchema>;

/** Asks about one finding in a new conversation that has the claim, the code and the tools. */
export type Verifier = (finding: Finding, instructions: string) => Promise<Answer<VerifierReply>>;

export function createVerifier(request: ReviewRequest, plan: Plan, tools: Tool[]): Verifier {
  const { loaded } = request.workspace;
  const sharesDiff =
    total(plan.files, shownLines) <= SHARED_DIFF.lines && total(plan.files, charactersOf) <= SHARED_DIFF.characters;
  const limit = pLimit(AT_ONCE);
  let shared: string[] | undefined;
  return async (finding, instructions) => {
    shared ??= [
      contextText(request.subject, plan, loaded.settings.language),
      sharesDiff ? untrusted("diff", diffText(plan.files.map(({ file, shortened }) => ({ file, shortened })))) : "",
    ];
    const shown = plan.files.find(({ file }) => file.path === finding.path);
    const excerpt = shown && (!sharesDiff || shown.shortened || shown.enclosing) && excerptOf(shown, finding);
    // A repository must not choose a weaker judge for what the company has locked.
    const settings = isProtected(finding, loaded) ? loaded.company : loaded.settings;
    const question = {
      role: "verifier",
      model: settings.model,
      fallbackModel: fallbackFor(settings.model, settings),
      effort: settings.effort,
      system,
      shared,
      task: paragraphs(instructions, claimText(finding), excerpt),
      schema: verifierReplySchema,
      tools,
      maxTurns: 5,
      maxTokens: MAX_TOKENS[settings.effort] > MAX_TOKENS.medium ? MAX_TOKENS[settings.effort] : 8000,
      deadlineMs: 300_000,
      purse: "verification" as const,
    };
    const answer = await limit(() => request.jury.model.ask(question));
    if (!answer.ok || !answer.reply.disproof || (await isDisproof(answer.reply.disproof, finding, request)))
      return answer;
    return { ok: true, reply: { ...answer.reply, disproof: null } };
  };
}

/** The reviewer and its confidence are left out, so that the verifier cannot defer to them. */
export function claimText(finding: Finding): string {
  const { severity, categories, path, lines, code, title, problem, impact, alsoAt, rule } = finding;
  const place = [path, lines && `${lines.start}-${lines.end} (${lines.side})`].filter(Boolean).join(":");
  const fields = {
    title,
    severity,
    category: categories[0],
    place,
    code: truncate(code.join("\n"), MAX_EXCERPT),
    problem,
    impact,
    also_at: alsoAt.map((spot) => [spot.path, spot.line].filter(Boolean).join(":")).join(", "),
    rule: rule ? ruleLine(rule) : "",
  };
  const rows = Object.entries(fields).flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []));
  return untrusted("claim", rows.join("\n"));
}

function excerptOf({ file, enclosing: all = new Map() }: ShownFile, { lines }: Finding): string {
  const centre = lines?.start ?? 1;
  const isNear = (line: number): boolean => !lines || Math.abs(line - centre) <= EXCERPT_LINES;
  const hunks = file.hunks
    .map((hunk) => ({
      lines: hunk.lines
        .filter((line) => isNear(lines?.side === "old" ? line.oldLine : line.newLine))
        .slice(0, MAX_EXCERPT_LINES),
    }))
    .filter((hunk) => hunk.lines.length > 0);
  const enclosing = new Map([...all].filter(([line]) => isNear(line)));
  return untrusted(
    "diff",
    truncate(diffText([{ file: { ...file, hunks }, shortened: false, enclosing }]), MAX_EXCERPT),
  );
}

export async function verify(finding: Finding, verifier: Verifier, dismissals: Dismissal[]): Promise<Finding> {
  if (finding.severity === "MINOR") return finding;
  const answer = await verifier(finding, paragraphs(verifyInstructions, dismissalsText(finding, dismissals)));
  if (!answer.ok) return transition(finding, { kind: "verified", outcome: "unverified", reason: answer.reason });
  const { verdict, reason, disproof } = answer.reply;
  if (OUTCOMES[verdict] === "refuted" && !disproof) {
    return transition(finding, {
      kind: "verified",
      outcome: "disputed",
      reason: `${cleanText(reason)} ${UNPROVEN}`.trim(),
    });
  }
  return transition(finding, { kind: "verified", outcome: OUTCOMES[verdict], reason: cleanText(reason) });
}

/**
 * Earlier dismissals to show the verifier, preferring those in the same file. None are shown for a security finding.
 */
function dismissalsText({ path, categories, sources }: Finding, dismissals: Dismissal[]): string {
  if (dismissals.length === 0 || categories.includes("security") || sources.includes("security")) return "";
  const rows = dismissals
    .toSorted((a, b) => Number(a.path === path) - Number(b.path === path))
    .slice(-MAX_DISMISSALS_SHOWN)
    .map((one) => oneLine(`${one.path ?? "-"}: ${one.title} => ${one.reason}`));
  return `${note("dismissals")}\n${untrusted("dismissals", redact(rows.join("\n")))}`;
}
