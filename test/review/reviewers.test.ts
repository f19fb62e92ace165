import { describe, expect, test } from "vitest";
import { NO_USAGE } from "../../src/domain/result.ts";
import { afterRuns } from "../../src/ports/history.ts";
import { CART, finding, hear, inMemory, lines, OLD_CART, only, review, SECOND_OPINION } from "./harness.ts";

const ONE = "const one = 1;\n";
const DELTA = "openspec/changes/add-cart/specs/cart/spec.md";
const SPEC = "## ADDED Requirements\n\n### Requirement: Sum\nIt SHALL sum.\n\n#### Scenario: Two\n- WHEN a\n- THEN b\n";
const RULES = { "CLAUDE.md": "- Keep money in whole cents.\n" };
const tasks = (count) => lines(count, (index) => `## Task ${index + 1}: Step ${index + 1}\nEdit \`src/f${index}.ts\`.`);
const files = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`src/f${index}.ts`, ONE]));
const withPlan = { options: { plan: "plan.md" } };

describe("who runs", () => {
  test("a DEEP review of a small edit", async () => {
    const { roles, reviewers, gate, verdict } = await review();
    const compliance = ["global-compliance", "stack-compliance"];
    expect(roles).toEqual(["general", "security", ...compliance, "overview", "breaking-change", "testing"]);
    expect(reviewers.map(({ id, state }) => [id, state])).toEqual(roles.map((id) => [id, "reported"]));
    expect([gate, verdict]).toEqual(["CLEAR", "APPROVED"]);
  });

  test.each([
    ["code", {}, { "src/a.ts": ONE }, ["quick", "security"]],
    ["code under rules", RULES, { "src/a.ts": ONE }, ["quick", "security", "project-compliance"]],
    ["docs under rules", RULES, { "README.md": "Hello\n" }, ["quick", "project-compliance"]],
    ["a spec", {}, { [DELTA]: SPEC }, ["quick", "security", "openspec"]],
  ])("a QUICK review of %s", async (_, before, edits, roles) => {
    expect((await review({ before, edits, options: { depth: "auto" } })).roles).toEqual(roles);
  });

  test.each([
    ["project-compliance", true, "rules", RULES, { "src/a.ts": ONE }],
    [
      "project-compliance",
      false,
      "rules of another folder",
      { "web/CLAUDE.md": "- No jQuery.\n" },
      { "api/a.ts": ONE },
    ],
    ["stack-compliance", true, "Go", {}, { "a.go": "package a\n" }],
    ["stack-compliance", false, "no known stack", {}, { "a.lua": "x = 1\n" }],
    ["security", true, "docs only", {}, { "README.md": "Hello\n" }],
    ["breaking-change", true, "deleted source", { "a.ts": ONE }, { "a.ts": null }],
    ["breaking-change", true, "edited configuration", { "a.yml": "a: 1\n" }, { "a.yml": "a: 2\n" }],
    ["breaking-change", false, "new source", {}, { "a.ts": ONE }],
    ["breaking-change", false, "an edited test", { "a.test.ts": ONE }, { "a.test.ts": ONE + ONE }],
    ["testing", true, "source", {}, { "a.ts": ONE }],
    ["testing", false, "configuration", {}, { "a.yml": "a: 1\n" }],
    ["performance", true, "a service", {}, { "src/OrderService.java": "int a;\n" }],
    ["performance", true, "a .vue file", {}, { "src/Sum.vue": "<p/>\n" }],
    ["performance", true, "a loop", {}, { "a.py": "for x in xs:\n  f(x)\n" }],
    ["performance", true, "a query", {}, { "a.ts": 'run("SELECT id FROM users");\n' }],
    ["performance", false, "a removed loop", { "a.py": "for x in xs: f(x)\n" }, { "a.py": "f(x)\n" }],
    ["performance", false, "a page about an API", {}, { "docs/api.md": "for x in xs\n" }],
    ["migration", true, "a migration", {}, { "db/migrate/1_add.rb": "add_column :a, :b\n" }],
    ["migration", false, "other SQL", {}, { "db/report.sql": "select 1;\n" }],
    ["dry-solid", true, "51 source lines", {}, { "a.ts": lines(51) }],
    ["dry-solid", false, "50 source lines", {}, { "a.ts": lines(50), "a.test.ts": lines(9) }],
    ["readability", true, "51 source lines", {}, { "a.ts": lines(30), "b.ts": lines(21) }],
    ["readability", false, "50 source lines", {}, { "a.ts": lines(50) }],
    ["openspec", true, "a living spec", {}, { "openspec/specs/cart/spec.md": "# Cart\n" }],
    ["openspec", true, "an active delta", { [DELTA]: SPEC }, { "a.ts": ONE }],
    ["openspec", false, "an archived delta", { [DELTA.replace("add", "archive/add")]: SPEC }, { "a.ts": ONE }],
    ["integration", true, "3 tasks", { "plan.md": tasks(3) }, files(1), withPlan],
    ["integration", true, "5 files", { "plan.md": tasks(1) }, files(5), withPlan],
    ["integration", false, "2 tasks and 4 files", { "plan.md": tasks(2) }, files(4), withPlan],
    ["integration", false, "a plan that nobody named", { "plan.md": tasks(3) }, files(5)],
    ["second-opinion", true, "its endpoint", {}, files(1), { variables: SECOND_OPINION }],
    ["second-opinion", false, "no endpoint", {}, files(1)],
    [
      "second-opinion",
      false,
      "opting out",
      {},
      files(1),
      { variables: SECOND_OPINION, options: { secondOpinion: false } },
    ],
  ])("%s: %s for %s", async (id, runs, _, before, edits, given = {}) => {
    const { roles } = await review({ before, edits, settings: only(id), ...given });
    expect(roles.includes(id)).toBe(runs);
  });

  test("`all` runs each specialist, but none that is switched off", async () => {
    const settings = { reviewers: { readability: false } };
    const { roles } = await review({ edits: { "a.md": "Hello\n" }, options: { depth: "all" }, settings });
    const specialists = ["breaking-change", "migration", "openspec", "testing", "performance", "dry-solid"];
    expect(roles).toEqual(["general", "security", "global-compliance", "overview", ...specialists]);
  });

  test("a team's own mandates run where their paths match", async () => {
    const reviewers = {
      ...only().reviewers,
      money: { mandate: "Look for rounding.", paths: ["src/**"] },
      a11y: { mandate: "Look for missing labels.", paths: ["web/**"] },
    };
    const { roles, asked, findings } = await review({ settings: { reviewers }, replies: { money: [finding()] } });
    expect(roles).toEqual(["money", "verifier"]);
    expect(asked("money")[0].task).toContain("Look for rounding.");
    expect(findings[0].sources).toEqual(["money"]);
  });

  test("checks only: no model call, and complete", async () => {
    const result = await review({ options: { checksOnly: "a dependency bot" } });
    expect(result).toMatchObject({ requests: [], complete: true, route: { depth: "CHECKS" } });
    expect(result.coverage.skipped).toEqual([{ path: CART, reason: "checks only", gap: false }]);
  });

  test("an empty change costs nothing", async () => {
    expect(await review({ edits: {} })).toMatchObject({ requests: [], gate: "CLEAR", size: { files: 0 } });
  });
});

