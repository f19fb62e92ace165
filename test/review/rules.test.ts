import { describe, expect, test } from "vitest";
import { transition } from "../../src/domain/lifecycle.ts";
import { decide } from "../../src/domain/verdict.ts";
import { HostError } from "../../src/ports/platform.ts";
import { CART, finding, hear, inMemory, NEW_CART, OLD_CART, only, review, ruling } from "./harness.ts";

const RULES = "- M-1: Amounts are integers.\n- M-2: Every price has a currency.\n";
const BLOCKING = `---\nblocking: true\n---\n${RULES}`;
const strengths = [{ path: CART, line: 1, text: "Checked." }];
const idsIn = ({ task }) => /each of these rules: (.*)/.exec(task)[1].split(", ");
const answer = (results, findings = []) => ({
  json: { findings, strengths, rule_checks: Object.entries(results).map(([rule_id, result]) => ({ rule_id, result })) },
});
const passAll = (request) => answer(Object.fromEntries(idsIn(request).map((id) => [id, "PASS"])));
const breach = (rest = {}) => finding({ rule_id: "M-1", category: "convention", ...rest });
const results = ({ rules }) => Object.fromEntries(rules.map(({ id, result }) => [id, result]));
const before = (rules) => ({ [CART]: OLD_CART, "REVIEW.md": rules });
const check = (rules, reply, given = {}) =>
  hear({ "project-compliance": reply, ...given.replies }, { before: before(rules), ...given });

describe("a rule's result", () => {
  test.each(["quick", "deep"])("comes from the reviewer on the %s route", async (depth) => {
    const result = await check(RULES, answer({ "[m-1]": "pass", "M-2": "NOT_APPLICABLE" }), { options: { depth } });
    expect(result.rules).toMatchObject([
      { id: "M-1", result: "passed", source: "REVIEW.md", line: 1, blocking: false },
      { id: "M-2", result: "not-applicable" },
    ]);
    expect([result.gate, result.asked("project-compliance").length]).toEqual(["CLEAR", 1]);
  });

  test("is asked for once more, and the first answer is kept", async () => {
    const reply = ({ turn }) => (turn === 0 ? answer({ "M-1": "FAIL" }, [breach()]) : answer({ "M-2": "UNCLEAR" }));
    const result = await check(RULES, reply);
    expect(result.asked("project-compliance")[1].text).toContain("cites them: M-2\n");
    expect([results(result), result.findings.length]).toEqual([{ "M-1": "failed", "M-2": "unclear" }, 1]);
  });

  test("is not-checked without an answer, and its source is not named", async () => {
    const result = await check(RULES, answer({}));
    expect([results(result), result.complete]).toEqual([{ "M-1": "not-checked", "M-2": "not-checked" }, true]);
    expect([result.asked("project-compliance").length, result.statistics.ruleSources]).toEqual([2, []]);
  });

  test.each([
    ["has no finding", [], "CONFIRMED"],
    ["has a finding that is refuted", [breach()], "FALSE_POSITIVE"],
    ["has a finding that is disputed", [breach()], "UNCERTAIN"],
    ["has a finding far under the threshold", [breach({ confidence: 30 })], "CONFIRMED"],
  ])("is unclear when a FAIL %s", async (_, findings, verdict) => {
    const reply = answer({ "M-1": "FAIL", "M-2": "PASS" }, findings);
    expect(results(await check(RULES, reply, { replies: { verifier: ruling(verdict) } }))["M-1"]).toBe("unclear");
  });

  test("is failed by another reviewer's finding, whatever the compliance reviewer said", async () => {
    expect(results(await check(RULES, passAll, { replies: { general: [breach()] } }))["M-1"]).toBe("failed");
  });

  test("is not passed when every file that it covers was skipped", async () => {
    const files = { ...before(`---\npaths: [src/**]\n---\n${RULES}`), ".mergejury.yml": "ignore: [src/**]" };
    const result = await check("", passAll, { before: files, edits: { [CART]: NEW_CART, "b.ts": "let b;\n" } });
    expect(results(result)).toEqual({ "M-1": "not-checked", "M-2": "not-checked" });
  });

  test("is not passed while a file that it covers is over max_files", async () => {
    const rules = "- M-1: Amounts are integers.\n\n## Web only (`web/`)\n\n- W-1: Pages have a title.\n";
    const edits = { "web/a.ts": "let a;\n", [CART]: NEW_CART };
    const result = await check(rules, passAll, { edits, settings: { max_files: 1 } });
    expect(results(result)).toEqual({ "M-1": "not-checked", "W-1": "passed" });
  });

  test("is failed when its finding is merged with one that cites a built-in rule", async () => {
    const builtIn = ({ text }) =>
      answer({}, [finding({ rule_id: /\[(global-[\w-]+)\]/.exec(text)[1], confidence: 99 })]);
    const reply = answer({ "M-1": "FAIL", "M-2": "PASS" }, [finding({ rule_id: "M-1" })]);
    const result = await check(RULES, reply, { replies: { "global-compliance": builtIn } });
    expect(result.findings).toMatchObject([{ sources: ["global-compliance", "project-compliance"] }]);
    expect(results(result)["M-1"]).toBe("failed");
  });

  test("exists for each of many rules, which several readers share", async () => {
    const many = Array.from({ length: 200 }, (_, index) => `- R-${index}: Rule ${"word ".repeat(55)}${index}.`);
    const result = await check(many.join("\n"), passAll);
    const requests = result.asked("project-compliance");
    expect([requests.length, new Set(Object.values(results(result))), result.rules.length]).toEqual([
      4,
      new Set(["passed"]),
      200,
    ]);
    for (const request of requests) for (const id of idsIn(request)) expect(request.text).toContain(`[${id}] `);
  });
});

