import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decide } from "../../src/domain/verdict.ts";
import { findingsToPublish } from "../../src/merge-request/publish/plan/review.ts";
import { MAX_STATE_LENGTH, stateMarker } from "../../src/merge-request/state/compact.ts";
import { knownFindings } from "../../src/merge-request/state/findings.ts";
import { readMarker, writeMarker } from "../../src/merge-request/state/marker.ts";
import { REPORT, readRecord } from "../../src/merge-request/state/record.ts";
import { NEW_STATE } from "../../src/merge-request/state/schemas.ts";
import type { Description } from "../../src/ports/platform.ts";
import { makeSafe } from "../../src/report/safe-text/exit.ts";
import { shortId } from "../../src/text/hash.ts";
import { HEAD, sampleFinding, samplePage, sampleResult } from "../report/sample.ts";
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
