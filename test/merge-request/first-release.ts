// What the first release accepts in a marker. It must never change: a rollback reads with it.
import * as z from "zod";

const text = z.string();
const texts = z.array(text);
const revision = z.object({ base: text, head: text });
const spot = z.object({ path: text, line: z.int().nullable() });
const category = z.enum([
  "security",
  "correctness",
  "completeness",
  "breaking-change",
  "migration",
  "integration",
  "performance",
  "test",
  "architecture",
  "dry-solid",
  "convention",
  "spec",
  "readability",
]);

const decision = z.object({
  kind: z.enum(["accepted", "dismissed", "deferred", "resolved"]),
  by: z.object({ id: text, name: text }).nullable(),
  reason: text,
  awaitsMember: z.boolean(),
});
const fixed = z.object({ head: text, reason: text });

const finding = z.object({
  id: text,
  severity: z.enum(["CRITICAL", "IMPORTANT", "MINOR"]),
  categories: z.tuple([category], category),
  sources: z.tuple([text], text),
  confidence: z.number(),
  path: text.nullable(),
  lines: z.object({ side: z.enum(["new", "old"]), start: z.int(), end: z.int() }).nullable(),
  code: texts,
  seenAt: text,
  title: text,
  problem: text,
  impact: text,
  suggestion: text,
  replacement: text.nullable(),
  rule: z
    .object({
      id: text,
      tier: z.enum(["global", "stack", "project", "checklist"]),
      text,
      source: text,
      line: z.int().nullable(),
      inRepository: z.boolean(),
      paths: texts,
    })
    .nullable(),
  alsoAt: z.array(spot),
  question: text.nullable(),
  taskIds: z.array(z.int()),
  taskHint: text.nullable(),
  criticalPath: z.boolean(),
  verification: z.object({
    outcome: z.enum(["confirmed", "mitigated", "disputed", "refuted", "unverified", "not-needed"]),
    reason: text,
  }),
  decision: decision.nullable(),
  fixed: fixed.nullable(),
  thread: text.nullable(),
});

const review = z.object({
  revision,
  targetCommit: text,
  draft: z.boolean(),
  route: z.object({ depth: z.enum(["QUICK", "DEEP", "CHECKS", "SCAN"]), reason: text }),
  since: text.nullable(),
  narrowed: text.nullable(),
  size: z.object({ files: z.int(), added: z.int(), removed: z.int(), testFiles: z.int() }),
  criticalPaths: texts,
  summary: text,
  scopeCheck: z
    .object({
      outcome: z.enum(["CLEAN", "DRIFT DETECTED", "REQUIREMENTS MISSING"]),
      intent: text,
      source: z.enum(["plan", "description", "commits"]),
      delivered: text,
      deviations: texts,
    })
    .nullable(),
  mentoring: text.nullable(),
  strengths: z.array(spot.extend({ text })),
  projectSummary: z.object({ topIssues: texts, hotspots: texts, crossCutting: texts, quickWins: texts }).nullable(),
  reviewers: z.array(
    z.object({
      id: text,
      state: z.enum(["running", "reported", "failed", "not-run", "skipped"]),
      reason: text.nullable(),
      reported: z.int(),
      kept: z.int(),
    }),
  ),
  checks: z.array(
    z.object({
      id: z.enum([
        "secrets",
        "tests-missing",
        "lockfile",
        "migration",
        "critical-path",
        "large-file",
        "new-dependency",
        "unreviewable",
      ]),
      level: z.enum(["block", "flag", "note"]),
      message: text,
      fix: text,
      spots: z.array(spot),
    }),
  ),
  coverage: z.object({
    reviewed: texts,
    shortened: texts,
    skipped: z.array(z.object({ path: text, reason: text, gap: z.boolean() })),
  }),
  gaps: texts,
  findings: z.array(finding),
  warnings: z.array(z.object({ file: text.nullable(), message: text, configuration: z.literal(true).optional() })),
  statistics: z.object({
    filtered: z.number(),
    merged: z.number(),
    threshold: z.number(),
    ruleSources: texts,
    milliseconds: z.number(),
    usage: z.object({
      calls: z.number(),
      inputTokens: z.number(),
      cacheWriteTokens: z.number(),
      cacheReadTokens: z.number(),
      outputTokens: z.number(),
      usd: z.number(),
    }),
  }),
});

export const stateSchema = z.object({
  paused: z.boolean(),
  plan: text.nullable(),
  override: z.object({ head: text, by: text, reason: text }).nullable(),
  reviews: z.int(),
  reviewed: revision.extend({ target: text }).nullable(),
  last: z.object({ job: text, target: text, review }).nullable(),
  posted: texts,
  voided: texts,
  gist: text,
});

export const threadSchema = z.object({ finding, quiet: z.boolean() });

export const rulingSchema = z.object({
  finding: text,
  serial: z.int(),
  decision: decision.nullable(),
  fixed: fixed.nullable(),
  refuted: z.object({ reason: text }).nullable().default(null),
  closed: z.boolean(),
});
