import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getResponse } from "msw";
import { afterAll, expect, test, vi } from "vitest";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { answer } from "./answer.ts";
import { evaluate } from "./evaluate.ts";
import { foldersIn, replyFileOf, requestsOfRole } from "./exchange.ts";
import { prepareFolders } from "./folders.ts";
import { isNear } from "./judge.ts";
import { commitChange } from "./own-cases.ts";
import { contribution, median, score, threads } from "./score.ts";

const root = realpathSync(mkdtempSync(join(tmpdir(), "mergejury-eval-")));
afterAll(() => rmSync(root, { recursive: true, force: true }));

const label = (text, line = 2) => ({ path: "mean.py", start_line: line, end_line: line, side: "right", text });
const change = {
  title: "Simplify the mean",
  base: { "mean.py": "def mean(xs):\n    return sum(xs) / max(1, len(xs))\n", "use.py": "mean([])\n" },
  head: { "mean.py": "def mean(xs):\n    return sum(xs) / len(xs)\n" },
};
const one = {
  id: "telling-name",
  repo: "mean",
  title: change.title,
  ...commitChange(change, join(root, "mean")),
  findings: [label("LABEL: an empty list raises"), label("LABEL: far away", 40)],
  rejected_findings: [label("LABEL: sum is undefined")],
};
const FAULT = { path: "mean.py", evidence: "    return sum(xs) / len(xs)", title: "Divides by zero" };
const FOUND = { findings: [{ ...FAULT, category: "correctness", severity: "IMPORTANT", confidence: 90 }] };
const NOTHING = { findings: [], strengths: [{ text: "Read", path: "mean.py", line: 2 }] };
const JUDGED = { matches: [0, 1].map((reference) => ({ reason: "Same", finding: 0, reference })) };
const ruling = (text) => ({ reason: "Traced", verdict: text.includes("undefined") ? "FALSE_POSITIVE" : "CONFIRMED" });

function expectScores(text) {
  expect(text).toContain("| Threads | 1 | 1 of 2 | 100.0 | 50.0 | 66.7 |");
  expect(text).toContain("| Rejected | 1 | 1 | 0 | 0 | 0 | 0 |");
  expect(text).toContain("| Accepted | 2 | 0 | 0 | 0 | 2 | 0 |");
}

function inFiles(name) {
  const [review, grading, results] = ["", "-grading", "-results"].map((ending) => join(root, name + ending));
  const setup = { cases: [one], clones: root, variables: {}, folders: { review, grading }, claims: true };
  mkdirSync(results);
  prepareFolders(setup, results, "unused");
  return { review, grading, run: async (cases = [one]) => (await evaluate(cases, setup, results)).text };
}

function reply(folder, value) {
  for (const file of requestsOfRole(folder)) {
    const json = typeof value === "function" ? value(readFileSync(file, "utf8")) : value;
    writeFileSync(replyFileOf(file), JSON.stringify(json));
  }
  return answer(folder);
}

test("a run through files stops at each stage and resumes to a score", async () => {
  const { review, grading, run } = inFiles("stages");
  const [quick, security] = [join(review, "quick"), join(review, "security")];
  expect(await run()).toContain("Cases scored: 0 of 1");
  expect(foldersIn(review)).toEqual(["quick", "security"]);
  const [request] = requestsOfRole(quick);
  expect(request + readFileSync(request, "utf8")).not.toMatch(/LABEL|telling-name/);

  expect(await reply(quick, { findings: 3 })).toContain("does not fit the schema");
  expect(await reply(quick, [{ name: "search", input: { query: "mean(" } }])).toContain("use.py:1: mean([])");
  expect(await reply(quick, FOUND)).toContain("Nothing waits");
  await run();
  expect(existsSync(join(review, "verifier"))).toBe(false);

  expect(await reply(security, { findings: [] })).toContain("answer again");
  await reply(security, NOTHING);
  await run();
  await reply(join(review, "verifier"), ruling);
  await reply(join(grading, "verifier"), ruling);
  expect(await run()).toContain("Cases scored: 0 of 1");
  await reply(join(grading, "judge"), JUDGED);
  const text = await run();
  expectScores(text);
  expect(text).toContain("Estimated cost");

  await run([{ ...one, title: "Another question" }]);
  expect(requestsOfRole(quick)).toHaveLength(1);
  expect(await run()).toBe(text);
  expect(requestsOfRole(quick)).toEqual([]);
});

test("tool calls end at the engine's turn limit", async () => {
  const { review, run } = inFiles("turns");
  await run();
  const call = () => reply(join(review, "quick"), [{ name: "list_files", input: {} }]);
  for (let turn = 1; turn < 20; turn++) if ((await call()).includes("No tool calls are left")) break;
  expect(await call()).toContain("No tool can be called in this turn");
});

test("with a key the API answers, and a missing clone fails only its own case", async () => {
  const fake = createFakeMessages({
    respond: ({ role, task }) => ({ json: { quick: FOUND, verifier: ruling(task), judge: JUDGED }[role] ?? NOTHING }),
  });
  vi.stubGlobal("fetch", (url, init) => getResponse(fake.handlers, new Request(url, init)));
  const cases = [{ ...one, id: "lost", repo: "absent" }, one];
  const setup = { cases, clones: root, variables: fake.variables, folders: null, claims: true };
  const { text, ok } = await evaluate(cases, setup, root).finally(() => vi.unstubAllGlobals());
  expectScores(text);
  expect(text).toContain("lost could not be run: There is no clone of absent");
  expect(text).not.toMatch(/estimated/i);
  expect(ok).toBe(false);
});

test("a label counts once, and only threads count", () => {
  const finding = (sources, severity = "IMPORTANT", outcome = "confirmed") => ({
    sources,
    severity,
    lines: {},
    verification: { outcome },
  });
  const findings = [
    finding(["a", "b"]),
    finding(["b"]),
    finding(["b"]),
    finding(["a"], "MINOR"),
    finding(["a"], "CRITICAL", "refuted"),
  ];
  const matches = [[0, 1], [0], [0], [2], [3]];
  const judged = { labels: [1, 2, 3, 4, 5], result: { findings, reviewers: [] }, matches, maxThreads: 10 };
  expect(score([judged], threads)).toMatchObject({ matched: 2, precision: 2 / 3, recall: 0.4, f1: 0.5 });
  expect(score([{ ...judged, maxThreads: 1 }], threads)).toMatchObject({ findings: 1, matched: 1 });
  expect(contribution([judged], "b")).toMatchObject({ threads: 3, threadsAlone: 2, matchedAlone: 1 });
  expect([median([10, 1, 2]), median([1, 2, 3, 10])]).toEqual([2, 2.5]);
});

test("a finding is near a label within five lines of any of its places", () => {
  const at = (path, line, alsoAt = []) => isNear({ path, lines: { start: line, end: line }, alsoAt }, label("", 20));
  expect([14, 15, 25, 26].map((line) => at("mean.py", line))).toEqual([false, true, true, false]);
  expect([at("use.py", 20), at("use.py", 1, [{ path: "mean.py", line: 21 }])]).toEqual([false, true]);
});