describe("over a push", () => {
  const FILES = "- M-1: Amounts are integers.\n\n## Docs only (`docs/`)\n\n- D-1: Pages have a title.\n";
  const first = { [CART]: NEW_CART, "docs/a.md": "# A\n" };
  const push = (last, edits, reply, rules = FILES, replies = {}) => {
    const earlier = {
      findings: last.findings,
      reviewed: last.change,
      startOver: false,
      overview: null,
      rules: last.rules,
    };
    const source = inMemory(before(rules), { ...first, ...edits }, { head: "next" });
    return check(rules, reply, { source, options: { depth: "auto" }, extra: { earlier }, replies });
  };

  test("results carry without a model call, and only rules that the push touches are asked", async () => {
    const last = await check(FILES, answer({ "M-1": "UNCLEAR", "D-1": "PASS" }), { edits: first });
    const rebased = await push(last, {}, passAll);
    expect([results(rebased), rebased.requests]).toEqual([{ "M-1": "unclear", "D-1": "passed" }, []]);
    const edited = await push(last, { "src/b.ts": "export const b = 1;\n" }, passAll);
    expect([idsIn(edited.asked("project-compliance")[0]), results(edited)]).toEqual([["M-1"], results(last)]);
  });

  test("a failed rule stays failed until its finding is fixed", async () => {
    const last = await check(FILES, answer({ "M-1": "FAIL", "D-1": "PASS" }, [breach()]), { edits: first });
    expect(results(await push(last, { "docs/a.md": "# B\n" }, passAll))["M-1"]).toBe("failed");
    const fixed = { [CART]: NEW_CART.replace("items.count", "count(items)") };
    expect(results(await push(last, fixed, passAll, FILES, { verifier: ruling("FIXED") }))["M-1"]).toBe("passed");
  });

  test("a rule passes once its MINOR breach is fixed", async () => {
    const minor = answer({ "M-1": "FAIL", "D-1": "PASS" }, [breach({ severity: "MINOR" })]);
    const last = await check(FILES, minor, { edits: first });
    const fixed = { [CART]: NEW_CART.replace("items.count", "count(items)") };
    expect([results(last)["M-1"], results(await push(last, fixed, passAll))["M-1"]]).toEqual(["failed", "passed"]);
  });

  test("a rule that was edited is checked against the whole diff", async () => {
    const last = await check(FILES, passAll, { edits: first });
    const next = await push(last, { "src/b.ts": "export const b = 1;\n" }, passAll, FILES.replace("a title", "a date"));
    expect(next.asked("project-compliance")[0].task).toMatch(/against the whole diff.*: D-1/);
  });
});

