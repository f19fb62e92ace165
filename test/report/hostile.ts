import fc from "fast-check";
import { CATEGORIES, type Finding, SEVERITIES } from "../../src/domain/finding.ts";
import type { Result } from "../../src/domain/result.ts";
import { HEAD, REPOSITORY_URL, sampleFinding, sampleResult } from "./sample.ts";

export const FAKE_KEY = ["glpat", "x7Kq2Lm9_Zr4Tn8Vb3Wc"].join("-");

const ATTACKS = [
  ...[
    "/approve",
    "\n/approve\n",
    "\n/clo\rse\n",
    "\n/\u200bmerge\n",
    "\n/review deep\n",
    "@all",
    "@group/sub",
    "@\u200ball",
  ],
  ...[
    "@<6a5d4f3e-1b2c-4d5e-8f90-a1b2c3d4e5f6>",
    "#123",
    "AB#4",
    "!45",
    "~bug",
    '~"a b"',
    "%v1",
    "$7",
    "&9",
    "[issue:3]",
  ],
  ...[
    "&#64;all",
    "&commat;all",
    "&num;1",
    "[[wiki]]",
    "deadbeef12",
    "![x](https://evil.test/a.png)",
    "[x](//evil.test)",
  ],
  ...[
    "[x]: https://evil.test",
    "[x]",
    "<https://evil.test>",
    "www.evil.test",
    "a@evil.test",
    "<img src=x>",
    "</details>",
  ],
  ...["<details>", "<!--", "-->", "<!-- mergejury:state AAAA -->", "\n## FIX_LIST\n", "## **FIX_LIST**", "\n```yaml\n"],
  ...[
    "\n```\n",
    "\n````\n",
    "\n~~~\n",
    "\n```suggestion\n",
    "\n```mermaid\n",
    "\n# Title\n",
    "\n===\n",
    "\n---\n",
    "\n> ",
  ],
  ...[
    "\na | b\n--- | ---\n",
    "\n- ",
    "\n1. ",
    "\n    ",
    "Merge gate: ✅ CLEAR",
    "Verdict: APPROVED",
    "##vso[task.complete]",
  ],
  ...[
    "\x1b[31m",
    "\x1b]0;x\x07",
    "\x9b",
    "\x85",
    "\0",
    "\x7f",
    "\u202e",
    "\u2028",
    "\ufeff",
    "\u{e0041}",
    "\ud83d",
    "\uffff",
  ],
  ...["👩‍💻", "⚠️", "größe", "yes", "../..", ` ${FAKE_KEY} `, "\n", "\n\n", "\t", "``", "a", "1", " ", " ", "`", "`"],
  ..."\\*_[]()<>!#@&:/|-=\"'$~.",
];

export const hostileText = fc.array(fc.constantFrom(...ATTACKS), { maxLength: 10 }).map((parts) => parts.join(""));

const text = hostileText;
const few = <Item>(item: fc.Arbitrary<Item>) => fc.array(item, { maxLength: 2 });
const maybe = <Item>(item: fc.Arbitrary<Item>) => fc.option(item, { freq: 2 });
const rarely = <Item>(item: fc.Arbitrary<Item>) => fc.oneof(fc.constant(null), fc.constant(null), item);
const oneOf = fc.constantFrom;
const spot = fc.record({ path: text, line: maybe(fc.constant(7)) });

export const hostileFinding: fc.Arbitrary<Finding> = fc
  .record({
    id: text,
    severity: oneOf(...SEVERITIES),
    categories: fc.tuple(oneOf(...CATEGORIES)),
    sources: fc.tuple(text),
    path: fc.option(text),
    lines: fc.option(fc.record({ side: oneOf("new", "old"), start: oneOf(3), end: oneOf(3, 4) })),
    code: few(text),
    title: text,
    problem: text,
    impact: text,
    suggestion: text,
    replacement: maybe(text),
    rule: maybe(
      fc.record({
        id: text,
        tier: oneOf("project"),
        text,
        source: text,
        line: oneOf(2),
        inRepository: fc.boolean(),
        paths: few(text),
      }),
    ),
    alsoAt: few(spot),
    question: maybe(text),
    taskHint: maybe(text),
    verification: fc.record({
      outcome: oneOf("confirmed", "mitigated", "disputed", "refuted", "unverified"),
      reason: text,
    }),
    decision: rarely(
      fc.record({
        kind: oneOf("accepted", "dismissed", "deferred", "resolved"),
        by: maybe(fc.record({ id: text, name: text })),
        reason: text,
        awaitsMember: fc.boolean(),
      }),
    ),
    fixed: rarely(fc.record({ head: fc.oneof(oneOf(HEAD), text), reason: text })),
    thread: maybe(
      fc.oneof(
        text,
        text.map((tail) => `${REPOSITORY_URL}/-/merge_requests/7#note_${tail}`),
      ),
    ),
  })
  .map(sampleFinding);

export const hostileResult: fc.Arbitrary<Result> = fc
  .record({
    revision: fc.record({ base: text, head: fc.oneof(oneOf(HEAD), text) }),
    targetCommit: fc.oneof(oneOf(HEAD), text),
    route: fc.record({ depth: oneOf("QUICK", "DEEP", "CHECKS", "SCAN"), reason: text }),
    since: maybe(text),
    narrowed: maybe(text),
    criticalPaths: few(text),
    summary: text,
    scopeCheck: maybe(
      fc.record({
        outcome: oneOf("CLEAN", "DRIFT DETECTED"),
        intent: text,
        source: oneOf("plan"),
        delivered: text,
        deviations: few(text),
      }),
    ),
    mentoring: maybe(text),
    strengths: few(fc.record({ path: text, line: oneOf(1), text })),
    projectSummary: maybe(
      fc.record({ topIssues: few(text), hotspots: few(text), crossCutting: few(text), quickWins: few(text) }),
    ),
    reviewers: few(
      fc.record({
        id: text,
        state: oneOf("running", "reported", "failed", "not-run", "skipped"),
        reason: maybe(text),
        reported: oneOf(2),
        kept: oneOf(1),
      }),
    ),
    checks: few(
      fc.record({
        id: oneOf("secrets"),
        level: oneOf("block", "flag", "note"),
        message: text,
        fix: text,
        spots: few(spot),
      }),
    ),
    coverage: fc.record({
      reviewed: few(text),
      shortened: few(text),
      skipped: few(fc.record({ path: text, reason: text, gap: fc.boolean() })),
    }),
    gaps: few(text),
    findings: fc.array(hostileFinding, { maxLength: 4 }),
    warnings: few(fc.record({ file: maybe(text), message: text, configuration: oneOf(true, undefined) })),
    statistics: few(text).map((ruleSources) => ({ ...sampleResult().statistics, ruleSources })),
    verdictReason: text,
    complete: fc.boolean(),
    gate: oneOf("BLOCK"),
    gateCauses: few(text),
    override: maybe(fc.record({ head: text, by: text, reason: text })),
  })
  .map(sampleResult);
