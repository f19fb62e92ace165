import { describe, expect, test } from "vitest";
import { githubToken } from "../secrets/samples.ts";
import { FAULT, finding, hear, lines, review } from "./harness.ts";

const spread = (count, length, pathOf = (index) => `src/m${index % 4}/f${index}.ts`) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [pathOf(index), lines(length)]));
const shownTo = ({ text }) => text.match(/(?<=^=== )\S+/gm) ?? [];
const groupOf = ({ task }) => task.match(/^src\/.*/gm) ?? [];

describe("splitting", () => {
  test.each([
    [15, 10, 1],
    [16, 10, 2],
    [4, 500, 1],
    [4, 501, 4],
    [48, 100, 8],
  ])("%i files of %i lines make %i groups of `general`, each with the whole diff", async (count, length, groups) => {
    const edits = spread(count, length);
    const { asked } = await hear({ general: [], security: [] }, { before: {}, edits });
    expect([asked("general").length, asked("security").length]).toEqual([groups, 1]);
    for (const request of asked("general")) expect(shownTo(request)).toEqual(Object.keys(edits));
    expect(asked("general").flatMap(groupOf).sort()).toEqual(groups > 1 ? Object.keys(edits).sort() : []);
  });

  test("groups keep folders together", async () => {
    const edits = spread(16, 10, (index) => `src/${index < 11 ? "a" : "b"}/f${index}.ts`);
    const { asked } = await hear({ general: [] }, { before: {}, edits });
    expect(asked("general").map((request) => groupOf(request).length)).toEqual([11, 5]);
  });

  const large = { ...spread(5, 1000), "a.yml": "a: 1\n" };

  test("over 5,000 lines all get parts, configuration apart, but `integration` gets the whole", async () => {
    const { asked } = await hear(
      { security: [] },
      { before: { "plan.md": "Do it." }, edits: large, options: { plan: "plan.md" } },
    );
    const parts = asked("security").toSorted((a, b) => shownTo(b).length - shownTo(a).length);
    expect(parts.map(shownTo)).toEqual([expect.not.arrayContaining(["a.yml"]), ["a.yml"]]);
    expect(parts[0].text).toMatch(/part 1 of 2.*\na\.yml \(added, 1\)/s);
    expect(asked("integration").map(shownTo)).toEqual([Object.keys(large)]);
    expect((await hear({ security: [] }, { before: {}, edits: spread(5, 1000) })).requests).toHaveLength(1);
  });

  test("the files of a part that nobody reported on are named", async () => {
    const security = (request) => (shownTo(request).includes("a.yml") ? { text: "No." } : []);
    const { coverage, gaps } = await hear({ security }, { before: {}, edits: large });
    expect(coverage.reviewed).toHaveLength(5);
    expect(coverage.skipped).toEqual([{ path: "a.yml", reason: "no reviewer reported", gap: true }]);
    expect(gaps[0]).toContain("1 of its 2 shares");
  });

  test("300 files and 20,000 lines, under the default cap: each file is reviewed or listed", async () => {
    const skipped = { "yarn.lock": "a\n", "vendor/a.go": "a\n", "a.png": "\0" };
    const edits = { ...spread(280, 68), ...spread(17, 68, (index) => `test/t${index}.test.ts`), ...skipped };
    const { coverage, complete, requests, roles, asked } = await review({ before: {}, edits });
    expect(complete).toBe(true);
    expect([...coverage.reviewed, ...coverage.skipped.map(({ path }) => path)]).toEqual(Object.keys(edits));
    expect(coverage.skipped.map(({ reason }) => reason)).toEqual(["lock file", "vendored", "binary"]);
    expect(coverage.shortened).toHaveLength(17);
    for (const role of roles) expect(new Set(asked(role).flatMap(shownTo)), role).toEqual(new Set(coverage.reviewed));
    expect(asked("general").length).toBeLessThanOrEqual(8);
    expect(requests[0].text).toContain("yarn.lock (lock file)");
  });

  test("a file over max_files makes the review incomplete", async () => {
    const { verdict, gaps } = await hear(
      { general: [] },
      { before: {}, edits: spread(3, 1), settings: { max_files: 2 } },
    );
    expect([verdict, gaps]).toEqual(["INCOMPLETE", ["1 file not reviewed: over max_files (2)."]]);
  });

  test("past 2,000 lines a verifier gets the lines around its finding", async () => {
    const general = [finding({ path: "src/m0/f0.ts", evidence: "const value500 = compute(500);" })];
    const { asked } = await hear({ security: general }, { before: {}, edits: spread(3, 1000) });
    expect(asked("verifier")[0].text).toContain("value520 ");
    expect(asked("verifier")[0].text).not.toContain("value900 ");
  });
});