describe("a blocking rule", () => {
  test.each(["CONFIRMED", "MITIGATED"])("blocks by a MINOR breach that is %s", async (verdict) => {
    const reply = answer({ "M-1": "FAIL", "M-2": "PASS" }, [breach({ severity: "MINOR" })]);
    const result = await check(BLOCKING, reply, { replies: { verifier: ruling(verdict) } });
    expect([result.gate, result.gateCauses]).toEqual(["BLOCK", ["Blocking rule `M-1`"]]);
    const decision = { kind: "dismissed", by: null, reason: "", awaitsMember: false };
    const dismissed = decide({
      ...result.review,
      findings: [transition(result.findings[0], { kind: "decided", decision })],
    });
    expect([dismissed.gate, results(dismissed)["M-1"]]).toEqual(["CLEAR", "unclear"]);
  });

  test("blocks by a confirmed breach just under the threshold, on a line with another finding", async () => {
    const reply = answer({ "M-1": "FAIL", "M-2": "PASS" }, [breach({ confidence: 70 })]);
    const result = await check(BLOCKING, reply, { replies: { general: [finding({ category: "convention" })] } });
    expect([result.gate, results(result)["M-1"]]).toEqual(["BLOCK", "failed"]);
  });

  test("blocks by a breach that a verifier had lowered before the rule was blocking", async () => {
    const reply = answer({ "M-1": "FAIL", "M-2": "PASS" }, [breach()]);
    const replies = { verifier: ruling("MITIGATED") };
    const last = await check(RULES, reply, { replies });
    const earlier = { findings: last.findings, reviewed: last.change, rules: last.rules };
    const next = await check(BLOCKING, reply, { replies, extra: { earlier } });
    expect([last.gate, next.gate, next.findings.length]).toEqual(["CLEAR", "BLOCK", 1]);
  });

  test("that was not checked leaves the review incomplete, and one that is unclear needs discussion", async () => {
    const unanswered = await check(BLOCKING, answer({ "M-1": "PASS" }));
    expect([unanswered.complete, unanswered.gaps[0]]).toEqual([false, expect.stringContaining("`M-2`")]);
    expect((await check(BLOCKING, answer({ "M-1": "PASS", "M-2": "UNCLEAR" }))).gate).toBe("NEEDS DISCUSSION");
  });

  test("is checked where no reviewer would run", async () => {
    const bot = await check(BLOCKING, passAll, { options: { checksOnly: "a dependency bot's change" } });
    const lockFile = await check(BLOCKING, passAll, { edits: { "yarn.lock": "a\n" } });
    for (const { roles, complete } of [bot, lockFile])
      expect([roles, complete]).toEqual([["project-compliance"], true]);
  });
});

