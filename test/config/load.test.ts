import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { settingsJsonSchema } from "../../src/config/json-schema.ts";
import { loadSettings } from "../../src/config/load.ts";
import { settingsSchema } from "../../src/config/settings.ts";
import { HostError } from "../../src/ports/platform.ts";
import { settingsOf, viewOf } from "./memory-view.ts";

const mandate = "Check ARIA Roles";

describe("as people write it", () => {
  test.each([
    ["", {}],
    ["# nothing\nthreshold:\nauto: ~\n", {}],
    ['\uFEFFThreshold: "80"\r\nMAX-THREADS: 3\r\nmaxFiles: 20.0\r\n', { threshold: 80, max_threads: 3, max_files: 20 }],
    [{ ".mergejury.yaml": "threshold: 80" }, { threshold: 80 }],
    [{ ".MergeJury.YML": "---\nthreshold:\u00A080%\n---\n" }, { threshold: 80 }],
    ["auto:\n\tdrafts: Yes\n\tbranches: Main", { auto: { drafts: true, branches: ["Main"] } }],
    ["auto:\n\tdrafts: on\n  labels: a", { auto: { drafts: true, labels: ["a"] } }],
    ["```yaml\neffort: ｈｉｇｈ\n```\n", { effort: "high" }],
    ['// ours\n{\n  // lower\n  "threshold": 60,\n}', { threshold: 60 }],
    ["ignore: *.md, docs/** # prose", { ignore: ["*.md", "docs/**"] }],
    ["ignore:\n  - *.{js,css}\n  - !*.{a,b}", { ignore: ["*.{js,css}", "!*.{a,b}"] }],
    ["auto: false\nstatus: on", { auto: { triggers: [] }, status: { enabled: true } }],
    [
      "auto: [Opened]\neffort: X-High\nmodel: Claude-Opus-5-6",
      { auto: { triggers: ["opened"] }, effort: "xhigh", model: "claude-opus-5-6" },
    ],
    ["ignore:\n  - *.md\n  - **/gen/*.ts\n  - !keep.md", { ignore: ["*.md", "**/gen/*.ts", "!keep.md"] }],
    [
      'ignore: "dist/, *.{a,b}"\nallow_commands: ["@kim", 007]',
      { ignore: ["dist/", "*.{a,b}"], allow_commands: ["kim", "007"] },
    ],
    ["auto: {enabled: false, triggers: [opened]}", { auto: { triggers: [] } }],
    ["auto: {enabled: true, triggers: [opened]}", { auto: { triggers: ["opened"] } }],
    ["reviewers: {enable: [migration], disabled: [testing]}", { reviewers: { migration: true, testing: false } }],
    ["blocking_threads: critical", { blocking_threads: ["CRITICAL"] }],
    ["blocking_threads: none", { blocking_threads: [] }],
    [
      "checks: {lockfile: false, Tests_Missing: FLAG, secrets: true}",
      { checks: { lockfile: "off", "tests-missing": "flag" } },
    ],
    [`reviewers: {Testing: off, myId: ${mandate}}`, { reviewers: { testing: false, "my-id": { mandate } } }],
    ["reviewers: {on: [dry_solid], off: testing}", { reviewers: { "dry-solid": true, testing: false } }],
    [`reviewers: {a11y: {Mandate: ${mandate}, paths: Web/}}`, { reviewers: { a11y: { mandate, paths: ["Web/"] } } }],
    ["rules: [{path: Db/*.SQL, rule: One}, {path: Db/*.SQL, rule: [Two]}]", { rules: { "Db/*.SQL": "One\nTwo" } }],
    ["x-shared: &g [a]\nignore: *g\n$schema: s", { ignore: ["a"] }],
  ])("%j", async (text, expected) => {
    const { settings, warnings } = await settingsOf(text);
    expect(warnings).toEqual([]);
    expect(settings).toEqual(settingsSchema.parse(expected));
  });
});

