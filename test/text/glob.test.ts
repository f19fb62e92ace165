import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { globMatcher, globProblem, globUnder } from "../../src/text/glob.ts";

test.each([
  [["*.md"], ["a.md", "x/y/.a.md"], ["a.mdx"]],
  [["dist"], ["dist", "dist/a.js", "web/dist/x/a.js"], ["distant/a.js"]],
  [["build/"], ["build/a", "x/build/a"], ["build"]],
  [
    ["/docs", "./gen"],
    ["docs/a", "gen/a"],
    ["x/docs/a", "x/gen/a"],
  ],
  [["src/**/*.{ts,tsx}"], ["src/a.ts", "src/x/y/a.tsx"], ["lib/src/a.ts", "src/a.js"]],
  [["{src/a,lib}/**"], ["src/a/b", "lib/b"], ["src/b", "lib"]],
  [["src\\gen\\*.cs"], ["src/gen/a.cs"], ["src/a.cs"]],
  [["!keep.js", "*.js"], ["a.js"], ["x/keep.js"]],
  [["!test/"], ["src/a.ts"], ["test/a.ts"]],
  [["app/(shop)/[...slug]/*", "[id].tsx"], ["app/(shop)/[...slug]/a", "x/[id].tsx"], ["app/shop/s/a"]],
  [
    ["v[0-9]?.@(yml|yaml)", "[!a]x"],
    ["v10.yml", "v2b.yaml", "bx"],
    ["va0.yml", "ax"],
  ],
  [[], [], ["a"]],
])("%j", (globs, yes, no) => {
  expect([...yes, ...no].filter(globMatcher(globs))).toEqual(yes);
});

test("an anchored glob matches the whole name", () => {
  const matches = globMatcher(["main", "release/*", "dependabot[bot]", "*[bot]", "CORP\\kim"], {
    anchored: true,
    nocase: true,
  });
  const yes = ["Main", "release/1.2", "dependabot[bot]", "renovate[bot]", "corp\\kim"];
  expect([...yes, "fix/main", "main/x", "release/1/2", "dependabotb", "robot"].filter(matches)).toEqual(yes);
  expect(globMatcher(["*"], { anchored: true })("group/sub/project")).toBe(true);
});

test("a nested glob starts at its folder", () => {
  const matches = globMatcher(["*.ts", "/gen/**", "!old/"].map((glob) => globUnder("web", glob)));
  expect(["web/x/a.ts", "web/gen/a", "a.ts", "web/x/gen/a", "web/old/a.ts"].filter(matches)).toEqual([
    "web/x/a.ts",
    "web/gen/a",
  ]);
});

test.each(["", "{a,b}".repeat(40), "x".repeat(501), "+(a|aa)+(a|aa)b"])("refuses %s", (glob) => {
  expect(globProblem(glob)).toMatch(/;/);
  expect(globMatcher([glob])("aab")).toBe(false);
});

test("patterns that make a regular expression backtrack still finish", () => {
  expect(globMatcher([`${"*a".repeat(100)}*b*`])("a".repeat(100_000))).toBe(false);
  const wildcards = Array.from({ length: 200 }, (_, n) => `*a?*[a-c]*a?*a*b${n}`);
  expect(["a".repeat(20_000), `${"a".repeat(20_000)}b7`].map(globMatcher(wildcards))).toEqual([false, true]);
  expect(globMatcher([`${"**/a/".repeat(90)}b`])("a/".repeat(2000))).toBe(false);
});

test("anchored globs agree with picomatch", () => {
  const path = (names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }).map((all) => all.join("/"));
  const globs = path([
    "a",
    "*",
    "**",
    "a*",
    "*b",
    "a*b*a",
    "?",
    "[ab]b",
    "*?a",
    "?*[!a]*",
    "[[:alpha:]]*",
    "{a,b}",
  ]).map((glob) => `r/${glob}/z`);
  const property = fc.property(globs, path(["a", "b", "ab", "aba", ".a"]), (glob, text) => {
    expect(globMatcher([glob], { anchored: true })(`r/${text}/z`)).toBe(
      picomatch(glob, { dot: true, posix: true })(`r/${text}/z`),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
