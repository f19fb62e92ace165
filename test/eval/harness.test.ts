import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { getResponse } from "msw";
import { afterAll, expect, test, vi } from "vitest";
import { GitRepository } from "../sandbox/git-repository.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { answer } from "./answer.ts";
import { contribution } from "./comparison.ts";
import { evaluate } from "./evaluate.ts";
import { foldersIn, replyFileOf, requestsOfRole } from "./exchange.ts";
import { prepareFolders } from "./folders.ts";
import { isNear } from "./judge.ts";
import { commitChange } from "./own-cases.ts";
import { median, score, threads } from "./score.ts";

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
const JUDGED = { matches: [0, 1].map((reference) => ({ reason: "Same", comment: 0, reference })) };
const DISPROOF = { path: "mean.py", quote: "    return sum(xs) / len(xs)" };
const ruling = (text) => ({
  reason: "Traced",
  disproof: DISPROOF,
  verdict: text.includes("undefined") ? "FALSE_POSITIVE" : "CONFIRMED",
});

function expectScores(text) {
  expect(text).toContain("| Threads | 1 | 1 of 2 | 100.0 | 50.0 | 66.7 |");
  expect(text).toContain("| Rejected | 1 | 1 | 0 | 0 | 0 | 0 |");
  expect(text).toContain("| Accepted | 2 | 0 | 0 | 0 | 2 | 0 |");
}

function inFiles(name, changes = {}) {
  const [review, grading, results] = ["", "-grading", "-results"].map((ending) => join(root, name + ending));
  const folders = { review, grading, toolResults: join(results, "tools") };
  const setup = { cases: [one], clones: root, variables: {}, folders, claims: true, ...changes };
  mkdirSync(results);
  prepareFolders(setup, results, "unused");
  return { review, grading, run: async (cases = setup.cases) => (await evaluate(cases, setup, results)).text };
}

function reply(folder, value) {
  for (const file of requestsOfRole(folder)) {
    const json = typeof value === "function" ? value(readFileSync(file, "utf8")) : value;
    writeFileSync(replyFileOf(file), JSON.stringify(json));
  }
  return answer([folder]);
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

test("the panel and the plain pass are graded blind, and a shipped bug matches at any distance", async () => {
  const shipped = { ...one, fixed_by: "later", findings: [label("LABEL: an empty list raises", 40)] };
  const cases = [shipped, { ...one, id: "ordinary", findings: [] }];
  const { review, grading, run } = inFiles("baseline", { cases, claims: false, plain: true, grader: true });
  await run();
  const comment = (title, severity) => ({ path: "mean.py", line: 2, title, body: "", severity });
  const comments = [comment("Fails on `[]`", "serious"), comment("Rename it", "minor")];
  await reply(join(review, "plain"), { comments });
  await reply(join(review, "quick"), FOUND);
  await reply(join(review, "security"), NOTHING);
  await run();
  await reply(join(review, "verifier"), ruling);
  await run();

  const rowsOf = (text) => text.match(/^\{"comment".*/gm).map((row) => JSON.parse(row));
  const asked = readFileSync(requestsOfRole(join(grading, "grader"))[0], "utf8");
  expect(asked).not.toMatch(/LABEL|plain|quick|IMPORTANT|serious|minor|`\[/);
  expect(rowsOf(asked).map(Object.keys)).toEqual(Array(3).fill(["comment", "path", "line", "text"]));
  await reply(join(grading, "grader"), (text) => {
    const { comment: first } = rowsOf(text).find((row) => row.text.includes("zero"));
    const grade = ({ comment, text }) =>
      text.includes("Rename") ? { comment, verdict: "WRONG" } : { comment, verdict: "WORTH_FIXING", same_as: first };
    return { grades: rowsOf(text).map((row) => ({ reason: "Read", same_as: null, ...grade(row) })) };
  });
  await reply(join(grading, "judge"), (text) => ({
    matches: [{ reason: "Same", reference: 0, comment: rowsOf(text).find((row) => row.text.includes("zero")).comment }],
  }));
  const text = await run();
  expect(text).toContain("| Shipped bugs in threads, of 1 | 1 | 0 | 0 |");
  expect(text).toContain("| Issues worth fixing, of the 2 found | 2 | 2 | 2 |");
  expect(text).toContain("| Worth fixing; wrong | 2; 0 | 2; 2 | 2; 0 |");
  expect(text).toContain("| Median threads on an ordinary change | 1 | 2 | 1 |");
  expect(text).toContain("| quick | 2 | 2 | 2 | 2 | 1 | 2 | 2 | 1 |");
});

test("answerers share a role by case, and one with several roles gets each change in one of them", async () => {
  const { review, run } = inFiles("shares", { cases: [one, { ...one, id: "second" }] });
  await run();
  const roles = [join(review, "quick"), join(review, "security")];
  const listed = async (...given) => (await answer(...given)).match(/\w+\/\w+(?=\/\w+\.request)/g) ?? [];
  const [first, second] = await Promise.all(["1/2", "2/2"].map((share) => listed([roles[0]], { share })));
  expect([first.length, new Set([...first, ...second]).size]).toEqual([1, 2]);
  await expect(answer(roles)).rejects.toThrow("--as NAME");
  await expect(answer([roles[0]], { share: "3/2" })).rejects.toThrow("not a share");
  expect(await listed(roles, { as: "a" })).toEqual([...first, ...second]);
  expect(await listed([roles[1]], { as: "a" })).toEqual([]);
  expect(await listed(roles, { as: "b" })).toEqual([...first, ...second].map((at) => at.replace("quick", "security")));
});

test("no tool reaches a commit after the head", async () => {
  const later = GitRepository.create(change.base);
  const [base_sha, head_sha] = [later.git("rev-parse", "main"), later.commit("main", change.head, change.title)];
  later.commit("main", { "mean.py": "def mean(xs): FUTURE\n", "FUTURE.py": "mean(1)\n" }, "FUTURE fix");
  const cases = [{ ...one, repo: basename(later.path), base_sha, head_sha }];
  const { review, run } = inFiles("future", { cases, clones: dirname(later.path) });
  await run();
  const folder = join(review, "quick");
  const opening = readFileSync(requestsOfRole(folder)[0], "utf8");
  const names = readFileSync(join(folder, "instructions.md"), "utf8").match(/(?<=^# Tool: ).*/gm);
  const inputs = [{ path: "mean.py", query: "mean(" }, { path: "" }, { path: "mean.py", revision: "main" }];
  const results = await reply(
    folder,
    names.flatMap((name) => inputs.map((input) => ({ name, input }))),
  );
  later.remove();
  expect(results).toContain("use.py");
  expect(opening + results).not.toContain("FUTURE");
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
    ...{ title: "", problem: "", impact: "", suggestion: "" },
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
