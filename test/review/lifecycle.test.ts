import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { openCheckout } from "../../platforms/git/index.ts";
import { changedLines } from "../../src/domain/change.ts";
import { deltaBetween } from "../../src/review/plan/delta.ts";
import { GitRepository } from "../sandbox/git-repository.ts";
import { CART, FAULT, finding, hear, inMemory, lines, review, ruling } from "./harness.ts";

const after = (first, rest = {}) => ({ earlier: { findings: first.findings, reviewed: first.change, ...rest } });
const marked = (file) => changedLines(file).map(({ kind, text }) => (kind === "added" ? "+" : "-") + text);

test("in git, a finding keeps its id and thread through a rebase, moved lines and a rename, until it is fixed", async () => {
  const git = GitRepository.create({ [CART]: lines(60) });
  onTestFinished(() => git.remove());
  let last = null;
  const push = async (replies = {}) => {
    const source = await (await openCheckout(git.path)).load({ kind: "range", base: "main", head: "work" });
    last = await review({ source, replies, options: { depth: "auto" }, extra: last && after(last) });
    return last;
  };
  const faulty = lines(60).replace("const value40 ", `${FAULT}\n$&`);
  git.commit("work", { [CART]: faulty, "src/big.ts": lines(1000) });
  const [{ id }] = (await push({ general: [finding({ severity: "CRITICAL" })] })).findings;
  last.findings[0].thread = "thread";
  const open = (path, start) => ({
    gate: "BLOCK",
    findings: [{ id, thread: "thread", path, lines: { start }, fixed: null }],
  });

  git.commit("main", { [CART]: `first();\n${lines(60)}` });
  git.rebase("work");
  expect(await push()).toMatchObject({ ...open(CART, 42), requests: [], complete: true });

  git.commit("work", { "src/big.ts": `${lines(1000)}oneMore();\n` });
  expect(await push()).toMatchObject({ ...open(CART, 42), roles: ["quick", "security"], onNewLines: [] });
  expect(last.requests[0].text).toMatch(
    /value999 .*"new-changes">\n=== src\/big.ts \(modified\)\n1001 \+ oneMore\(\);\n<\//s,
  );

  const moved = `first();\n${lines(12, (index) => `pad${index}();`)}${faulty}`;
  git.commit("work", { [CART]: moved });
  expect(await push({ quick: [finding({ title: "In other words" })] })).toMatchObject(open(CART, 54));

  git.commit("work", { [CART]: null, "src/R&D/größe.ts": moved });
  expect(await push()).toMatchObject(open("src/R&D/größe.ts", 54));
  expect(last.roles).not.toContain("verifier");

  git.commit("work", { "src/R&D/größe.ts": moved.replace(FAULT, "sum += price(items);") });
  expect(await push({ verifier: ruling("FIXED") })).toMatchObject({
    verdict: "APPROVED",
    findings: [{ id, fixed: { reason: "See the code." } }],
  });
});

