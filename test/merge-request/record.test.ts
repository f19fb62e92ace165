import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { settingsSchema } from "../../src/config/settings.ts";
import { decide } from "../../src/domain/verdict.ts";
import { planReport } from "../../src/merge-request/publish/plan/report.ts";
import { findingsToPublish } from "../../src/merge-request/publish/plan/review.ts";
import { planThreads } from "../../src/merge-request/publish/plan/threads.ts";
import { MAX_STATE_LENGTH, stateMarker } from "../../src/merge-request/state/compact.ts";
import { knownFindings } from "../../src/merge-request/state/findings.ts";
import { currentResult } from "../../src/merge-request/state/last-review.ts";
import { readMarker, withoutMarker, writeMarker } from "../../src/merge-request/state/marker.ts";
import { REPORT, readRecord } from "../../src/merge-request/state/record.ts";
import { NEW_STATE } from "../../src/merge-request/state/schemas.ts";
import type { Description } from "../../src/ports/platform.ts";
import { makeSafe } from "../../src/report/safe-text/exit.ts";
import { shortId } from "../../src/text/hash.ts";
import { BASE, HEAD, sampleFinding, samplePage, sampleResult } from "../report/sample.ts";
import { stateSchema } from "./first-release.ts";
import VERSION_1 from "./version-1.json";

const RUNS = { seed: 20_263, numRuns: 200 };
const BOT = { id: "14", name: "bot" };

/** The record of a merge request whose resolved threads hold these comments. */
function recordOf(threads: string[][], author = BOT) {
  const comments = (bodies: string[]) => bodies.map((body, index) => ({ id: `${index}`, author, body }));
  const all = threads.map((bodies, id) => ({
    id: `${id}`,
    resolved: true,
    resolvedBy: BOT,
    comments: comments(bodies),
  }));
  return readRecord({ self: BOT, threads: all }, []);
}

describe("markers of version 1", () => {
  const threads = [[VERSION_1.report], [VERSION_1.thread, VERSION_1.ruling]];

  // They stand in open merge requests. Never write the fixture anew: make the reader understand it.
  test("are still read", () => {
    const record = recordOf(threads);
    const head = "9f2c41d7be0a53c86e14f7a09b3d25c8e6710f4a";
    expect(record.state).toMatchObject({
      paused: true,
      plan: "docs/plan.md",
      override: { head, by: "member", reason: "The shop is down" },
      reviews: 2,
      reviewed: { head, target: "main" },
      posted: ["7c1e90ab", "0b5d2e11"],
    });
    const description = { url: "https://git.test/1", author: { id: "11", name: "author" } } as Description;
    expect(knownFindings({ record, description, traits: samplePage().traits })).toMatchObject([
      { id: "7c1e90ab", severity: "CRITICAL", path: "billing/refund.go", lines: { start: 88 }, decision: null },
      {
        id: "0b5d2e11",
        title: "The size (größe) is not checked",
        decision: { kind: "dismissed", by: { name: "member" }, reason: "The caller checks it" },
      },
    ]);
  });

  test("count for nothing in someone else's comment", () => {
    const { state, comments, updates } = recordOf(threads, { id: "11", name: "bot" });
    expect([state, comments.size, updates.size]).toEqual([NEW_STATE, 0, 0]);
  });

  test("that are cut short still name their comments and hold no state", () => {
    const cutAt = (length: number) => (marker: string) => `${marker.slice(0, length)} -->`;
    const damage = fc.integer({ min: 40, max: 400 }).map(cutAt);
    const holds = (spoil: (marker: string) => string) => {
      const { state, findingThreads, comments } = recordOf([[spoil(VERSION_1.report)], [spoil(VERSION_1.thread)]]);
      expect([state, findingThreads.get("0b5d2e11").finding, comments.size]).toEqual([NEW_STATE, null, 2]);
    };
    fc.assert(fc.property(damage, holds), RUNS);
  });
});

