import * as z from "zod";
import { CATEGORIES, SEVERITIES } from "../../domain/finding.ts";
import { RULE_OUTCOMES } from "../../domain/result.ts";
import { findingIdSchema, fixListSchema } from "./fix-entries.ts";

const amount = z.int().min(0);
const texts = z.array(z.string());
const spot = z.object({ path: z.string(), line: z.int().nullable() });

const findingSchema = z.object({
  finding_id: findingIdSchema,
  state: z.enum(["open", "accepted", "awaiting-member", "disputed", "dismissed", "deferred", "resolved", "fixed"]),
  path: z.string().nullable().describe("Null for the change as a whole"),
  side: z.enum(["new", "old"]).nullable(),
  start_line: z.int().nullable(),
  end_line: z.int().nullable(),
  evidence: z.string(),
  title: z.string(),
  problem: z.string(),
  impact: z.string(),
  suggestion: z.string(),
  replacement: z.string().nullable().describe("Stands in place of exactly the lines; empty deletes them"),
  rule_id: z.string().nullable(),
  also_at: z.array(spot),
  question: z.string().nullable(),
  task_ids: z.array(z.int()),
  category: z.enum(CATEGORIES),
  categories: z.array(z.enum(CATEGORIES)),
  tag: z.literal("NEW"),
  severity: z.enum(SEVERITIES),
  confidence: z.number().min(0).max(100),
  sources: texts.describe("The reviewers that found it"),
  verification: z.object({
    outcome: z.enum(["confirmed", "mitigated", "disputed", "refuted", "unverified", "not-needed"]),
    reason: z.string(),
  }),
  critical_path: z.boolean(),
  thread: z.string().nullable(),
});

const reviewerSchema = z.object({
  id: z.string(),
  state: z.enum(["running", "reported", "failed", "not-run", "skipped"]),
  reason: z.string().nullable(),
  reported: amount,
  kept: amount,
});

const checkSchema = z.object({
  id: z.string(),
  level: z.enum(["block", "flag", "note"]),
  message: z.string(),
  fix: z.string(),
  locations: z.array(spot),
});

const ruleSchema = z.object({
  id: z.string(),
  text: z.string(),
  source: z.string(),
  line: z.int().nullable(),
  blocking: z.boolean(),
  result: z.enum(RULE_OUTCOMES),
});

const scopeSchema = z.object({
  outcome: z.enum(["CLEAN", "DRIFT DETECTED", "REQUIREMENTS MISSING"]),
  intent: z.string(),
  source: z.enum(["plan", "description", "commits"]),
  delivered: z.string(),
  deviations: texts,
});

export const resultSchema = z
  .object({
    schema_version: z.literal(1),
    status: z.enum(["success", "completed_with_warnings", "completed_with_errors", "skipped"]),
    verdict: z.enum(["CRITICAL_ISSUES", "NEEDS_CHANGES", "APPROVED", "INCOMPLETE"]),
    verdict_reason: z.string(),
    gate: z.enum(["BLOCK", "NEEDS DISCUSSION", "CLEAR"]),
    gate_causes: texts,
    override: z.object({ head: z.string(), by: z.string(), reason: z.string() }).nullable(),
    complete: z.boolean(),
    base: z.string(),
    head: z.string(),
    route: z.object({ depth: z.enum(["QUICK", "DEEP", "CHECKS", "SCAN"]), reason: z.string() }),
    overview: z.string(),
    scope_check: scopeSchema.nullable(),
    walkthrough: z
      .array(z.object({ title: z.string(), text: z.string(), paths: texts, skim: z.boolean() }))
      .describe("The change in reading order; empty for a small one"),
    attention: z.array(spot.extend({ text: z.string() })).describe("The places that most need a person's judgement"),
    summary: z
      .object({
        files: amount,
        lines_added: amount,
        lines_removed: amount,
        findings: amount,
        critical: amount,
        important: amount,
        minor: amount,
        disputed: amount,
        dismissed: amount,
        fixed: amount,
        blockers: amount,
        flags: amount,
      })
      .describe("`findings` and the three severities count open findings, disputed ones included"),
    findings: z.array(findingSchema).describe("The open findings, most serious first"),
    closed_findings: z.array(findingSchema).describe("Those that were dismissed, deferred, resolved or fixed"),
    checks: z.array(checkSchema),
    rules: z.array(ruleSchema).describe("One for each company and project rule that covers the change"),
    fix_list: fixListSchema,
    coverage: z.object({
      reviewed: texts,
      shortened: texts,
      skipped: z.array(z.object({ path: z.string(), reason: z.string(), gap: z.boolean() })),
      reviewers: z.array(reviewerSchema),
      gaps: texts.describe("Why the review is not complete"),
      since: z.string().nullable(),
      narrowed: z.string().nullable(),
    }),
    warnings: z.array(z.object({ file: z.string().nullable(), message: z.string() })),
    project_summary: z
      .object({ top_issues: texts, hotspots: texts, cross_cutting: texts, quick_wins: texts })
      .nullable(),
    usage: z.object({
      calls: amount,
      input_tokens: amount.describe("Uncached input only"),
      cache_write_tokens: amount,
      cache_read_tokens: amount,
      output_tokens: amount,
      usd: z.number(),
      milliseconds: z.number(),
    }),
  })
  .meta({ title: "mergejury result" });

export type ResultJson = z.infer<typeof resultSchema>;
export type FindingJson = z.infer<typeof findingSchema>;