describe("the route of an automatic review", () => {
  const routeOf = async (edits, before = {}) => {
    const given = { options: { depth: "auto" }, variables: { ANTHROPIC_API_KEY: "" } };
    const { route } = await review({ source: inMemory(before, edits), ...given });
    return `${route.depth}: ${route.reason}`;
  };

  test.each([
    [
      { "docs/auth.md": lines(90, () => "try the class Foo"), "a.md": "a\n", "b.md": "b\n" },
      "QUICK: only documentation",
    ],
    [{ "CLAUDE.md": lines(51, () => "- A rule.") }, "DEEP: 51 changed lines"],
    [{ [DELTA]: lines(51, () => "Text.") }, "DEEP: 51 changed lines"],
    [{ "a.ts": lines(25), "b.ts": lines(25) }, "QUICK: a small change"],
    [{ "a.ts": lines(51) }, "DEEP: 51 changed lines"],
    [files(3), "DEEP: 3 files"],
    [{ "a.ts": 'import type { A } from "b";\nconst retry = entry.type;\n' }, "QUICK"],
    [{ ".gitlab-ci.yml": "a: 1\n" }, "DEEP: sensitive path `.gitlab-ci.yml`"],
  ])("%#", async (edits, route) => {
    expect(await routeOf(edits)).toContain(route);
  });

  test("each kind of new type, of error handling and of sensitive path makes it DEEP", async () => {
    const types = ["class A {}", "export interface A {}", "type A = 1;", "pub struct A;", "enum A {}", "trait A {}"];
    for (const line of types) expect(await routeOf({ "a.ts": line }), line).toBe("DEEP: a new type");
    for (const word of "try catch except rescue finally panic recover Result Either".split(" ")) {
      expect(await routeOf({ "a.ts": ONE }, { "a.ts": `${word}\n` }), word).toBe("DEEP: error handling changed");
    }
    const words = `auth login session token secret credential password key oauth crypto hash sign jwt permission role acl
      migration schema sql query exec eval payment billing charge refund stripe security sanitiz escap csrf xss injection
      deploy infra terraform helm dockerfile ci/`;
    for (const word of words.toUpperCase().split(/\s+/)) {
      expect(await routeOf({ [`${word}x.ts`]: ONE }), word).toContain("DEEP: sensitive path");
    }
  });

  test("a person's choice wins, and `quick` counts as narrowed", async () => {
    const result = await review({ edits: { "auth.ts": lines(9) }, options: { depth: "quick" } });
    expect(result).toMatchObject({ route: { depth: "QUICK", reason: "requested" }, narrowed: "quick" });
  });
});