describe("an earlier finding", () => {
  const before = { [CART]: lines(40) };
  const cart = (code, rest = {}) => ({
    [CART]: lines(40).replace("const value9 ", `${code}\n$&`).replace("compute(30)", "other(30)"),
    ...rest,
  });
  const CODE = `// Counted.\n${FAULT}`;
  const reported = finding({ evidence: CODE });
  const ELSEWHERE = cart(CODE, { "a.ts": "a();\n" });

  async function pushed(edits, replies = {}, { known = {}, ...given } = {}) {
    const first = await hear({ general: [reported] }, { before, edits: cart(CODE) });
    Object.assign(first.findings[0], known);
    const source = inMemory(before, edits, { head: "next" });
    const result = await hear({ general: [], ...replies }, { source, extra: after(first), ...given });
    expect(result.findings.map(({ id }) => id)).toEqual([first.findings[0].id]);
    return { ...result, finding: result.findings[0], checked: result.asked("verifier").length };
  }

  test.each([
    ["other code changes", ELSEWHERE, "FIXED", 0, false],
    ["it moves to another file", cart("", { "a.ts": CODE }), "CONFIRMED", 1, false],
    ["it is rewritten and fixed", cart("safe();"), "FIXED", 1, true],
    ["it is rewritten and not fixed", cart("unsafe();"), "CONFIRMED", 1, false],
    ["it is rewritten and the verifier cannot tell", cart("safe();"), "UNCERTAIN", 1, false],
    ["a guard is added beside it", cart(`guard();\n${CODE}`), "FIXED", 1, true],
    ["only the comment in its quote is deleted", cart(FAULT), "CONFIRMED", 1, false],
    ["its code is deleted", { [CART]: lines(40).replace("compute(30)", "other(30)") }, "CONFIRMED", 0, true],
    ["the whole change is taken back", {}, "CONFIRMED", 0, true],
  ])("when %s", async (_, edits, judged, checks, isFixed) => {
    const { finding, checked, verdict } = await pushed(edits, { verifier: ruling(judged) });
    expect([checked, finding.fixed !== null]).toEqual([checks, isFixed]);
    expect(verdict).toBe(isFixed ? "APPROVED" : "NEEDS_CHANGES");
  });

  test("is rechecked, in a large change, on the lines around where it was", async () => {
    const edits = (code) => ({ [CART]: `${lines(2100)}${code}\n` });
    const first = await hear({ general: [reported] }, { before: {}, edits: edits(CODE) });
    const source = inMemory({}, edits("safe();"), { head: "next" });
    const { asked } = await hear({ general: [] }, { source, extra: after(first) });
    expect(asked("verifier")[0].task).toContain("2101 + safe();");
  });

  test("is followed into another file", async () => {
    expect((await pushed(cart("", { "a.ts": CODE }))).finding).toMatchObject({
      path: "a.ts",
      lines: { start: 1, end: 2 },
    });
  });

  test.each([{ depth: "quick" }, { threshold: 100 }, { paths: ["src"] }])("is not closed by %j", async (options) => {
    const { finding, narrowed } = await pushed(cart("safe();"), { verifier: ruling("FIXED") }, { options });
    expect([finding.fixed, typeof narrowed]).toEqual([null, "string"]);
  });

  const decided = (kind, awaitsMember = false) => ({ decision: { kind, by: null, reason: "", awaitsMember } });
  const judged = (outcome) => ({ verification: { outcome, reason: "" } });

  test.each([
    [{}, "IMPORTANT", "FALSE_POSITIVE", 0, "NEEDS_CHANGES"],
    [{}, "CRITICAL", "CONFIRMED", 1, "CRITICAL_ISSUES"],
    [{}, "CRITICAL", "FALSE_POSITIVE", 1, "NEEDS_CHANGES"],
    [decided("dismissed"), "CRITICAL", "CONFIRMED", 0, "APPROVED"],
    [decided("deferred"), "IMPORTANT", "CONFIRMED", 0, "APPROVED"],
    [decided("accepted"), "IMPORTANT", "CONFIRMED", 0, "NEEDS_CHANGES"],
    [{ ...decided("resolved", true), severity: "CRITICAL" }, "CRITICAL", "CONFIRMED", 1, "CRITICAL_ISSUES"],
    [{ fixed: { head: "head", reason: "" } }, "IMPORTANT", "CONFIRMED", 1, "NEEDS_CHANGES"],
    [{ fixed: { head: "head", reason: "" } }, "IMPORTANT", "FALSE_POSITIVE", 1, "APPROVED"],
    [judged("refuted"), "IMPORTANT", "CONFIRMED", 1, "NEEDS_CHANGES"],
    [judged("refuted"), "IMPORTANT", "FALSE_POSITIVE", 1, "APPROVED"],
    [judged("unverified"), "IMPORTANT", "FALSE_POSITIVE", 1, "APPROVED"],
  ])("%j, reported again as %s and judged %s", async (known, severity, ruled, checked, verdict) => {
    const replies = {
      general: [finding({ severity, title: "In other words" })],
      verifier: ruling(ruled, "", { path: CART, quote: FAULT }),
    };
    expect(await pushed(ELSEWHERE, replies, { known })).toMatchObject({ checked, verdict });
  });

  test("is recognised at another line by dedup", async () => {
    const general = [finding({ evidence: "other(30)", title: "Its other end" })];
    const { finding: kept } = await pushed(ELSEWHERE, { general, dedup: { json: { groups: [["f1", "f2"]] } } });
    expect(kept.title).toBe(reported.title);
  });
});

