import { expect, it } from "vitest";
import { githubToken } from "../../secrets/samples.ts";
import { hitsOf, levelsOf, lines, scenario } from "./scenario.ts";

it.each([
  ["migration", "db/migrate/1.rb", "a\n", "flag"],
  ["migration", "db/seeds.rb", "a\n", ""],
  ["critical-path", "src/auth/a.ts", "a\n", "flag"],
  ["critical-path", "vendor/auth/a.go", "a\n", ""],
  ["large-file", "a.ts", lines(501), "flag"],
  ["large-file", "b.ts", lines(500), ""],
  ["large-file", "yarn.lock", lines(501), ""],
])("%s on %s", async (id, path, text, level) => {
  expect(await levelsOf(id, {}, { [path]: text })).toBe(level);
});

it("flags a file that leaves a critical path", async () => {
  expect(await levelsOf("critical-path", { "auth/a.ts": "a\n" }, { "a.ts": { from: "auth/a.ts" } })).toBe("flag");
});

it("honours `ignore`, but not for rule files", async () => {
  const options = { settings: { ignore: ["*.md", "auth/**"] } };
  expect(await levelsOf("critical-path", {}, { "auth/a.ts": "a\n" }, options)).toBe("");
  expect(await levelsOf("critical-path", {}, { "CLAUDE.md": "a\n" }, options)).toBe("flag");
});

it.each([
  [".coderabbit.yaml", "flag"],
  ["web/.cursor/rules/style.mdc", "flag"],
  [".github/copilot-instructions.md", "flag"],
  ["docs/standards/money.md", "flag"],
  ["GEMINI.md", ""],
  ["docs/guide.md", ""],
])("knows a rule file of any format, and those of `rule_files`: %s", async (path, level) => {
  const settings = { ignore: ["*.md"], rule_files: ["docs/standards/*.md", "!GEMINI.md"] };
  expect(await levelsOf("critical-path", { [path]: "A rule\n" }, { [path]: null }, { settings })).toBe(level);
});

it.each([
  ["block", "block flag"],
  ["flag", "flag"],
  ["note", "note"],
  ["off", ""],
])("set to %s, a check with two levels gives '%s'", async (secrets, levels) => {
  const edits = { "a.ts": githubToken, "test/a.ts": githubToken };
  expect(await levelsOf("secrets", {}, edits, { settings: { checks: { secrets } } })).toBe(levels);
});

it("raises a flag to a block when told to", async () => {
  expect(await levelsOf("migration", {}, { "1.up.sql": "a\n" }, { settings: { checks: { migration: "block" } } })).toBe(
    "block",
  );
});

it("gives one hit with at most 50 spots", async () => {
  const edits = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`${index}.up.sql`, "a\n"]));
  expect((await hitsOf(scenario({}, edits))).map(({ spots }) => spots.length)).toEqual([50]);
});

it("reads nothing for an ordinary change or a release", async () => {
  const manifest = (version) => `{\n"version": "${version}"\n}\n`;
  const before = { "package.json": manifest(1), "yarn.lock": "", "a.ts": "" };
  const input = scenario(before, { "package.json": manifest(2), "a.ts": lines(30), "a.test.ts": "a\n" });
  expect(await hitsOf(input)).toEqual([]);
  expect(input.reads).toEqual([]);
});