describe("any marker", () => {
  const marker = fc.record({
    kind: fc.constantFrom("report", "finding", "note", "scan" as const),
    key: fc.stringMatching(/^[a-z0-9][a-z0-9-]{0,60}$/),
  });

  test("reads back exactly once it is posted, whatever follows it", () => {
    const holds = (name, json: string, text: string) => {
      const data = JSON.parse(JSON.stringify(JSON.parse(json)));
      const found = readMarker(makeSafe(`${writeMarker(name, data)}\n\n${text}`, []));
      expect([found.kind, found.key, found.data()]).toEqual([name.kind, name.key, data]);
    };
    fc.assert(fc.property(marker, fc.json({ stringUnit: "binary" }), fc.string({ unit: "binary" }), holds), RUNS);
  });

  test("is none unless it opens the comment", () => {
    const before = fc.string().filter((text) => text.trim() !== "");
    fc.assert(
      fc.property(marker, before, (name, text) => readMarker(text + writeMarker(name)) === null),
      RUNS,
    );
  });

  test.each(["> MARKER", "What is `MARKER`?", "<!-- mergejury: hello -->"])("is found below %j", (typed) => {
    const marker = writeMarker(REPORT, { paused: true });
    const above = (quoted: string) => `${typed.replace("MARKER", quoted)}\n\n`;
    expect(recordOf([[above(writeMarker(REPORT, {})) + marker]]).state.paused).toBe(true);
    expect(recordOf([[above(marker)]]).comments.size).toBe(0);
    expect(withoutMarker(above(marker) + marker)).not.toContain(marker);
  });

  test("keeps the deployment's secrets out of its data", () => {
    const packed = writeMarker(REPORT, { reason: "It is hunter2-hunter2." }, ["hunter2-hunter2"]);
    expect(readMarker(packed).data()).toEqual({ reason: "It is [redacted]." });
  });
});

test.each([
  [10, true],
  [100, true],
  [2000, false],
])("a state of %i findings fits its marker and still blocks; complete: %s", (amount, complete) => {
  const noise = (seed: number) => Array.from({ length: 40 }, (_, index) => shortId(`${seed} ${index}`)).join(" ");
  const findings = Array.from({ length: amount }, (_, index) =>
    sampleFinding({
      id: shortId(`${index}`),
      seenAt: HEAD,
      problem: noise(index),
      severity: index === 7 ? "CRITICAL" : "IMPORTANT",
    }),
  );
  const review = sampleResult({ findings, gaps: [], checks: [] });
  const reviewed = { ...review.revision, target: "main" };
  const marker = stateMarker({ ...NEW_STATE, reviewed, last: { job: "1", target: "main", review } }, []);
  const { state } = recordOf([[marker]]);
  expect(marker.length).toBeLessThanOrEqual(MAX_STATE_LENGTH);
  expect(decide(state.last.review)).toMatchObject({ gate: "BLOCK", complete });
  expect([state.last.review.findings.length === amount, state.reviewed !== null]).toEqual([complete, complete]);
});

test.each([
  ["IMPORTANT", null],
  ["MINOR", { head: HEAD, reason: "Its code is no longer in this change." }],
] as const)("a thread's %s finding that a review left out is published all the same", (severity, fixed) => {
  const finding = sampleFinding({ severity, seenAt: HEAD });
  const record = recordOf([[writeMarker({ kind: "finding", key: finding.id }, { finding, quiet: true })]]);
  const view = { record, description: { url: "https://git.test/1" } as Description, traits: samplePage().traits };
  expect(findingsToPublish(view, sampleResult({ findings: [] }))).toMatchObject([{ id: finding.id, fixed }]);
});

test("a finding that came back blocks, though only the reply that called it fixed is left of its thread", () => {
  const finding = sampleFinding({ severity: "CRITICAL" });
  const report = writeMarker(REPORT, { last: { review: sampleResult({ findings: [finding], checks: [] }) } });
  const update = { finding: finding.id, serial: 1, fixed: { head: BASE }, closed: true };
  const record = recordOf([[report], [writeMarker({ kind: "note", key: "fixed" }, update)]]);
  expect(currentResult({ record, description: {} as Description, traits: samplePage().traits }).gate).toBe("BLOCK");
});

