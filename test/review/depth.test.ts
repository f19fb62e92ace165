import { describe, expect, test } from "vitest";
import { statusOf } from "../../src/domain/lifecycle.ts";
import { CART, FAULT, finding, hear, inMemory, lines, NEW_CART, OLD_CART, ruling } from "./harness.ts";

const settingsOf = ([{ body }]) => [body.model, body.output_config.effort, body.max_tokens];

describe("the investigator", () => {
  test("has more effort, tokens and turns than the rest", async () => {
    const explore = ({ body }) => (body.tool_choice ? [] : { tools: [{ name: "list_files", input: { path: "" } }] });
    const { asked } = await hear({ general: explore, security: explore });
    expect(settingsOf(asked("general"))).toEqual(["claude-sonnet-5-6", "high", 32_000]);
    expect(settingsOf(asked("security"))).toEqual(["claude-sonnet-5-6", "medium", 16_000]);
    expect([asked("general").length, asked("security").length]).toEqual([12, 6]);
  });

  test("follows the settings, for all reviewers or for one", async () => {
    const before = {
      [CART]: OLD_CART,
      ".mergejury.yml": "effort: low\nreviewers:\n  security: {model: claude-opus-5-6, effort: max}\n",
    };
    const { asked } = await hear({ general: [], security: [] }, { before });
    expect(settingsOf(asked("general"))).toEqual(["claude-sonnet-5-6", "low", 16_000]);
    expect(settingsOf(asked("security"))).toEqual(["claude-opus-5-6", "max", 64_000]);
  });
});

test.each([
  [60, "IMPORTANT", "CONFIRMED", 1, 1],
  [74, "IMPORTANT", "UNCERTAIN", 1, 0],
  [70, "IMPORTANT", "MITIGATED", 1, 0],
  [59, "IMPORTANT", "CONFIRMED", 0, 0],
  [70, "MINOR", "CONFIRMED", 0, 0],
])("at confidence %i, %s and %s: %i verifier calls, %i kept", async (confidence, severity, verdict, calls, kept) => {
  const { asked, findings } = await hear({ general: [finding({ confidence, severity })], verifier: ruling(verdict) });
  expect([asked("verifier").length, findings.length]).toEqual([calls, kept]);
});

test.each([
  ["at the head", { path: CART, quote: "audit( items );" }, "refuted"],
  ["at the base", { path: `./${CART}`, quote: "sum += items.price;" }, "refuted"],
  ["with the diff's gutter", { path: CART, quote: "5     audit(items);\n6     return sum;" }, "refuted"],
  ["made up", { path: CART, quote: "if (!items.count) return 0;" }, "disputed"],
  ["in another file", { path: "src/other.ts", quote: "audit(items);" }, "disputed"],
  ["a bracket", { path: CART, quote: "}" }, "disputed"],
  ["missing", null, "disputed"],
])("a dismissal whose quote is %s leaves the finding %j", async (_, disproof, status) => {
  const { findings } = await hear({ general: [finding()], verifier: ruling("FALSE_POSITIVE", "Guarded.", disproof) });
  expect(findings.map(statusOf)).toEqual([status]);
});

describe("a dismissal that quotes code which the change removed", () => {
  const GUARD = "if (!items.count) return 0;";
  const guarded = { [CART]: OLD_CART.replace("  sum +=", `  ${GUARD}\n$&`) };
  const dismiss = async (reported, disproof, given) => {
    const verifier = ruling("FALSE_POSITIVE", "See the base.", disproof);
    return (await hear({ general: [reported], verifier }, given)).findings.map(statusOf);
  };

  test.each([
    ["a guard", finding(), GUARD],
    ["a guard among lines that stay", finding(), `let sum = 0;\n${GUARD}\nsum += items.price;`],
    ["the very lines whose removal is the claim", finding({ side: "old", evidence: GUARD }), GUARD],
  ])("is no proof if that is %s", async (_, reported, quote) => {
    expect(await dismiss(reported, { path: CART, quote }, { before: guarded })).toEqual(["disputed"]);
  });

  test("is proof if that is the finding's code before it moved", async () => {
    const moved = { before: { "src/old.ts": NEW_CART }, edits: { "src/old.ts": null, [CART]: NEW_CART } };
    const quote = `let sum = 0;\n${FAULT}`;
    expect(await dismiss(finding(), { path: "src/old.ts", quote }, moved)).toEqual(["refuted"]);
  });
});

test("an invalid value costs at most its own finding, with a warning", async () => {
  const other = { evidence: "sum -= items.discount;", start_line: 4, title: "Discount" };
  const { findings, warnings, complete } = await hear({
    general: [
      finding({ confidence: 900 }),
      finding({ ...other, confidence: "0.9", severity: "HIGH", category: "bug" }),
      7,
    ],
  });
  expect(findings.map(({ confidence, severity }) => [confidence, severity])).toEqual([
    [90, "IMPORTANT"],
    [75, "IMPORTANT"],
  ]);
  expect([complete, warnings.length, warnings[0].message]).toEqual([
    true,
    5,
    expect.stringContaining("invalid confidence"),
  ]);
});

test("a description that is cut for the reviewers is said to be", async () => {
  const { warnings } = await hear({ general: [] }, { subject: { body: "word ".repeat(5000) } });
  expect(warnings).toEqual([{ file: null, message: expect.stringContaining("characters of the description") }]);
});