describe("a scan", () => {
  const scan = (before, replies = {}, options = {}) => {
    const cite = {
      json: { findings: [], summary: "A shop.", strengths: [{ path: Object.keys(before)[0], line: 1, text: "Fine." }] },
    };
    const all = new Proxy(replies, { get: (_, role) => replies[role] ?? (role.startsWith("scan") ? cite : undefined) });
    return review({ before, edits: {}, replies: all, options: { scan: true, ...options } });
  };

  test("has at most six modules and one reviewer across them, and shows each file once", async () => {
    const before = spread(18, 30, (index) => `m${index % 9}/f${index}.ts`);
    const { roles, requests, route, summary, gate } = await scan({
      ...before,
      ".env.example": "A=\n",
      "vendor/a.ts": "a;\n",
    });
    expect(roles.sort()).toEqual([1, 2, 3, 4, 5, 6, "cross"].map((id) => `scan-${id}`));
    expect(requests.flatMap(shownTo).sort()).toEqual([".env.example", ...Object.keys(before)].sort());
    expect([route.depth, summary, gate]).toEqual(["SCAN", "A shop.", "CLEAR"]);
  });

  test("does not show a secret file that the change has renamed", async () => {
    const [before, edits] = [{ "a/x.ts": FAULT, ".env": "PIN=sesame\n" }, { "a/notes.txt": { from: ".env" } }];
    const { requests, coverage } = await review({ before, edits, options: { scan: true } });
    expect(requests.map(({ text }) => text).join()).not.toContain("sesame");
    expect(coverage.skipped).toMatchObject([{ path: "a/notes.txt", reason: "secret file" }]);
  });

  test("finds modules by their build files, and can be limited to paths", async () => {
    const before = {
      "lib/a/go.mod": "module a\n",
      "lib/a/x/a.go": "package a\n",
      "lib/b/go.mod": "module b\n",
      "c/c.go": "c\n",
    };
    const { requests } = await scan(before, {}, { paths: ["lib"] });
    expect(requests.map(shownTo).sort()).toEqual([[], ["lib/a/go.mod", "lib/a/x/a.go"], ["lib/b/go.mod"]]);
  });

  test("counts whole files as new, hides secrets, and adds the project summary", async () => {
    const before = {
      "a/x.ts": lines(9) + FAULT,
      "b/y.ts": FAULT,
      "b/z.ts": `use("${githubToken}");`,
      ".env": "PIN=sesame\n",
    };
    const found = [
      finding({ path: "a/x.ts", title: "First", severity: "CRITICAL" }),
      finding({ path: "b/y.ts", title: "Second", replacement: "a();" }),
    ];
    const { findings, projectSummary, requests, checks } = await scan(before, { "scan-cross": found });
    expect(findings.map(({ lines }) => lines.start)).toEqual([10, 1]);
    expect(requests.map(({ text }) => text).join()).not.toMatch(new RegExp(`sesame|${githubToken}`));
    expect(new Set(checks.map(({ id }) => id))).toEqual(new Set(["secrets"]));
    expect(projectSummary).toEqual({
      topIssues: ["First (`a/x.ts`)", "Second (`b/y.ts`)"],
      hotspots: ["`a`: 1 finding", "`b`: 1 finding"],
      crossCutting: ["correctness: 2 findings across 2 folders"],
      quickWins: ["Second (`b/y.ts`)"],
    });
  });

  test("names the files of a module whose reviewer failed", async () => {
    const { coverage, complete } = await scan(
      { "a/x.ts": lines(9), "b/y.ts": lines(1) },
      { "scan-2": { text: "No." } },
    );
    expect([complete, coverage.reviewed, coverage.skipped[0].path]).toEqual([false, ["a/x.ts"], "b/y.ts"]);
  });
});

test("an ordinary review has a project summary only when asked", async () => {
  const summaryWith = async (summary) =>
    (await hear({ general: [finding()] }, { options: { summary } })).projectSummary;
  expect(await summaryWith(false)).toBeNull();
  expect(await summaryWith(true)).toMatchObject({ hotspots: ["`src`: 1 finding"], quickWins: ["None"] });
});
