import { describe, expect, test } from "vitest";
import { covers } from "../../src/domain/rule.ts";
import { load } from "./loading.ts";

const PATHS = ["a.py", "app/b.py", "app/deep/c.ts", "lib/d.js"];
const DUO = ".gitlab/duo/mr-review-instructions.yaml";
const COPILOT = ".github/instructions/team/a.instructions.md";
const CURSOR = ".cursor/rules/a.mdc";
const front = (keys) => `---\n${keys}\n---\n- The rule`;
const duo = (filters) => `instructions:\n  - name: Ours\n    fileFilters: ${filters}\n    instructions: The rule`;
const rabbit = (path) => `reviews:\n  path_instructions:\n    - path: ${path}\n      instructions: The rule`;

describe.each([false, true])("scope, in a listing that is partial: %s", (partial) => {
  test.each([
    ["GEMINI.md", "The rule", PATHS],
    ["app/GEMINI.md", "The rule", ["app/b.py", "app/deep/c.ts"]],
    [".cursorrules", "The rule", PATHS],
    ["lib/.cursor/BUGBOT.md", "The rule", ["lib/d.js"]],
    [".github/copilot-instructions.md", "The rule", PATHS],
    [".claude/rules/x/a.md", front("paths:\n  - '*.py'"), ["a.py", "app/b.py"]],
    [".claude/rules/a.md", front("paths: {app,lib}/**/*.{js,ts}"), ["app/deep/c.ts", "lib/d.js"]],
    [".claude/rules/a.md", front("paths:\n  - {app,lib}/**/*.js"), ["lib/d.js"]],
    [".claude/rules/a.md", front("paths: [**/*.js, {app,x}/*.py]"), ["app/b.py", "lib/d.js"]],
    [".claude/rules/a.md", front("\n  paths: lib/"), ["lib/d.js"]],
    [CURSOR, front("description: Style: ours\nglobs: *.py,*.js\nalwaysApply: false"), ["a.py", "app/b.py", "lib/d.js"]],
    [CURSOR, front("globs: *.py\nalwaysApply: true"), PATHS],
    [CURSOR, front("description: When testing\nglobs:"), PATHS],
    [COPILOT, front('applyTo: "*.py,**/*.js"'), ["a.py", "lib/d.js"]],
    [COPILOT, front('applyTo: "app/*", "lib/**"'), ["app/b.py", "lib/d.js"]],
    [COPILOT, front('applyTo: "**"\nexcludeAgent: code-review'), []],
    [DUO, duo('["*.py"]'), ["a.py"]],
    [DUO, duo('["!**/*.py"]'), ["app/deep/c.ts", "lib/d.js"]],
    [DUO, duo("[]"), PATHS],
    [DUO, duo('["app/**/*.{py,ts}", "!**/deep/**"]'), ["app/b.py"]],
    [".coderabbit.yaml", rabbit('"app/*"'), ["app/b.py"]],
    [".coderabbit.yml", rabbit("**/*.py"), ["a.py", "app/b.py"]],
  ])("%s with %j", async (name, text, expected) => {
    const { written, messages } = await load({ [name]: text }, PATHS, { view: { partial } });
    expect(messages).toEqual([]);
    expect(PATHS.filter((path) => written.some((rule) => covers(rule, path)))).toEqual(expected);
    for (const rule of written) expect(rule).toMatchObject({ source: name, text: expect.stringMatching(/The rule$/) });
  });

  test("rule_files adds files and leaves some out, imports too", async () => {
    const repository = {
      ".mergejury.yml": 'rule_files: ["docs/standards/**", policy/a.txt, "!AGENTS.md", "!.cursor/"]',
      "docs/standards/a.md": "Added",
      "docs/standards/a.png": "a\0",
      "policy/a.txt": "Named",
      "CLAUDE.md": "Kept\n\n@AGENTS.md",
      "AGENTS.md": "Gone",
      [CURSOR]: "Gone",
    };
    const { texts, messages } = await load(repository, ["a.py"], { view: { partial } });
    expect([texts("project").toSorted(), messages]).toEqual([["Added", "Kept", "Named"], []]);
  });
});

test("a nested Cursor rule's globs start at its folder, and a linked one keeps its format", async () => {
  const repository = {
    "app/.cursor/rules/a.mdc": front("globs: *.py"),
    [COPILOT]: "../../../x.md",
    "x.md": front("applyTo: '*.js'"),
  };
  expect((await load(repository, PATHS)).written.map((rule) => PATHS.filter((path) => covers(rule, path)))).toEqual([
    ["app/b.py"],
  ]);
});

