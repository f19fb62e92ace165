import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parsePatch } from "diff";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { GitRepository } from "../sandbox/git-repository.ts";
import { buildOwnCases, commitChange, locateFindings, readPlantedChange } from "./own-cases.ts";

const SAMPLE = "test/demo/sample/change.yml";
const folder = mkdtempSync(join(tmpdir(), "mergejury-cases-"));
const cases = buildOwnCases(folder);
afterAll(() => rmSync(folder, { recursive: true, force: true }));

/** The lines that git reports as added at a finding's position. */
function addedAt({ repo, base_sha, head_sha }, { path, start_line, end_line }) {
  const patch = new GitRepository(join(folder, repo)).ask("diff", "--unified=0", base_sha, head_sha, "--", path);
  return parsePatch(patch.toString())[0].hunks.flatMap(({ lines, newStart }) =>
    lines
      .filter((line) => line.startsWith("+"))
      .filter((_, index) => newStart + index >= start_line && newStart + index <= end_line)
      .map((line) => `${line.slice(1)}\n`),
  );
}

function expectQuotesOnAddedLines(built, change) {
  const added = built.findings.map((finding) => addedAt(built, finding).join(""));
  expect(added, built.repo).toEqual(change.findings.map(({ quote }) => quote));
}

test("twelve changes have planted faults and four are clean", () => {
  expect(cases.filter(({ findings }) => findings.length > 0)).toHaveLength(12);
  expect(cases.filter(({ findings }) => findings.length === 0)).toHaveLength(4);
});

test("every quote lies on added lines, at the position given", () => {
  for (const built of cases) expectQuotesOnAddedLines(built, readPlantedChange(`test/eval/cases/${built.id}.yml`));
});

test("building again in the same folder gives the same commits", () => {
  expect(buildOwnCases(folder)).toEqual(cases);
});

test("a quote that is missing, partial or ambiguous is refused", () => {
  const quoting = (quote) => () =>
    locateFindings({ title: "T", head: { "a.py": "x = 1\ny = 2\nx = 1\n" }, findings: [{ path: "a.py", quote }] });
  expect(quoting("z = 3\n")).toThrow("matches a.py 0 times");
  expect(quoting("y =\n")).toThrow("matches a.py 0 times");
  expect(quoting("x = 1\n")).toThrow("matches a.py 2 times");
});

test("the sample's quotes lie on added lines, and its fix removes only the first", () => {
  const change = readPlantedChange(SAMPLE);
  const commits = commitChange(change, join(folder, "sample"));
  expectQuotesOnAddedLines({ repo: "sample", ...commits, findings: locateFindings(change) }, change);

  const fixed = { ...change.head, ...parse(readFileSync(SAMPLE, "utf8")).fix };
  expect(change.findings.map(({ path, quote }) => fixed[path].includes(quote))).toEqual([false, true, true]);
});