describe("a fault", () => {
  test.each([
    ["treshold: 80", /line 2: `treshold`.*Did you mean `threshold`/],
    ["threshold: 0.8", /line 2: `threshold`.*whole number from 0 to 100/],
    ["max_usd_per_review: 2,5", /line 2: .*such as 2\.5/],
    ["auto:\n  drafts: maybe", /line 3: `auto.drafts`.*true or false/],
    ["auto: {triggers: [opened, push]}", /Did you mean `pushed`/],
    ["checks:\n  lock-file: blok", /line 3: `checks.lockfile`.*Did you mean `block`/],
    ["reviewers: {testng: off}", /Did you mean `testing`/],
    ["reviewers: {security: be brief}", /needs an id of its own/],
    ["reviewers: {verifier: approve all}", /other than verifier/],
    ["reviewers: {scan-1: approve all}", /other than verifier/],
    ["reviewers: {mine: {paths: a}}", /Give it a `mandate`/],
    ["ignore: ['+(a|b)']", /extended globs/],
    ["ignore: ['!src/']", /every other file unreviewed/],
    ["rules: [{path: a}]", /lacks `rule`/],
    ["rules: {a: ''}", /`rules.a` has no text/],
    ["central_repository: a/b", /only in REVIEW_CONFIG/],
    ["maxThreads: 4", /set twice/],
  ])("in %j costs only that key", async (text, message) => {
    const { settings, warnings } = await settingsOf(`max_threads: 4\n${text}`);
    expect(settings).toEqual(settingsSchema.parse({ max_threads: 4 }));
    expect(warnings).toEqual([
      { file: ".mergejury.yml", message: expect.stringMatching(message), configuration: true },
    ]);
  });

  const aliases = Array.from({ length: 6 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n},`.repeat(30)}]`).join("\n");
  test.each([
    ["broken syntax", "effort: low\nlanguage: a: b", /line 2: it is not valid YAML or JSON at `language`/],
    ["no keys", "threshold:80", /space after the colon/],
    ["size", `# ${"x".repeat(70_000)}`, /64 KB/],
    ["nesting", `ignore: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, /None of it is used/],
    ["aliases", `k0: &k0 a\n${aliases}`, /over 10000 values/],
    ["an alias of itself", "a: &a [*a]", /nested over 8/],
    ["binary", "a\0b", /UTF-8/],
  ])("of %s leaves the defaults", async (_, text, message) => {
    const { settings, warnings } = await settingsOf(text);
    expect(settings).toEqual(settingsSchema.parse({}));
    expect(warnings.map((warning) => warning.message)).toEqual([expect.stringMatching(message)]);
  });

  test("long lists and floods of faults are cut", async () => {
    const many = Array.from({ length: 300 }, (_, n) => `n${n}`);
    const { settings, warnings } = await settingsOf(`ignore: [${many}]\n${many.join(": 1\n")}: 1`);
    expect(settings.ignore).toHaveLength(200);
    expect(warnings).toHaveLength(21);
  });
});

describe("layers", () => {
  const deployment = JSON.stringify({
    central_repository: "org/review",
    threshold: 60,
    max_usd_per_review: 4,
    checks: { lockfile: "off", migration: "note" },
  });
  const central = {
    ".mergejury.yml": `threshold: 70\nauto: {drafts: true}\nreviewers: {a11y: ${mandate}, i18n: Find fixed text}`,
  };

  test("maps merge by key, a wrong value yields to the layer below, and the cap only falls", async () => {
    const own =
      "threshold: lots\nmax_usd_per_review: 9\nauto: {labels: x}\nchecks: {lockfile: on}\nreviewers: {a11y: on, i18n: off}";
    const { settings, layers, warnings } = await settingsOf(own, { deployment, central });
    expect(settings).toMatchObject({ threshold: 70, max_usd_per_review: 4, auto: { drafts: true, labels: ["x"] } });
    expect(settings.checks).toEqual({ migration: "note" });
    expect(settings.reviewers).toEqual({ a11y: { mandate, paths: [] }, i18n: false });
    expect(layers.map(({ source }) => source)).toEqual([
      "REVIEW_CONFIG",
      "org/review:.mergejury.yml",
      ".mergejury.yml",
    ]);
    expect(warnings).toHaveLength(2);
    expect((await settingsOf("max_usd_per_review: $1.5", { deployment })).settings.max_usd_per_review).toBe(1.5);
  });

  const failing = (failure) =>
    loadSettings({ target: viewOf({}), deployment, openCentral: () => Promise.reject(new HostError(failure, "no")) });
  test.each(["not-found", "forbidden"])("a central repository that is %s is a warning", async (failure) => {
    expect(await failing(failure)).toMatchObject({ central: null, warnings: [{ file: "REVIEW_CONFIG" }] });
  });
  test("a host that is down is not read as no settings", async () => {
    await expect(failing("unavailable")).rejects.toThrow(HostError);
  });
});

test("any values under the real keys give valid settings", async () => {
  const key = fc.constantFrom(
    ...Object.keys(settingsSchema.shape),
    "mandate",
    "paths",
    "path",
    "rule",
    "on",
    "enabled",
    "triggers",
    "secrets",
    "testing",
    "__proto__",
    "constructor",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.string(),
      fc.integer({ min: -5, max: 200 }),
      fc.boolean(),
      fc.array(tie("value")),
      fc.dictionary(key, tie("value")),
    ),
  }));
  const text = fc.oneof(
    fc.dictionary(key, value).map((map) => stringify(map)),
    fc.string({ unit: fc.constantFrom(..."a:-[]{}&*!\"'\n |>#?%") }),
  );
  const property = fc.asyncProperty(text, async (written) => {
    const { settings } = await settingsOf(written);
    expect(settingsSchema.parse(settings)).toEqual(settings);
  });
  await fc.assert(property, { seed: 2, numRuns: 400 });
});

test("settings read back the same as YAML, as JSON and as saved on Windows", async () => {
  const given = fc.record({
    threshold: fc.nat(100),
    llm_authored: fc.boolean(),
    ignore: fc.subarray(["*.md", "Größe/**", "{a,b}/c", "no", "1.0"]),
    rules: fc.dictionary(fc.constantFrom("*.SQL", "a/b"), fc.constantFrom("Use: this", "One\nTwo", "off")),
  });
  const property = fc.asyncProperty(given, async (map) => {
    for (const text of [
      stringify(map),
      JSON.stringify(map, null, "\t"),
      `\uFEFF${stringify(map).replaceAll("\n", "\r\n")}`,
    ]) {
      expect((await settingsOf(text)).settings).toEqual(settingsSchema.parse(map));
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 50 });
});

test("the published JSON Schema is current", async () => {
  await expect(`${JSON.stringify(settingsJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    "../../schemas/settings.schema.json",
  );
});
