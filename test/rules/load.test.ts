import { describe, expect, test } from "vitest";
import { loadSettings } from "../../src/config/load.ts";
import { loadRules, prefetchRules } from "../../src/rules/load.ts";
import { ruleFileCandidates } from "../../src/rules/locations.ts";
import { viewOf } from "../config/memory-view.ts";
import { change, load } from "./loading.ts";

describe("built-in rules", () => {
  test.each([
    ["a.java", {}, ["java"]],
    ["app/src/main/A.kt", { "app/src/main/AndroidManifest.xml": "" }, ["java", "android"]],
    ["server/A.kt", { "app/src/main/AndroidManifest.xml": "" }, ["java"]],
    [change("lib/A.kt", "import androidx.room.Dao\n"), {}, ["java", "android"]],
    ["go.mod", {}, ["go"]],
    ["a.h", {}, ["c-cpp"]],
    [change("a.h", "@interface A\n"), {}, ["ios"]],
    ["plot.m", {}, []],
    ["a.m", { Podfile: "" }, ["ios"]],
    ["a.swift", {}, ["ios"]],
    ["a.tsx", {}, ["web"]],
    ["a.dart", {}, ["flutter"]],
    ["a.py", {}, ["python"]],
    ["a.rs", {}, ["rust"]],
    ["A.CS", {}, ["csharp"]],
  ])("stack %#", async (file, repository, stacks) => {
    const rules = (await load(repository, [file])).tier("stack");
    expect([...new Set(rules.map(({ id }) => id.replace(/-\d+$/, "")))]).toEqual(stacks);
    expect(rules.length).toBeGreaterThanOrEqual(10 * stacks.length);
  });

  test.each([
    "a.sql",
    "x/Dockerfile.dev",
    ".gitlab-ci.yml",
    "azure-pipelines.yml",
    "a.sh",
    "a.tf",
    "k8s/a.yaml",
    "a.php",
    "a.rb",
    "a.proto",
  ])("%s has a checklist", async (path) =>
    expect((await load({}, [path])).texts("checklist", path).length).toBeGreaterThanOrEqual(4),
  );

  test.each([
    [{}, true],
    [{ ".mergejury.yml": "llm_authored: no" }, false],
    [{ ".ocr/config.json": '{"llm_authored": "False"}' }, false],
    [{ ".ocr/config.json": '{"llm_authored": false}', ".mergejury.yml": "llm_authored: true" }, true],
  ])("llm_authored in %j", async (repository, expected) => {
    expect((await load(repository, ["a.go"])).sources.includes("built-in llm-authored")).toBe(expected);
  });

  test.each([
    [{}, false],
    [{ "commitlint.config.js": "" }, true],
    [{ "CONTRIBUTING.md": "We use Conventional Commits." }, true],
  ])("a commit format in %j", async (repository, expected) => {
    expect(/Conventional/.test((await load(repository, ["a.go"])).texts("global").join())).toBe(expected);
  });
});