describe("what a push sends to the reviewers", () => {
  const first = { findings: [], change: inMemory({}, { "a.ts": lines(3) }).change };
  const next = (edits, given = {}, earlier = {}) =>
    hear({ general: [] }, { before: {}, edits, extra: after(first, earlier), ...given });

  test("/review with nothing new, and a retargeting, review everything", async () => {
    expect(await next({ "a.ts": lines(3) })).toMatchObject({ since: null, roles: ["general"] });
    expect(await next({ "a.ts": lines(4) }, {}, { startOver: true })).toMatchObject({ since: null });
    expect(await next({ "a.ts": lines(4) })).toMatchObject({ since: "head" });
  });

  test("a change that became empty, or a file that is now skipped, is not reviewed as taken back", async () => {
    const auto = { options: { depth: "auto" } };
    expect((await next({}, auto)).requests).toEqual([]);
    expect((await next({ "a.ts": "\0" }, auto)).requests).toEqual([]);
  });

  test("a file that was taken back is shown as that edit", async () => {
    const { requests } = await next({ "b.ts": "b();\n" });
    expect(requests[0].text).toContain("=== a.ts (deleted)\n1 - const value0");
  });
});

describe("the delta between two revisions of a change", () => {
  const filesOf = (base, text, path = "a.ts") =>
    inMemory({ "a.ts": `${base.join("\n")}\n` }, { [path]: { from: "a.ts", text: `${text.join("\n")}\n` } }).change
      .files;
  const BASE = lines(60).trimEnd().split("\n");
  const edit = fc.constantFrom("keep", "keep", "keep", "keep", "keep", "add", "drop", "swap");
  const edited = fc
    .array(edit, { minLength: 60, maxLength: 60 })
    .map((edits) =>
      BASE.flatMap(
        (line, index) =>
          ({ keep: [line], add: [line, `added${index}`], drop: [], swap: [`swapped${index}`] })[edits[index]],
      ),
    );
  const run = (...args) => fc.assert(fc.property(...args), { seed: 11, numRuns: 300 });

  test("a rebase adds nothing, and a rename only itself", () => {
    run(edited, fc.nat(9), fc.nat(9), (text, above, below) => {
      const [top, bottom] = [Array(above).fill("top"), Array(below).fill("bottom")];
      const padded = (rows, moved) => [...(moved ? top : []), "a", "b", ...rows, "y", "z", ...(moved ? bottom : [])];
      const earlier = filesOf(padded(BASE), padded(text));
      expect(deltaBetween(earlier, filesOf(padded(BASE, true), padded(text, true))).files).toEqual([]);
      const renamed = deltaBetween(earlier, filesOf(padded(BASE), padded(text), "b.ts"));
      expect([renamed.files.flatMap(marked), [...renamed.renames]]).toEqual([[], [["a.ts", "b.ts"]]]);
    });
  });

  test("a pushed line is the whole delta, at its place, and so is taking it back", () => {
    run(edited, fc.nat(), (text, at) => {
      const line = at % (text.length + 1);
      const [without, within] = [filesOf(BASE, text), filesOf(BASE, text.toSpliced(line, 0, "pushed"))];
      const placed = ({ files }) => files.flatMap(changedLines).map(({ kind, text, newLine }) => [kind, text, newLine]);
      expect(placed(deltaBetween(without, within))).toEqual([["added", "pushed", line + 1]]);
      expect(placed(deltaBetween(within, without))).toEqual([["removed", "pushed", line + 1]]);
    });
  });

  test("every edit that the earlier revision lacked is in it", () => {
    run(edited, edited, (one, other) => {
      const [earlier, present] = [filesOf(BASE, one), filesOf(BASE, other)];
      const fresh = present.flatMap(marked).filter((row) => !earlier.flatMap(marked).includes(row));
      expect(deltaBetween(earlier, present).files.flatMap(marked)).toEqual(expect.arrayContaining(fresh));
    });
  });

  test("a line moved to other surroundings is new there", () => {
    const { files } = deltaBetween(
      filesOf(BASE, BASE.toSpliced(10, 0, "unlock();")),
      filesOf(BASE, BASE.toSpliced(40, 0, "unlock();")),
    );
    expect(files.flatMap(marked)).toEqual(["-unlock();", "+unlock();"]);
  });

  test("a file that the change added is followed through a rename with an edit", () => {
    const added = (edits) => inMemory({}, edits).change.files;
    const { files, renames } = deltaBetween(added({ "a.ts": lines(9) }), added({ "b.ts": `${lines(9)}more();\n` }));
    expect([files.flatMap(marked), renames.get("a.ts")]).toEqual([["+more();"], "b.ts"]);
  });
});