test.each([
  ["fixed", { fixed: { head: BASE, reason: "Gone" } }],
  ["withdrawn", { verification: { outcome: "refuted" as const, reason: "Guarded" } }],
])("a finding that comes back reopens its thread, though the reply that called it %s was deleted", (_, closed) => {
  const finding = sampleFinding();
  const last = { review: sampleResult({ findings: [{ ...finding, ...closed }] }) };
  const thread = writeMarker({ kind: "finding", key: finding.id }, { finding });
  const record = recordOf([[writeMarker(REPORT, { last })], [thread]]);
  const view = { record, description: { author: { id: "11" } } as Description, traits: samplePage().traits };
  expect(knownFindings(view)).toMatchObject([{ decision: null }]);
  const review = sampleResult({ findings: findingsToPublish(view, sampleResult({ findings: [finding] })) });
  const input = { review, onNewLines: [], change: null, settings: settingsSchema.parse({}), secrets: [] };
  expect(planThreads(view, input)).toMatchObject([
    { text: expect.stringContaining("is back"), threadState: { resolve: false } },
  ]);
});

describe("a state that is too large for its marker", () => {
  const noise = (seed: number, words = 60) =>
    Array.from({ length: words }, (_, at) => shortId(`${seed} ${at}`)).join(" ");
  const rule = { id: "PAY-1", tier: "project", text: "Cents", source: "R.md", line: 1, inRepository: true, paths: [] };
  const findings = (amount: number, rest) =>
    Array.from({ length: amount }, (_, at) =>
      sampleFinding({
        id: shortId(`${at}${rest.severity}`),
        seenAt: HEAD,
        problem: noise(at),
        impact: noise(-at),
        ...rest,
      }),
    );
  const rules = (amount: number) =>
    Array.from({ length: amount }, (_, at) => ({
      ...rule,
      id: shortId(`rule ${at}`),
      text: noise(at, 20),
      blocking: at === amount - 1,
      fingerprint: shortId(`print ${at}`),
      answer: "passed",
      result: "passed",
    }));
  const stored = (overrides) => {
    const review = sampleResult({ finished: { general: ["0a1b2c3d"] }, ...overrides });
    const marker = stateMarker({ ...NEW_STATE, last: { job: "1", target: "main", review } }, []);
    expect([marker.length <= MAX_STATE_LENGTH, stateSchema.safeParse(readMarker(marker).data()).error]).toEqual([
      true,
      undefined,
    ]);
    return recordOf([[marker]]).state;
  };

  test("keeps 40 findings, what a fixed one needs to come back, and a breach of a blocking rule", () => {
    const fixed = sampleFinding({ id: "ffffffff", seenAt: BASE, fixed: { head: HEAD, reason: "Gone" } });
    const breaches = findings(20, { severity: "IMPORTANT", rule: { ...rule, blocking: true } });
    const { review } = stored({ findings: [...breaches, ...findings(20, { severity: "MINOR" }), fixed] }).last;
    expect([review.findings.length, decide(review).gate, review.finished.general]).toEqual([41, "BLOCK", ["0a1b2c3d"]]);
    expect(review.findings.at(-1)).toMatchObject({ code: fixed.code, path: fixed.path });
  });

  test("counts the minor findings that it leaves out in the report, and forgets what was finished", () => {
    const state = stored({ findings: findings(300, { severity: "MINOR" }) });
    expect(state.last.review.finished).toBeUndefined();
    const view = {
      record: { ...recordOf([]), state },
      description: { targetBranch: "main" },
      traits: samplePage().traits,
    };
    expect(planReport(view, state, decide(state.last.review), []).draft.text).toMatch(/Left out.*300 minor findings/);
  });

  test("keeps rule results without their text, and a blocking rule's longest", () => {
    const kept = ({ id, fingerprint, answer, blocking }) => [id, fingerprint, answer, blocking];
    expect(stored({ rules: rules(300) }).last.review.rules.map(kept)).toEqual(rules(300).map(kept));
    const answers = stored({ rules: rules(1200) }).last.review.rules.map(({ answer }) => answer);
    expect(answers).toEqual([...Array(1199).fill("not-checked"), "passed"]);
  });
});

test.each(["findings", "checks", "gaps"])(
  "a review whose %s cannot be read is not complete, and the pause stays",
  (field) => {
    const last = { job: "1", target: "main", review: { ...sampleResult(), [field]: [7] } };
    const { state } = recordOf([[writeMarker(REPORT, { paused: true, last })]]);
    expect([state.paused, decide(state.last.review).complete]).toEqual([true, false]);
  },
);
