import * as z from "zod";
import { CATEGORIES, SEVERITIES } from "../../domain/finding.ts";

const text = z.string().catch("");

const optionalText = z.string().nullable().catch(null);

const lineHint = z.int().catch(0);

const place = z.preprocess((given) => {
  const { path, line, start_line } = Object(given) as Record<string, unknown>;
  return typeof path === "string" ? [path, line ?? start_line].filter(Boolean).join(":") : given;
}, text);

// The API may end an array after one item whose last property is free text, so each item ends in a short one.
const reportedSchema = z.object({
  path: z.string().nullable(),
  side: oneOf(["new", "old"]).catch("new"),
  start_line: lineHint,
  end_line: lineHint,
  evidence: text,
  title: z.string(),
  problem: text,
  impact: text,
  suggestion: text,
  replacement: optionalText,
  rule_id: optionalText,
  also_at: z.array(place).catch([]).describe("Each as path:line"),
  question: optionalText,
  task_ids: z.array(z.int()).catch([]),
  category: oneOf(CATEGORIES),
  tag: oneOf(["NEW", "PRE-EXISTING"]).catch("NEW"),
  severity: oneOf(SEVERITIES),
  confidence: z.number().min(0).max(100),
});

const scopeCheckSchema = z.object({
  intent: text,
  source: oneOf(["plan", "description", "commits"]).catch("description"),
  delivered: text,
  deviations: z.array(z.string()).catch([]),
  outcome: oneOf(["CLEAN", "DRIFT DETECTED", "REQUIREMENTS MISSING"]),
});

/** One schema for every reviewer, since the schema is part of the cached prefix. */
export const replySchema = z.object({
  summary: optionalText,
  scope_check: scopeCheckSchema.nullable().catch(null),
  mentoring: optionalText,
  findings: z.array(reportedSchema),
  strengths: z.array(z.object({ text, path: text, line: lineHint })).catch([]),
});

export type Reply = z.output<typeof replySchema>;

export type Reported = z.output<typeof reportedSchema>;

/** Older models and other servers may change an enumerated value's letter case or punctuation. */
export function oneOf<const Values extends readonly [string, ...string[]]>(values: Values): z.ZodType<Values[number]> {
  const plain = (value: unknown): string =>
    String(value)
      .toLowerCase()
      .replace(/[\s_-]/g, "");
  return z.preprocess((given) => values.find((value) => plain(value) === plain(given)) ?? given, z.enum(values));
}
