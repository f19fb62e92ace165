import * as z from "zod";
import { type Category, type Finding, type Person, SEVERITIES } from "../../domain/finding.ts";
import { type CheckId, NO_USAGE, type Review, type Route, RULE_OUTCOMES } from "../../domain/result.ts";

// Version 1 of what markers hold. A released field never changes, and the first release accepts no new value in an
// enum of its own. Reading is lenient: a field that cannot be read gets a default that clears no gate, and unknown
// fields are kept.

const UNREADABLE = "Part of the stored review could not be read. Comment `/review`.";

const object = z.looseObject;
const text = z.string().catch("");
const flag = z.boolean().catch(false);
const amount = z.number().catch(0);
const orNull = <Schema extends z.ZodType>(schema: Schema) => schema.nullable().catch(null);
const orAbsent = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
/** Leaves out the items that cannot be read. */
const list = <Item extends z.ZodType>(item: Item) =>
  z
    .array(orNull(item))
    .catch([])
    .transform((items) => items.filter((one) => one !== null));
/** An enum to which a later release may add. A new value is kept, and shown as it is. */
const word = <Known extends string>(fallback: Known) =>
  z.custom<Known>((value) => typeof value === "string" && /^[a-z][\w -]{0,40}$/i.test(value)).catch(fallback);

const texts = list(z.string());
const revision = object({ base: z.string(), head: z.string() });
const spot = object({ path: z.string(), line: orNull(z.int()) });
const category = word<Category>("correctness");
const person = object({ id: z.string(), name: text });

const decision = object({
  kind: z.enum(["accepted", "dismissed", "deferred", "resolved"]).catch("accepted"),
  by: orNull(person),
  reason: text,
  awaitsMember: z.boolean().catch(true),
});
const fixed = object({ head: z.string(), reason: text });
const override = object({ head: z.string(), by: text, reason: text });
const ruleFields = {
  id: z.string(),
  text,
  source: text,
  line: orNull(z.int()),
  inRepository: flag,
  url: orAbsent(z.string()),
};

const finding = object({
  id: z.string(),
  severity: z.enum(SEVERITIES).catch("CRITICAL"),
  categories: z.tuple([category], category).catch(["correctness"]),
  origin: orAbsent(z.enum(["model", "code"])),
  sources: z.tuple([text], text).catch(["general"]),
  confidence: z.number().catch(100),
  path: orNull(z.string()),
  lines: orNull(object({ side: z.enum(["new", "old"]), start: z.int(), end: z.int() })),
  code: texts,
  seenAt: text,
  title: text,
  problem: text,
  impact: text,
  suggestion: text,
  replacement: orNull(z.string()),
  rule: orNull(
    object({
      ...ruleFields,
      tier: word<"global" | "stack" | "project" | "checklist">("project"),
      paths: texts,
      origin: orAbsent(z.enum(["company", "review", "agent"])),
      blocking: orAbsent(z.boolean()),
    }),
  ),
  alsoAt: list(spot),
  question: orNull(z.string()),
  taskIds: list(z.int()),
  taskHint: orNull(z.string()),
  criticalPath: flag,
  verification: object({
    outcome: z.enum(["confirmed", "mitigated", "disputed", "refuted", "unverified", "not-needed"]).catch("unverified"),
    reason: text,
  }).catch({ outcome: "unverified", reason: "" }),
  decision: orNull(decision),
  fixed: orNull(fixed),
  thread: orNull(z.string()),
}) satisfies z.ZodType<Finding>;

/** An object whose fields all have defaults, so that it has one too. */
const withDefaults = <Shape extends z.ZodRawShape>(shape: Shape) => object(shape).catch(() => object(shape).parse({}));
const ruleOutcome = z.enum(RULE_OUTCOMES).catch("not-checked");