describe("project rules", () => {
  const repository = {
    "claude.md": "- Root rule\n\n## Front end only (`web/`)\n- Use tokens",
    "AGENTS.md": "- Root rule",
    "api/v1/AGENTS.md": "- API rule",
    "web/CLAUDE.md": "# Front end only\n- Web rule",
    ".mergejury/rules/db.md": "---\npaths:\n  - '*.sql'\n---\nSQL rule",
  };

  test("a rule for web/ is not sent with a change to api/, and covers nothing there", async () => {
    expect((await load(repository, ["api/v1/a.go"])).texts("project")).toEqual(["Root rule", "API rule"]);
    const both = await load(repository, ["api/v1/a.go", "web/a.ts"]);
    expect(both.texts("project", "api/v1/a.go")).toEqual(["Root rule", "API rule"]);
    expect(both.texts("project", "web/a.ts")).toHaveLength(3);
  });

  test("ids are unique, and do not depend on which files changed", async () => {
    const all = (await load(repository, ["web/a.ts", "api/v1/a.sql"])).rules;
    expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
    for (const path of ["web/a.ts", "api/v1/a.sql"])
      expect(all).toEqual(expect.arrayContaining((await load(repository, [path])).rules));
  });

  test("a repository too large to list is asked by name", async () => {
    const { texts } = await load(repository, ["api/v1/a.sql"], { view: { partial: true } });
    expect(texts("project")).toEqual(["SQL rule", "Root rule", "API rule"]);
    expect(ruleFileCandidates([change("api/v1/a.sql")])).toContain("api/.ocr/rule.json");
  });

  test("settings and rules can travel in one request", async () => {
    const [reads, files] = [[], [change("web/a.ts")]];
    const target = viewOf({ ...repository, ".mergejury.yml": "threshold: 80" }, { reads });
    const [loaded] = await Promise.all([loadSettings({ target }), prefetchRules(target, files)]);
    await loadRules({ target, loaded, files, commitMessages: [] });
    expect(reads).toHaveLength(1);
  });

  test("imports and links are followed once, inside the repository, and never to a secret", async () => {
    const reads = [];
    const linked = {
      "CLAUDE.md": "docs/rules.md",
      "docs/rules.md": "Ask @kim first\n\n@a.md @../.env @../../up.md @gone.md @link.md @~/mine.md",
      "docs/a.md": "From a\n\n@rules.md",
      "docs/link.md": "../.env",
      ".env": "HIDDEN=1",
    };
    const { tier, warnings } = await load(linked, ["a.go"], { view: { reads } });
    expect(tier("project").map(({ source, text }) => [source, text])).toEqual([
      ["docs/rules.md", "Ask @kim first"],
      ["docs/a.md", "From a"],
    ]);
    expect(reads.flat()).not.toContain(".env");
    expect(warnings.map(({ message }) => /secrets|outside|no such file/.exec(message)[0])).toEqual([
      "secrets",
      "outside",
      "no such file",
      "secrets",
    ]);
  });

  test("imports stop at their limits", async () => {
    const numbered = (text) => Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`${n}.md`, text(n)]));
    const deep = await load({ "CLAUDE.md": "@0.md", ...numbered((n) => `Rule ${n}\n\n@${n + 1}.md`) }, ["a.go"]);
    const files = numbered((n) => `Rule ${n}`);
    const wide = await load({ "CLAUDE.md": `@${Object.keys(files).join(" @")}`, ...files }, ["a.go"]);
    expect([deep.tier("project").length, wide.tier("project").length]).toEqual([5, 20]);
    expect(wide.warnings[0].message).toMatch(/imports stop at 20 files/);
  });

  test("too much text is cut, with a warning", async () => {
    const text = Array.from({ length: 600 }, (_, n) => `- Rule ${n} ${"word ".repeat(19)}`).join("\n");
    const { texts, warnings } = await load(
      { "REVIEW.md": text.slice(0, 60_000), "AGENTS.md": text.toUpperCase().slice(0, 60_000) },
      ["a.go"],
    );
    expect(texts("project").join("").length).toBeLessThan(80_000);
    expect(warnings).toMatchObject([{ file: "AGENTS.md", message: expect.stringMatching(/left out/) }]);
  });

  test("the central repository's rules are not linked into this one", async () => {
    const { tier } = await load({}, ["a.go"], {
      deployment: "central_repository: o/r",
      central: { "REVIEW.md": "Shared rule" },
    });
    expect(tier("project")).toMatchObject([{ origin: "company", source: "o/r:REVIEW.md", inRepository: false }]);
  });
});

describe("checklists", () => {
  const json = (rules, merge) => JSON.stringify({ rules, merge });

  test("each file gets the strongest level that matches it", async () => {
    const repository = {
      "db/.ocr/rule.json": json([{ path: "*.sql", rule: "nearest" }]),
      ".mergejury.yml": "rules:\n  '{db,app}/**': root",
    };
    const expected = {
      "db/x/given.sql": "given",
      "db/x/a.sql": "nearest",
      "db/a.sh": "root",
      "app/a.sql": "root",
      "a.sql": "deployment",
      "a.sh": "user",
    };
    const { texts } = await load(repository, Object.keys(expected), {
      deployment: "rules: {'*.sql': deployment}",
      ruleFile: { name: "mine.json", text: json({ "given.*": "given" }) },
      userRuleFile: { name: "rule.json", text: json({ "*.sh": "user" }) },
    });
    for (const [path, text] of Object.entries(expected)) expect(texts("checklist", path)).toEqual([text]);
  });

  test("merge keeps the built-in checklist, which otherwise covers only the other files", async () => {
    const run = (merge) => load({ ".ocr/rule.json": json({ "db/**": "ours" }, merge) }, ["db/a.sql", "b.sql"]);
    const [merged, replaced] = [await run(true), await run(false)];
    expect(merged.texts("checklist", "db/a.sql")).toEqual(["ours", ...replaced.texts("checklist", "b.sql")]);
    expect(replaced.texts("checklist", "db/a.sql")).toEqual(["ours"]);
    expect(replaced.texts("checklist", "b.sql")).toHaveLength(5);
  });

  test("a broken rule.json is named, and the built-in checklist applies", async () => {
    const { warnings, texts } = await load({ ".ocr/rule.json": '{\n"rules": [}' }, ["a.sql"]);
    expect(warnings).toMatchObject([{ file: ".ocr/rule.json", message: expect.stringMatching(/line 2/) }]);
    expect(texts("checklist")).toHaveLength(5);
  });
});

test("the language sample is prose without badges or code", async () => {
  const readme =
    "# app\n[![CI](https://x.test/a.svg)](https://x.test)\n```\nnpm run build and test\n```\nDieses Werkzeug prüft jede Rechnung.";
  expect((await load({ "readme.md": readme }, ["a.go"])).languageSample).toBe("Dieses Werkzeug prüft jede Rechnung.");
  expect((await load({}, ["a.go"])).languageSample).toBe("");
});

test("a rule file that is not text is named, and a README is not", async () => {
  const { warnings } = await load({ "claude.md": "a\0", "web/AGENTS.md": "a\0", "README.md": "a\0" }, ["web/a.ts"]);
  expect(warnings.map(({ file }) => file)).toEqual(["claude.md", "web/AGENTS.md"]);
  expect(warnings[0].message).toMatch(/UTF-8/);
});