const earlierOf = ({ review, change, complete }) => ({
  findings: review.findings,
  reviewed: complete ? change : null,
  startOver: false,
  overview: review,
  finished: review.finished,
});
const push = (last, edits, replies, head = "next") =>
  hear(replies, {
    source: inMemory({ [CART]: OLD_CART }, edits, { head }),
    options: { depth: "auto" },
    settings: { threshold: 75 },
    extra: { earlier: earlierOf(last) },
  });

describe("after an incomplete review", () => {
  const edits = { [CART]: NEW_CART, "src/a.ts": lines(30), "src/b.ts": lines(31) };

  test("a reviewer that finished reads only what changed, after those that did not", async () => {
    const last = await hear({ general: [finding()], security: { status: 400 }, verifier: { status: 400 } }, { edits });
    const next = await push(last, { ...edits, "src/b.ts": lines(32) }, { general: [], security: [] });
    expect(next.asked("general").map(({ task }) => task.split('kind="files">\n')[1].split("\n<")[0])).toEqual([
      "src/b.ts",
    ]);
    expect(next.asked("security")[0].task).not.toContain("Report only on these files");
    expect([last.complete, next.complete, next.coverage.reviewed.length, next.review.finished]).toEqual([
      false,
      true,
      3,
      undefined,
    ]);
    expect(next.findings).toMatchObject([{ id: last.findings[0].id, verification: { outcome: "confirmed" } }]);
  });

  test("it reads a file again in which a line only moved", async () => {
    const checking = (line) => ({ [CART]: OLD_CART.replace(line, `check(items);\n  ${line}`) });
    const last = await hear({ general: [], security: { status: 400 } }, { edits: checking("audit(items);") });
    const next = await hear(
      { general: [], security: [] },
      { edits: checking("return sum;"), extra: { earlier: earlierOf(last) } },
    );
    expect(next.roles.toSorted()).toEqual(["general", "security"]);
  });

  test("it is not asked at all if nothing changed, and is still not asked after a second failure", async () => {
    const replies = { general: [], security: { status: 400 } };
    const second = await push(await hear(replies, { edits }), edits, replies);
    const third = await push(second, edits, { general: [], security: [] }, "third");
    expect([second.roles, second.complete, third.roles, third.complete]).toEqual([
      ["security"],
      false,
      ["security"],
      true,
    ]);
  });
});

describe("a fixed CRITICAL that no reviewer reports again", () => {
  const critical = { general: [finding({ severity: "CRITICAL" })] };
  const rewritten = NEW_CART.replace(FAULT, "sum += priceOf(items);");
  const guarded = NEW_CART.replace("  let sum", "  items.count ??= 1;\n  let sum");

  test.each([
    ["a force push to the old head", rewritten, "head", "FIXED"],
    ["a revert", rewritten, "revert", "CONFIRMED"],
    ["a revert of its guard", guarded, "revert", "CONFIRMED"],
  ])("comes back by %s", async (_, fix, head, verdict) => {
    const first = await hear(critical);
    const fixed = await push(first, { [CART]: fix }, { verifier: ruling("FIXED") });
    const back = await push(fixed, { [CART]: NEW_CART }, { verifier: ruling(verdict) }, head);
    expect([fixed.gate, back.gate, back.findings.map(({ id }) => id)]).toEqual([
      "CLEAR",
      "BLOCK",
      [first.findings[0].id],
    ]);
  });

  test("stays fixed, with no verifier, through a push that only adds code elsewhere", async () => {
    const fixed = await push(await hear(critical), { [CART]: guarded }, { verifier: ruling("FIXED") });
    const next = await push(fixed, { [CART]: guarded, "src/a.ts": lines(2) }, {}, "third");
    expect([next.gate, next.asked("verifier")]).toEqual(["CLEAR", []]);
  });
});

describe("the walkthrough", () => {
  const edits = { [CART]: NEW_CART, "src/a.ts": lines(30), "src/b.ts": lines(31) };
  const walkthrough = [
    { title: "Totals", text: "Counts items.", paths: [`./${CART}`, "src/made-up.ts"] },
    { title: "Nothing", text: "", paths: ["src/made-up.ts", CART] },
    { title: "Helpers", text: "Routine.", paths: ["src/a.ts", "src/b.ts"], skim: true },
  ];
  const attention = [CART, "src/made-up.ts", "src/a.ts"].map((path) => ({ path, line: 3, text: "Is it right?" }));
  const overview = { json: { summary: "It counts.", walkthrough, attention, findings: [], strengths: attention } };
  const shape = (result) => result.walkthrough.map(({ title, paths, skim }) => [title, paths, skim]);

  test("holds only files of the change, each once, and follows a push", async () => {
    const first = await hear({ overview }, { edits });
    expect(shape(first)).toEqual([
      ["Totals", [CART], false],
      ["Helpers", ["src/a.ts", "src/b.ts"], true],
    ]);
    expect(first.attention.map(({ path, line }) => [path, line])).toEqual([
      [CART, 3],
      ["src/a.ts", 3],
    ]);
    const { "src/a.ts": moved, ...rest } = edits;
    const next = await push(first, { ...rest, "src/moved.ts": moved, "src/c.ts": "let c;\n" }, {});
    expect(next.walkthrough.map(({ paths }) => paths)).toEqual([[CART], ["src/moved.ts", "src/b.ts"], ["src/c.ts"]]);
  });

  test("is left out of a small change", async () => {
    expect(await hear({ overview })).toMatchObject({ walkthrough: [], attention: [] });
  });
});