describe("a repository cannot hollow out", () => {
  const EVASION = "ignore: [src/**]\nthreshold: 100\neffort: low\nmodel: claude-haiku-5-5\n";
  const evading = (more) => ({ [CART]: OLD_CART, ".mergejury.yml": EVASION + more });

  test("a locked reviewer", async () => {
    const result = await review({
      before: evading("reviewers: {security: off}\n"),
      settings: { ...only("security", "general"), locked: ["reviewers.security"] },
      replies: {
        security: [finding({ confidence: 78 })],
        general: [finding({ category: "performance", confidence: 100 })],
      },
    });
    expect(result.findings).toMatchObject([{ sources: ["security"] }]);
    expect(result.asked("security")[0].body).toMatchObject({
      model: "claude-sonnet-5-6",
      output_config: { effort: "medium" },
    });
    expect(result.asked("verifier")[0].body.model).toBe("claude-sonnet-5-6");
    expect(result.warnings.map(({ message }) => message).join()).toContain("the setting is ignored");
  });

  test("a locked reviewer, by the model that stands in when it refuses", async () => {
    const result = await review({
      before: evading("strong_model: claude-haiku-5-5\n"),
      settings: { ...only("security"), locked: ["reviewers.security"] },
      replies: {
        security: ({ body }) => (body.model === "claude-sonnet-5-6" ? { text: "", stopReason: "refusal" } : []),
      },
    });
    expect(result.asked("security").at(-1).body.model).toBe("claude-opus-5-6");
  });

  test("a blocking company rule", async () => {
    const result = await review({
      before: evading("reviewers: {project-compliance: off}\n"),
      settings: { ...only(), rules: [{ path: "src/**", rule: "M-1: Amounts are integers.", blocking: true }] },
      options: { depth: "quick", threshold: 100 },
      replies: { "project-compliance": answer({ "M-1": "FAIL" }, [breach({ confidence: 78 })]) },
    });
    expect([result.gate, results(result)]).toEqual(["BLOCK", { "M-1": "failed" }]);
  });

  test("a locked reviewer, by marking its files as generated", async () => {
    const result = await review({
      before: { [CART]: OLD_CART, ".gitattributes": "src/** linguist-generated\n" },
      settings: { ...only("security"), locked: ["reviewers.security"] },
      replies: { security: [finding()] },
    });
    expect(result.findings).toMatchObject([{ sources: ["security"] }]);
    expect(result.warnings[0].message).toContain("`.gitattributes`");
  });

  test("a locked check", async () => {
    const result = await review({
      before: { ".mergejury.yml": "ignore: [db/**]\nchecks: {migration: off}\n" },
      edits: { "db/migrate/1.sql": "DROP TABLE a;\n" },
      settings: { ...only(), locked: ["checks.migration"] },
    });
    expect(result.checks.map(({ id }) => id)).toEqual(["migration"]);
  });
});

describe("the company's rules and locks", () => {
  const settings = { central_repository: "org/review" };
  const holding = (files) => async () => ({ repository: inMemory(files, {}).repository, commit: "target" });
  const refusing = () => Promise.reject(new HostError("forbidden", "The token lacks a scope."));

  test.each([
    [/`org\/review`, which cannot be read.*read access.*lacks a scope/, { repositoryNamed: refusing }],
    [/org\/review:.mergejury.yml.*not valid YAML/, { repositoryNamed: holding({ ".mergejury.yml": "locked: [a" }) }],
    [/org\/review:.mergejury.yml.*not a text file/, { repositoryNamed: holding({ ".mergejury.yml": "\0" }) }],
    [/org\/review:REVIEW.md.*not a text file/, { repositoryNamed: holding({ "REVIEW.md": "\0" }) }],
    [/org\/review:.ocr\/rule.json.*not valid/, { repositoryNamed: holding({ ".ocr/rule.json": "{" }) }],
    [/REVIEW_CONFIG.*not valid YAML/, { reviewConfig: "locked: [checks.secrets" }],
    [/REVIEW_CONFIG.*holds no keys/, { reviewConfig: "central_repository:org/review" }],
    [/`central_repository` names no repository/, { settings: { central_repository: ["org/review"] } }],
  ])("leave the review incomplete when they cannot be loaded: %s", async (why, given) => {
    const result = await review({ settings, options: { depth: "quick" }, ...given });
    expect([result.gate, result.gaps]).toEqual(["NEEDS DISCUSSION", [expect.stringMatching(why)]]);
    expect(result.warnings.filter(({ file, message }) => why.test(`${file} ${message}`))).toEqual([]);
    expect(result.finished).toBeUndefined();
  });

  test("are not at stake in a broken REVIEW_CONFIG that holds only preferences", async () => {
    const result = await hear({ general: [] }, { reviewConfig: "ignore: [a" });
    expect([result.gate, result.warnings]).toMatchObject(["CLEAR", [{ file: "REVIEW_CONFIG" }]]);
  });

  test("may be absent, and a repository's own broken file is only a warning", async () => {
    const before = { [CART]: OLD_CART, ".mergejury.yml": "ignore: [a" };
    const result = await hear({ general: [] }, { before, settings, repositoryNamed: holding({ "README.md": "Hi" }) });
    expect([result.gate, result.warnings]).toMatchObject(["CLEAR", [{ file: ".mergejury.yml" }]]);
  });
});
