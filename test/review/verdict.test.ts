import { describe, expect, test } from "vitest";
import { githubToken } from "../secrets/samples.ts";
import { CART, finding, hear, LONG, onLines, ruling, SECOND_OPINION } from "./harness.ts";

describe("verification, verdict and gate", () => {
  const TALK = "NEEDS DISCUSSION";
  const critical = (rest) => ({ severity: "CRITICAL", ...rest });
  const silent = { text: "No." };

  test.each([
    [critical({ confidence: 60 }), "CONFIRMED", "confirmed CRITICAL", "CRITICAL_ISSUES", "BLOCK"],
    [critical({ category: "performance", confidence: 99 }), "CONFIRMED", "confirmed CRITICAL", "NEEDS_CHANGES", TALK],
    [critical({ confidence: 99 }), "MITIGATED", "mitigated IMPORTANT", "NEEDS_CHANGES", TALK],
    [critical({ confidence: 99 }), "UNCERTAIN", "disputed CRITICAL", "NEEDS_CHANGES", TALK],
    [critical({ confidence: 99, question: "Why?" }), "FALSE_POSITIVE", "refuted CRITICAL", "APPROVED", "CLEAR"],
    [critical({ confidence: 90 }), null, "unverified CRITICAL", "CRITICAL_ISSUES", "BLOCK"],
    [critical({ confidence: 89 }), null, "unverified CRITICAL", "NEEDS_CHANGES", TALK],
    [{ confidence: 99 }, "CONFIRMED", "confirmed IMPORTANT", "NEEDS_CHANGES", TALK],
    [{}, "MITIGATED", "mitigated MINOR", "APPROVED", "CLEAR"],
    [{ severity: "MINOR" }, "FALSE_POSITIVE", "not-needed MINOR", "APPROVED", "CLEAR"],
    [{ severity: "MINOR", question: "Why?" }, null, "not-needed MINOR", "APPROVED", TALK],
  ])("%j judged %s", async (given, judged, state, verdict, gate) => {
    const result = await hear({ general: [finding(given)], verifier: judged ? ruling(judged, "Line 3.") : silent });
    const [{ verification, severity }] = result.findings;
    expect(`${verification.outcome} ${severity}`).toBe(state);
    expect(verification.reason === "Line 3.").toBe(judged !== null && given.severity !== "MINOR");
    expect(result).toMatchObject({ verdict, gate, complete: true });
  });

  test("exactly six categories can block", async () => {
    const blocking = ["security", "correctness", "completeness", "breaking-change", "migration", "integration"];
    for (const category of [
      ...blocking,
      "performance",
      "test",
      "architecture",
      "dry-solid",
      "convention",
      "spec",
      "readability",
    ]) {
      const { gate } = await hear({ general: [finding(critical({ category }))] });
      expect(gate, category).toBe(blocking.includes(category) ? "BLOCK" : TALK);
    }
  });

  test("a refuted second opinion is disputed", async () => {
    const replies = { general: [], "second-opinion": [finding()], verifier: ruling("FALSE_POSITIVE") };
    const { findings, gate } = await hear(replies, { variables: SECOND_OPINION });
    expect([findings[0].verification.outcome, gate]).toEqual(["disputed", TALK]);
  });

  test.each([
    ["block", "BLOCK", "Blocking check `migration`"],
    ["flag", TALK, "Flag `migration`"],
    ["note", "CLEAR", "Nothing holds up the merge"],
  ])("a check at %s", async (level, gate, cause) => {
    const given = { edits: { "migrations/1.sql": "drop table a;\n" }, settings: { checks: { migration: level } } };
    expect(await hear({ general: [] }, given)).toMatchObject({ verdict: "APPROVED", gate, gateCauses: [cause] });
  });

  test("a verifier gets one claim and its code, but neither its author nor its score", async () => {
    const { asked } = await hear({ general: [onLines(1, 1, { confidence: 87 }), onLines(5)] }, LONG);
    const [first] = asked("verifier");
    expect(first.task).toMatch(/title: Fault 1.*const value0/s);
    expect(first.text).not.toMatch(/Fault 5|general|87/);
  });

  test.each([
    ["correctness", true],
    ["security", false],
  ])("remembered dismissals and a %s finding", async (category, shown) => {
    const dismissals = [{ id: "1", path: CART, title: "Count", reason: `Set by ${githubToken}`, by: "member" }];
    const { asked } = await hear(
      { general: [finding({ category })] },
      { extra: { recollection: { reviewers: {}, dismissals } } },
    );
    expect(asked("verifier")[0].task.includes("Count => Set by [redacted]")).toBe(shown);
  });
});