describe("a specialist that finds nothing", () => {
  const given = (depth) => ({
    options: { depth },
    extra: {
      recollection: {
        reviewers: { testing: { barren: 10, skips: 0 }, security: { barren: 99, skips: 0 } },
        dismissals: [],
      },
    },
  });

  test("is skipped, said so, and leaves no gap; `all` wakes it", async () => {
    const { roles, reviewers, complete } = await hear({ security: [], testing: [] }, given("deep"));
    expect([roles, complete]).toEqual([["security"], true]);
    expect(reviewers[1]).toMatchObject({ id: "testing", state: "skipped", reason: expect.stringContaining("10 runs") });
    expect((await hear({ testing: [] }, given("all"))).roles).toContain("testing");
  });

  test("is skipped after 10 runs, is tried every tenth review, and comes back with a finding", async () => {
    let reviewers = {};
    let ran = "";
    for (let index = 0; index < 31; index++) {
      const replies = { testing: index === 29 ? [finding()] : [] };
      const result = await hear(replies, { extra: { recollection: { reviewers, dismissals: [] } } });
      reviewers = afterRuns(reviewers, result.reviewers);
      ran += result.roles.includes("testing") ? "x" : ".";
    }
    expect(ran).toBe("xxxxxxxxxx.........x.........xx");
  });
});

describe("a plan", () => {
  const given = {
    before: { [CART]: OLD_CART, "plan.md": `${tasks(2)}## Task 7: Totals\nEdit \`${CART}\`.\n` },
    ...withPlan,
  };

  test("reaches all, and `integration` gets the tasks' files on the strong model", async () => {
    const { asked } = await hear({ general: [] }, given);
    expect(asked("general")[0].text).toContain("## Task 7: Totals");
    expect(asked("integration")[0].task).toContain(`7. Totals: ${CART}`);
    expect([asked("general")[0].body.model, asked("integration")[0].body.model]).toEqual([
      "claude-sonnet-5-6",
      "claude-opus-5-6",
    ]);
  });

  test.each([
    [[2, 1], given, [1, 2]],
    [[99], given, [7]],
    [[], given, [7]],
    [[2], {}, []],
  ])("task_ids %j", async (task_ids, rest, taskIds) => {
    expect((await hear({ general: [finding({ task_ids })] }, rest)).findings[0].taskIds).toEqual(taskIds);
  });

  test.each(["gone.md", ".env", "notes.txt", "../plan.md"])("%s is not used, with a warning", async (plan) => {
    const before = { ".env": "PIN=open-sesame\n", "old.env": "PIN=open-sesame\n", "../plan.md": "open-sesame" };
    const edits = { "a.ts": ONE, "notes.txt": { from: "old.env" } };
    const { warnings, requests } = await hear({ general: [] }, { before, edits, options: { plan } });
    expect(warnings).toMatchObject([{ file: plan, configuration: true }]);
    expect(requests[0].text).not.toContain("open-sesame");
  });
});

describe("OpenSpec form", () => {
  const faulty = SPEC.replace(/\n####.*/s, "");

  test("a fault is found by code, keeps its id through a rename, and closes when mended", async () => {
    const first = await hear({}, { edits: { [DELTA]: faulty } });
    expect(first.findings).toMatchObject([{ sources: ["openspec"], lines: { start: 3 }, severity: "IMPORTANT" }]);
    const extra = { earlier: { findings: first.findings, reviewed: first.change } };
    const moved = DELTA.replace("add-cart", "new-cart");
    const renamed = await hear({}, { edits: { [moved]: faulty }, extra });
    expect(renamed.findings).toMatchObject([{ id: first.findings[0].id, path: moved, fixed: null }]);
    const mended = await hear({}, { edits: { [DELTA]: SPEC }, extra });
    expect(mended).toMatchObject({ verdict: "APPROVED", roles: ["openspec"], findings: [{ fixed: { head: "head" } }] });
  });

  test("a fault that was there before is not reported", async () => {
    const { findings } = await hear({}, { before: { [DELTA]: faulty }, edits: { [DELTA]: `${faulty}More.\n` } });
    expect(findings).toEqual([]);
  });

  test("a delta that an earlier push added is still active", async () => {
    const extra = { earlier: { findings: [], reviewed: inMemory({}, { [DELTA]: SPEC }).change } };
    const { asked } = await hear({}, { edits: { [DELTA]: SPEC, "a.ts": ONE }, extra });
    expect(asked("openspec")[0].task).toContain(DELTA);
  });
});

test("a reviewer has ten minutes, and the second opinion five", async () => {
  const deadlines = {};
  const model = {
    async ask({ role, deadlineMs }) {
      deadlines[role] = deadlineMs;
      return { ok: false, failure: "failed", reason: "It was too slow." };
    },
  };
  const jury = { model, secondOpinion: { model, name: "other" }, usage: () => NO_USAGE };
  const { gaps } = await review({ settings: only("general"), extra: { jury } });
  expect(deadlines).toEqual({ general: 600_000, "second-opinion": 300_000 });
  expect(gaps[0]).toBe("`general` did not report. It was too slow.");
});
