import * as z from "zod";
import { type Finding, mostSeriousFirst, spotName } from "../../domain/finding.ts";
import { contestOf, needsFix } from "../../domain/lifecycle.ts";
import type { CheckHit, Result } from "../../domain/result.ts";
import { shortId } from "../../text/hash.ts";
import { withoutSecrets } from "../safe-text/exit.ts";

export const findingIdSchema = z
  .string()
  .regex(/^[0-9a-f]{8}$/)
  .describe("The same for this finding in every later report");

const fixEntrySchema = z.object({
  fix_id: z.int().min(1).describe("1, 2, 3 within this report"),
  finding_id: findingIdSchema,
  severity: z.enum(["CRITICAL", "IMPORTANT"]),
  source_agent: z.string().describe("One reviewer's id, or a check's"),
  files: z.array(z.string()).describe("`path:line` or `path`; empty for the change as a whole"),
  description: z.string(),
  suggestion: z.string(),
  verified: z.boolean().describe("A verifier confirmed it, or a deterministic check found it"),
  thread: z.string().optional(),
  contested: z.string().optional().describe("Why a person disagrees with it, in their words"),
  contested_by: z.string().optional().describe("That person, if the host tells"),
  task_ids: z.array(z.int()).describe("The plan's tasks; empty without a plan"),
  task_hint: z.string().optional(),
});

export const fixListSchema = z.array(fixEntrySchema).meta({ title: "mergejury FIX_LIST" });

export type FixEntry = z.infer<typeof fixEntrySchema>;
type Unnumbered = Omit<FixEntry, "fix_id">;

/** Each open, undisputed CRITICAL or IMPORTANT finding and each blocking check, most serious first. */
export function fixList(result: Result): FixEntry[] {
  const findings = result.findings.filter(needsFix).sort(mostSeriousFirst).map(findingEntry);
  const checks = identifyChecks(result.checks).filter(({ hit }) => hit.level === "block");
  return [
    ...findings.filter(({ severity }) => severity === "CRITICAL"),
    ...checks.map(({ hit, id }) => checkEntry(hit, id)),
    ...findings.filter(({ severity }) => severity !== "CRITICAL"),
  ].map((entry, index) => ({ fix_id: index + 1, ...entry }));
}

/** Ids that do not depend on wording or line numbers. */
export function identifyChecks(checks: CheckHit[]): { hit: CheckHit; id: string }[] {
  const seen = new Map<string, number>();
  return checks.map((hit) => {
    // Missing tests are one fact about the whole change, whichever files it lists.
    const subject = `${hit.id}:${hit.level}:${hit.id === "tests-missing" ? "" : (hit.spots[0]?.path ?? "")}`;
    const occurrence = (seen.get(subject) ?? 0) + 1;
    seen.set(subject, occurrence);
    return { hit, id: shortId(`${subject}:${occurrence}`) };
  });
}

function findingEntry(finding: Finding): Unnumbered {
  const { path, lines, alsoAt, thread, taskHint } = finding;
  const contest = contestOf(finding);
  const spots = path === null ? alsoAt : [{ path, line: lines?.start ?? null }, ...alsoAt];
  return {
    finding_id: withoutSecrets(finding.id),
    severity: finding.severity === "CRITICAL" ? "CRITICAL" : "IMPORTANT",
    source_agent: withoutSecrets(finding.sources[0]),
    files: [...new Set(spots.map(spotName))].map(withoutSecrets),
    description: withoutSecrets(describeFinding(finding)),
    suggestion: withoutSecrets(finding.suggestion || (finding.replacement ?? "")),
    verified: finding.verification.outcome === "confirmed",
    ...(thread === null ? {} : { thread: withoutSecrets(thread) }),
    ...(contest && { contested: withoutSecrets(contest.reason) }),
    ...(contest?.by && { contested_by: withoutSecrets(contest.by.name) }),
    task_ids: finding.taskIds,
    ...(taskHint ? { task_hint: withoutSecrets(taskHint) } : {}),
  };
}

/** The title and the problem, as one text. */
export function describeFinding({ title, problem }: Finding): string {
  if (problem.startsWith(title)) return problem;
  if (!problem) return title;
  return `${title}${/[.!?。]$/.test(title) ? "" : "."} ${problem}`;
}

function checkEntry(hit: CheckHit, id: string): Unnumbered {
  return {
    finding_id: id,
    severity: "CRITICAL",
    source_agent: hit.id,
    files: hit.spots.map(spotName).map(withoutSecrets),
    description: withoutSecrets(hit.message),
    suggestion: withoutSecrets(hit.fix),
    verified: true,
    task_ids: [],
  };
}