test("entries of YAML files become rules on their own lines", async () => {
  const { written } = await load(
    {
      [DUO]: "instructions:\n  - name: Money\n    instructions: |\n      1. Use cents.\n      2. PAY-2: Round once.",
      ".coderabbit.yaml": `reviews:
  pre_merge_checks:
    custom_checks:
      - {name: Changelog, mode: error, instructions: List API changes.}
      - {name: Docs, instructions: Update them.}
      - {name: Old, mode: off, instructions: Gone.}`,
      "pr_compliance_checklist.yaml": `pr_compliances:
  - title: "LOG-1: Audit"
    compliance_label: true
    objective: Log each payout.
    failure_criteria: A payout has no log line.`,
    },
    ["a.py"],
  );
  expect(written.map(({ line, text, blocking }) => [line, text, blocking])).toEqual([
    [4, "Changelog: List API changes.", true],
    [4, "Money: Use cents.", false],
    [5, "Money: Round once.", false],
    [5, "Docs: Update them.", false],
    [2, "Audit: Log each payout.\nFails: A payout has no log line.", false],
  ]);
  expect(written.map(({ id }) => id)).toEqual(expect.arrayContaining(["PAY-2", "LOG-1"]));
});

test.each([
  ["Follow **@docs/money.md** always.", "docs/money.md"],
  ["Follow _@docs/money.md_.", "docs/money.md"],
  ["Follow @docs/money rules.md always.", "docs/money rules.md"],
  ["遵循@docs/money.md", "docs/money.md"],
  ["Ask pay@example.md, or see—@docs/c++/[id].md", "docs/c++/[id].md"],
  ["@docs/money\\ rules.md", "docs/money rules.md"],
  ['@"docs/money rules.md"', "docs/money rules.md"],
])("%s imports, and passes on that it blocks", async (text, path) => {
  const { written, messages } = await load({ "REVIEW.md": `---\nblocking: true\n---\n${text}`, [path]: "Cents" }, [
    "a.py",
  ]);
  expect([written.at(-1), messages]).toMatchObject([{ source: path, text: "Cents", blocking: true }, []]);
});

test("two files that import the same one each pass on their scope", async () => {
  const importing = (glob) => `---\npaths: ${glob}\n---\n@/shared.md`;
  const repository = {
    ".claude/rules/a.md": importing("app/"),
    ".claude/rules/b.md": importing("lib/"),
    "shared.md": "Shared",
  };
  const { texts } = await load(repository, PATHS);
  expect(PATHS.map((path) => texts("project", path).length)).toEqual([0, 1, 1, 1]);
});

test.each([
  [{ [CURSOR]: front("globs:\nalwaysApply: false") }, /no `globs` and no `description`/],
  [{ ".cursor/BUGBOT.md": "See @docs/a.md", "docs/a.md": "x" }, /has no imports/],
  [{ ".claude/rules": "../team-rules" }, /link to one is not followed/],
  [{ "REVIEW.md": "@docs/no such.md" }, /no such file/],
  [{ "REVIEW.md": front("blocking: ture") }, /line 2: `blocking` cannot be `ture`/],
  [{ "REVIEW.md": front("bloking: true") }, /Did you mean `blocking`/],
  [{ "REVIEW.md": front("paths: [a") }, /read without `paths`/],
  [{ "REVIEW.md": `Like this\n\`\`\`\n${"x ".repeat(3000)}\n\`\`\`` }, /cut at 4000/],
  [{ "REVIEW.md": "- A-1: One\n- A-1: Two" }, /line 2: the id `A-1` belongs to line 1/],
  [{ [DUO]: "rules: []" }, /no `instructions`/],
  [{ [DUO]: "instructions:\n  - {name: a, filters: [b], instructions: c}" }, /`filters` is not read/],
  [{ [DUO]: duo('["+(a|b)"]') }, /extended globs/],
  [{ ".coderabbit.yaml": "path_instructions: [{path: a, instructions: b}]" }, /not under `reviews`/],
  [{ "pr_compliance_checklist.yaml": "pr_compliances: [{title: a}]" }, /no `objective`/],
  [{ ".mergejury.yml": "rule_files: [docs/gone.md]" }, /matches no Markdown/],
  [{ ".mergejury.yml": "rule_files: [.env]", ".env": "A=1" }, /matches no Markdown/],
  [{ "web/.mergejury.yml": "threshold: 1" }, /^web\/.mergejury.yml: It is not read/],
  [Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`.claude/rules/${n}.md`, "A b"])), /over 100 rule files/],
])("what is lost is named: %#", async (repository, message) => {
  expect((await load(repository, ["a.py"])).messages).toEqual([expect.stringMatching(message)]);
});

test("tabs and decomposed letters change neither a rule nor its id", async () => {
  const clean = "instructions:\n  - name: Größe\n    instructions: Runden ändert nichts.";
  const ids = async (text) => (await load({ [DUO]: text }, ["a.py"])).written.map(({ id }) => id);
  expect(await ids(clean)).toHaveLength(1);
  expect(await ids(clean.replaceAll("  ", "\t").normalize("NFD"))).toEqual(await ids(clean));
});
