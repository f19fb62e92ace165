import { expect, test } from "vitest";
import { isOpen, needsFix, statusOf, transition } from "../../src/domain/lifecycle.ts";
import { sampleFinding } from "../report/sample.ts";

const verified = (outcome) => ({ kind: "verified", outcome, reason: "See the code." });
const decided = (kind, awaitsMember = false) => ({
  kind: "decided",
  decision: { kind, by: null, reason: "", awaitsMember },
});
const fixed = { kind: "fixed", head: "b", reason: "It is guarded." };
const again = (outcome) => ({
  kind: "reported-again",
  report: sampleFinding({ verification: { outcome, reason: "" } }),
});
const unverified = () => sampleFinding({ severity: "CRITICAL", verification: { outcome: "unverified", reason: "" } });

test.each([
  ["open", true, true, [verified("confirmed")]],
  ["disputed", true, false, [verified("disputed")]],
  ["refuted", false, false, [verified("refuted")]],
  ["accepted", true, true, [decided("accepted")]],
  ["accepted", true, false, [verified("disputed"), decided("accepted")]],
  ["awaiting-member", true, true, [decided("dismissed", true)]],
  ["deferred", false, false, [decided("deferred"), again("confirmed")]],
  ["open", true, true, [decided("dismissed"), { kind: "decided", decision: null }]],
  ["fixed", false, false, [decided("dismissed", true), fixed]],
  ["fixed", false, false, [{ kind: "code-gone", head: "b" }, again("refuted")]],
  ["open", true, true, [fixed, again("confirmed")]],
  ["open", true, true, [fixed, { kind: "reopened", closedAs: "fixed" }]],
  [
    "disputed",
    true,
    false,
    [
      { kind: "withdrawn", reason: "" },
      { kind: "reopened", closedAs: "withdrawn" },
    ],
  ],
  ["open", true, true, [verified("refuted"), { kind: "narrowed", before: unverified() }]],
])("%s (open: %s, to fix: %s) follows from events %#", (status, open, toFix, events) => {
  const before = Object.freeze(unverified());
  const after = events.reduce(transition, before);
  expect([statusOf(after), isOpen(after), needsFix(after), after.id]).toEqual([status, open, toFix, before.id]);
});

test("a mitigated finding is one level less severe, and a second opinion is disputed but never refuted", () => {
  expect(transition(unverified(), verified("mitigated")).severity).toBe("IMPORTANT");
  expect(statusOf(transition({ ...unverified(), sources: ["second-opinion"] }, verified("refuted")))).toBe("disputed");
});

test.each([
  ["confirmed", "PAY-1"],
  ["refuted", undefined],
])("a %s breach of a blocking rule, reported again as more severe and with no rule, cites %s", (outcome, id) => {
  const rule = { id: "PAY-1", blocking: true };
  const known = sampleFinding({ severity: "IMPORTANT", rule, verification: { outcome, reason: "" } });
  const report = { ...again("confirmed").report, severity: "CRITICAL", rule: null };
  const after = transition(known, { kind: "reported-again", report });
  expect([after.severity, after.rule?.id]).toEqual(["CRITICAL", id]);
});
