import { describe, expect, test } from "vitest";
import { loadSettings } from "../../src/config/load.ts";
import { viewOf } from "../config/memory-view.ts";
import { load } from "./loading.ts";

const BLOCKING = { "REVIEW.md": "---\nblocking: true\n---\n- SEC-1: No card numbers in logs." };
const own = (text) => ({ ".mergejury.yml": text });

describe("ids", () => {
  test("last when rules are added, moved, wrapped anew or put under another heading", async () => {
    const ids = async (repository) => (await load(repository, ["a.go"])).written.map(({ id }) => id);
    const [before] = await ids({ "REVIEW.md": "# Money\n- Use cents everywhere." });
    expect(
      await ids({ "REVIEW.md": "- New", "AGENTS.md": "# Amounts\n- Other\n- Use cents\n  everywhere." }),
    ).toContain(before);
  });

  test("a repository cannot take the company's, even where that rule does not apply", async () => {
    const central = { "REVIEW.md": "---\npaths: web/\n---\nSEC-1: Theirs" };
    const { written, messages } = await load(
      { "REVIEW.md": "SEC-1: Ours", ...own("rules: {'*': 'SEC-1: Too'}") },
      ["a.go"],
      { central },
    );
    expect(written.map(({ id }) => id.split("-")[0])).toEqual(["checklist", "project"]);
    expect(messages).toEqual(Array(2).fill(expect.stringMatching(/`SEC-1` belongs to line 4 of `o\/r:REVIEW.md`/)));
  });

  test("are kept in backticks before a dash, and by each line of a checklist entry", async () => {
    const repository = {
      "REVIEW.md": "- `API-2` - Name the version.",
      ".mergejury.yml": "rules:\n  '*.ts': ['TS-1: No any.', 'TS-2: No var.', Not even in tests.]",
    };
    expect((await load(repository, ["a.ts"])).written.map(({ id, text }) => `${id} ${text}`)).toEqual([
      "TS-1 No any.",
      "TS-2 No var.\nNot even in tests.",
      "API-2 Name the version.",
    ]);
  });

  test("a built-in rule gives way to a team's", async () => {
    const { rules } = await load({ "REVIEW.md": "GO-1: Ours" }, ["a.go"]);
    expect(rules.map(({ id }) => id).filter((id) => /go-1$/i.test(id))).toEqual(["GO-1", "built-in-go-1"]);
  });
});

describe("the company's rules", () => {
  test("come first, with their link, and a copy in the repository does not replace one", async () => {
    const long = (word) => Array.from({ length: 550 }, (_, n) => `- ${word} ${n} ${"word ".repeat(19)}`).join("\n");
    const repository = {
      "AGENTS.md": long("Agent"),
      "CLAUDE.md": long("Claude"),
      "REVIEW.md": "- SEC-1: No card numbers in logs.\n- Ours",
    };
    const { written, leftOut, messages } = await load(repository, ["a.go"], { central: BLOCKING });
    expect(written.slice(0, 3)).toMatchObject([
      { id: "SEC-1", origin: "company", blocking: true, source: "o/r:REVIEW.md", url: "https://host.test/REVIEW.md#4" },
      { text: "Ours", origin: "review", blocking: false },
      { origin: "agent" },
    ]);
    expect(written.length + leftOut.length).toBe(1102);
    expect(messages).toEqual([expect.stringContaining(leftOut[0].id)]);
  });

  test("outlast rule_files and nearer checklists", async () => {
    const central = { ...BLOCKING, ...own("rules:\n  '*.sql': Shared\n  '*.go': {rule: Strict, blocking: true}") };
    const repository = own("rule_files: ['!*.md']\nrules: {'*': Nearer}");
    const { written } = await load(repository, ["a.go", "a.sql"], { central });
    expect(written.map(({ text, blocking }) => `${text} ${blocking}`)).toEqual([
      "Strict true",
      "No card numbers in logs. true",
      "Shared false",
      "Nearer false",
    ]);
    expect(written[0].url).toBe("https://host.test/.mergejury.yml#3");
  });

  test.each([
    ["gitlab", "g/rules", []],
    ["azure-devops", "P/Rules", []],
    ["other", undefined, [/names none for `other`/]],
  ])("on %s are in %s", async (host, name, faults) => {
    const deployment = "central_repository: {GitLab: g/rules, azure_devops: P/Rules}";
    const asked = [];
    const openCentral = async (one) => asked.push(one) && { view: viewOf({}) };
    const { settings, warnings } = await loadSettings({ target: viewOf({}), deployment, host, openCentral });
    expect([settings.central_repository, ...asked]).toEqual(name ? [name, name] : [name]);
    expect(warnings.map(({ message }) => message)).toEqual(faults.map((fault) => expect.stringMatching(fault)));
  });
});

