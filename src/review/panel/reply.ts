import * as z from "zod";
import { CATEGORIES, type Category, SEVERITIES, type Severity } from "../../domain/finding.ts";

/** At the default threshold, so that a verifier decides. */
const UNKNOWN_CONFIDENCE = 75;

const text = z.string().catch("");

const optionalText = z.string().nullable().catch(null);

const lineHint = z.int().catch(0);

const place = z.preprocess((given) => {
  const { path, line, start_line } = Object(given) as Record<string, unknown>;
  return typeof path === "string" ? [path, line ?? start_line].filter(Boolean).join(":") : given;
}, text);

// The API may end an array after one item whose last property is free text, so each item ends in a short one.
const reportedSchema = z.object({
  path: optionalText,
  side: oneOf(["new", "old"]).catch("new"),
  start_line: lineHint,
  end_line: lineHint,
  evidence: text,
  title: text,
  problem: text,
  impact: text,
  suggestion: text,
  replacement: optionalText,
  rule_id: optionalText,
  also_at: z.array(place).catch([]).describe("Each as path:line"),
  question: optionalText,
  task_ids: z.array(z.int()).catch([]),
  category: orNull(oneOf(CATEGORIES)),
  tag: oneOf(["NEW", "PRE-EXISTING"]).catch("NEW"),
  severity: orNull(oneOf(SEVERITIES)),
  confidence: orNull(z.preprocess(asNumber, z.number())).describe("From 0 to 100"),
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
  walkthrough: listOf(z.object({ title: text, text, paths: listOf(z.string()), skim: z.boolean().catch(false) })),
  attention: listOf(z.object({ text, path: text, line: lineHint })),
  findings: z.array(orNull(reportedSchema)),
  rule_checks: listOf(z.object({ rule_id: z.string(), result: oneOf(["PASS", "FAIL", "NOT_APPLICABLE", "UNCLEAR"]) })),
  strengths: z.array(z.object({ text, path: text, line: lineHint })).catch([]),
});

export type Reply = z.output<typeof replySchema>;

type Given = z.output<typeof reportedSchema>;

export type Reported = Given & { category: Category; severity: Severity; confidence: number };

/** The finding with its invalid values replaced, and the names of those fields. Null if it says nothing. */
export function repair(given: Given | null): { reported: Reported; repaired: (keyof Reported)[] } | null {
  if (!given || !(given.title + given.problem).trim()) return null;
  const figure = given.confidence ?? -1;
  const isShare = figure > 0 && figure < 1;
  const confidence = isShare ? Math.round(figure * 100) : figure >= 0 && figure <= 100 ? figure : UNKNOWN_CONFIDENCE;
  const reported = {
    ...given,
    category: given.category ?? "correctness",
    severity: given.severity ?? "IMPORTANT",
    confidence,
  };
  const repaired = (["category", "severity", "confidence"] as const).filter((key) => reported[key] !== given[key]);
  return { reported, repaired };
}

/** Older models and other servers may change an enumerated value's letter case or punctuation. */
export function oneOf<const Values extends readonly [string, ...string[]]>(values: Values): z.ZodType<Values[number]> {
  const plain = (value: unknown): string =>
    String(value)
      .toLowerCase()
      .replace(/[\s_-]/g, "");
  return z.preprocess((given) => values.find((value) => plain(value) === plain(given)) ?? given, z.enum(values));
}

/** The model is shown `schema`. A value that does not fit it is read as null, and does not spoil the whole reply. */
function orNull<Value>(schema: z.ZodType<Value>): z.ZodType<Value | null> {
  return schema.catch(null as Value);
}

/** A list that is read without its invalid items, and as empty if it is missing. */
function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  const valid = (given: unknown): unknown =>
    Array.isArray(given) ? given.filter((one) => item.safeParse(one).success) : [];
  return z.preprocess(valid, z.array(item)).catch([]);
}

function asNumber(given: unknown): unknown {
  return typeof given === "string" ? Number.parseFloat(given) : given;
}