const review = object({
  revision,
  targetCommit: text,
  draft: flag,
  route: withDefaults({ depth: word<Route["depth"]>("DEEP"), reason: text }),
  since: orNull(z.string()),
  narrowed: orNull(z.string()),
  // No files would mean that there is nothing to review.
  size: withDefaults({ files: z.int().catch(1), added: amount, removed: amount, testFiles: amount }),
  criticalPaths: texts,
  deleted: texts.optional(),
  summary: text,
  scopeCheck: orNull(
    object({
      outcome: word<"CLEAN" | "DRIFT DETECTED" | "REQUIREMENTS MISSING">("CLEAN"),
      intent: text,
      source: word<"plan" | "description" | "commits">("description"),
      delivered: text,
      deviations: texts,
    }),
  ),
  mentoring: orNull(z.string()),
  strengths: list(spot.extend({ text })),
  walkthrough: list(object({ title: text, text, paths: texts, skim: flag })).optional(),
  attention: list(spot.extend({ text })).optional(),
  rules: list(
    object({ ...ruleFields, blocking: flag, fingerprint: text, answer: ruleOutcome, result: ruleOutcome }),
  ).optional(),
  finished: orAbsent(z.record(z.string(), texts)),
  projectSummary: orNull(object({ topIssues: texts, hotspots: texts, crossCutting: texts, quickWins: texts })),
  reviewers: list(
    object({
      id: z.string(),
      state: word<"running" | "reported" | "failed" | "not-run" | "skipped">("not-run"),
      reason: orNull(z.string()),
      reported: amount,
      kept: amount,
    }),
  ),
  checks: list(
    object({
      id: word<CheckId | "unreviewable">("unreviewable"),
      level: z.enum(["block", "flag", "note"]).catch("flag"),
      message: text,
      fix: text,
      spots: list(spot),
    }),
  ),
  coverage: withDefaults({
    reviewed: texts,
    shortened: texts,
    skipped: list(object({ path: z.string(), reason: text, gap: flag })),
  }),
  gaps: z.array(z.string().catch(UNREADABLE)).catch([UNREADABLE]),
  findings: list(finding),
  warnings: list(object({ file: orNull(z.string()), message: z.string(), configuration: orAbsent(z.literal(true)) })),
  statistics: withDefaults({
    filtered: amount,
    merged: amount,
    threshold: amount,
    ruleSources: texts,
    milliseconds: amount,
    usage: object({
      calls: amount,
      inputTokens: amount,
      cacheWriteTokens: amount,
      cacheReadTokens: amount,
      outputTokens: amount,
      usd: amount,
    }).catch({ ...NO_USAGE }),
  }),
}) satisfies z.ZodType<Review>;

/** What the marker had no room for. */
const leftOut = object({ minor: amount, rules: amount, details: flag });

const stateFields = object({
  paused: flag,
  plan: orNull(z.string()),
  override: orNull(override),
  /** Every override so far, oldest first. */
  overrides: list(override),
  /** The complete reviews in which a reviewer took part. */
  reviews: z.int().catch(0),
  /** The revision of the last complete, unnarrowed review, and the branch that it was against. */
  reviewed: orNull(revision.extend({ target: z.string() })),
  /** The last published review, and the job that made it. */
  last: orNull(object({ job: text, target: text, review, leftOut: orAbsent(leftOut) })),
  /** The findings that were ever given a thread, so that a deleted one is not posted again. */
  posted: texts,
  /** The keys of the finding updates that a person undid by reopening the thread. */
  voided: texts,
  /** The comments that have been acted on, so that a CI job acts only on newer ones. */
  heard: texts.optional(),
  /** Why the status does not hold up the merge. */
  unenforced: orNull(z.string()),
  /** Rises with each change. Of several copies of the state, the highest counts. The first release writes none. */
  serial: orAbsent(z.int()),
  /** A hash of the data behind the visible report; empty while it shows progress. */
  gist: z.string().catch("unknown"),
});

/** The lists that decide the gate. If an item of theirs cannot be read, the review is not complete. */
const intactLists = z.object({
  last: z.object({
    review: z.object({ findings: z.array(z.object({ id: z.string() })), checks: z.array(z.object({})) }),
  }),
});

/** At the top of the report. */
export const stateSchema = z.looseObject({}).transform((stored): ReportState => {
  const state = stateFields.parse(stored);
  if (intactLists.safeParse(stored).success && state.last) return state;
  const { last } = state;
  const gaps = [...(last?.review.gaps ?? []), UNREADABLE];
  return { ...state, reviewed: null, last: last && { ...last, review: { ...last.review, gaps, finished: undefined } } };
});

/** At the top of a finding's thread. `quiet`: the bot posted it resolved, so that state is nobody's decision. */
export const threadSchema = z.object({ finding: orNull(finding), quiet: flag });

/** At the top of a reply that changes a finding's status. With no `decision`, `fixed` or `refuted`, it is open again. */
export const findingUpdateSchema = z.object({
  finding: z.string(),
  /** The update with the highest number counts. */
  serial: z.int(),
  decision: orNull(decision),
  fixed: orNull(fixed),
  /** A verifier disproved it after its thread was opened. */
  refuted: orNull(object({ reason: text })),
  /** The bot resolved the thread for it. */
  closed: flag,
});

/** At the top of a reply to an objection that did not close its finding. `agreed`: it needs another member. */
export const objectionSchema = z.object({
  about: z.string(),
  by: person,
  reason: text,
  ruling: z.enum(["upheld", "agreed", "unchecked"]).catch("upheld"),
});

/** The type without its unknown fields, which code only passes on. */
type Known<Value> = Value extends unknown[]
  ? { [Index in keyof Value]: Known<Value[Index]> }
  : Value extends object
    ? { [Key in keyof Value as string extends Key ? never : Key]: Known<Value[Key]> }
    : Value;

export type LeftOut = Known<z.output<typeof leftOut>>;
export type ReportState = Omit<Known<z.output<typeof stateFields>>, "last"> & {
  last: { job: string; target: string; review: Review; leftOut?: LeftOut } | null;
};
export type Objection = Omit<z.output<typeof objectionSchema>, "by"> & { by: Person };
export type FindingUpdate = Known<z.output<typeof findingUpdateSchema>>;

export const NEW_STATE: ReportState = stateFields.parse({ gist: "" });