describe("locks", () => {
  const deployment = "locked: [Checks.Secrets, reviewers.security, threshold]\ncentral_repository: o/r";
  const central = own("locked: [status]\nauto: {drafts: true, labels: ['!wip']}\nstatus: {fail_on: needs-discussion}");

  test.each([
    ["checks:\n  secrets: off", "line 2: `checks.secrets`", /locked it/],
    ["reviewers: {off: [security]}", "`reviewers.security`", /locked it/],
    ["reviewers: {security: {model: small}}", "`reviewers.security.model`", /locked it/],
    ["threshold: 100", "`threshold`", /locked it/],
    ["status: {fail_on: block}", "`status.fail_on`", /locked it/],
    ["locked: []", "`locked`", /only in REVIEW_CONFIG/],
    ["auto: false", "`auto.triggers`", /weaken/],
    ["auto: {drafts: false}", "`auto.drafts`", /weaken/],
    ["auto: {branches: [never]}", "`auto.branches`", /weaken/],
    ["auto: {labels: ['!wip', '!skip']}", "`auto.labels`", /weaken/],
    ["auto: {authors: '!kim'}", "`auto.authors`", /weaken/],
    ["blocking_threads: none", "`blocking_threads`", /weaken/],
    ["max_usd_per_review: 0", "`max_usd_per_review`", /weaken/],
    ["max_threads: 0", "`max_threads`", /weaken/],
  ])("%j is ignored and shown", async (text, key, why) => {
    const { loaded, messages } = await load(own(text), [], { deployment, central });
    expect(loaded.settings).toEqual(loaded.company);
    expect(loaded.reviewerOptions).toEqual({ security: { model: loaded.company.model, effort: "medium" } });
    expect(messages).toEqual([expect.stringContaining(`${key} is ignored`)]);
    expect(messages[0]).toMatch(why);
  });

  test("other settings, stricter ones and the company's own values stand without a word", async () => {
    const text =
      "threshold: 75\nchecks: {lockfile: off}\nauto: {labels: []}\nmodel: small\nreviewers: {general: {effort: max}}";
    const { loaded, messages } = await load(own(text), [], { deployment, central });
    expect(messages).toEqual([]);
    expect(loaded.settings).toMatchObject({ checks: { lockfile: "off" }, auto: { labels: [] }, model: "small" });
    expect(loaded.reviewerOptions).toMatchObject({
      general: { effort: "max" },
      security: { model: loaded.company.model },
    });
    expect(loaded.locked).toEqual([
      "checks.secrets",
      "reviewers.security",
      "threshold",
      "status",
      "status.enabled",
      "status.fail_on",
    ]);
  });

  test("a blocking company rule guards the gate too, and without one a repository is free", async () => {
    const repository = own("auto: false\nstatus: off\nreviewers: {project-compliance: off}");
    const guarded = await load(repository, [], { central: BLOCKING });
    expect([guarded.loaded.settings, guarded.messages.length]).toEqual([guarded.loaded.company, 3]);
    const free = await load(repository, [], { central: { "REVIEW.md": "A rule" } });
    expect([free.loaded.settings.auto.triggers, free.messages]).toEqual([[], []]);
  });

  test.each([
    ["checks.secret", "checks.secrets"],
    ["secrets", "checks.secrets"],
    ["treshold", "threshold"],
  ])("a lock on %s is a warning", async (name, meant) => {
    const { messages } = await load({}, [], { deployment: `locked: [${name}]` });
    expect(messages).toEqual([expect.stringContaining(`locks nothing. Did you mean \`${meant}\`?`)]);
  });
});

test("model and effort are set for each reviewer, without switching it on", async () => {
  const deployment = "reviewers: {general: {model: Big}, a11y: {mandate: Labels, effort: low}}";
  const { loaded, messages } = await load(own("reviewers: {general: {effort: max}, a11y: {model: small}}"), [], {
    deployment,
  });
  expect(loaded.reviewerOptions).toEqual({
    general: { model: "big", effort: "max" },
    a11y: { model: "small", effort: "low" },
  });
  expect([loaded.settings.reviewers, loaded.effortSet, messages]).toEqual([
    { a11y: { mandate: "Labels", paths: [] } },
    false,
    [],
  ]);
});
