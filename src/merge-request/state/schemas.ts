import * as z from "zod";
import { CATEGORIES, type Finding, SEVERITIES } from "../../domain/finding.ts";
import { CHECK_IDS, type Review, RULE_OUTCOMES } from "../../domain/result.ts";

// Version 1 of what markers hold. A released field never changes; a new one needs a default.

const text = z.string();
const texts = z.array(text);
const revision = z.object({ base: text, head: text });
const spot = z.object({ path: text, line: z.int().nullable() });
const category = z.enum(CATEGORIES);

const decision = z.object({
  kind: z.enum(["accepted", "dismissed", "deferred", "resolved"]),
  by: z.object({ id: text, name: text }).nullable(),
  reason: text,
  awaitsMember: z.boolean(),
});
const fixed = z.object({ head: text, reason: text });

const finding = z.object({
  id: text,
  severity: z.enum(SEVERITIES),
  categories: z.tuple([category], category),
  origin: z.enum(["model", "code"]).optional(),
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
      origin: z.enum(["company", "review", "agent"]).optional(),
      blocking: z.boolean().optional(),
      url: text.optional(),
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
}) satisfies z.ZodType<Finding>;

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
  walkthrough: z.array(z.object({ title: text, text, paths: texts, skim: z.boolean() })).optional(),
  attention: z.array(spot.extend({ text })).optional(),
  rules: z
    .array(
      z.object({
        id: text,
        text,
        source: text,
        line: z.int().nullable(),
        inRepository: z.boolean(),
        url: text.optional(),
        blocking: z.boolean(),
        fingerprint: text,
        answer: z.enum(RULE_OUTCOMES),
        result: z.enum(RULE_OUTCOMES),
      }),
    )
    .optional(),
  finished: z.record(text, texts).optional(),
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
      id: z.enum([...CHECK_IDS, "unreviewable"]),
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
}) satisfies z.ZodType<Review>;

/** At the top of the report. */
export const stateSchema = z.object({
  paused: z.boolean(),
  plan: text.nullable(),
  override: z.object({ head: text, by: text, reason: text }).nullable(),
  /** The complete reviews in which a reviewer took part. */
  reviews: z.int(),
  /** The revision of the last complete, unnarrowed review, and the branch that it was against. */
  reviewed: revision.extend({ target: text }).nullable(),
  /** The last published review, and the job that made it. */
  last: z.object({ job: text, target: text, review }).nullable(),
  /** The findings that were ever given a thread, so that a deleted one is not posted again. */
  posted: texts,
  /** The keys of the finding updates that a person undid by reopening the thread. */
  voided: texts,
  /** A hash of the data behind the visible report; empty while it shows progress. */
  gist: text,
});

/** At the top of a finding's thread. `quiet`: the bot posted it resolved, so that state is nobody's decision. */
export const threadSchema = z.object({ finding, quiet: z.boolean() });

/** At the top of a reply that changes a finding's status. With no `decision`, `fixed` or `refuted`, it is open again. */
export const findingUpdateSchema = z.object({
  finding: text,
  /** The update with the highest number counts. */
  serial: z.int(),
  decision: decision.nullable(),
  fixed: fixed.nullable(),
  /** A verifier disproved it after its thread was opened. */
  refuted: z.object({ reason: text }).nullable().default(null),
  /** The bot resolved the thread for it. */
  closed: z.boolean(),
});

export type ReportState = z.output<typeof stateSchema>;
export type FindingUpdate = z.output<typeof findingUpdateSchema>;

export const NEW_STATE: ReportState = {
  paused: false,
  plan: null,
  override: null,
  reviews: 0,
  reviewed: null,
  last: null,
  posted: [],
  voided: [],
  gist: "",
};
