import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findQuote, wholeFilePassage } from "../../src/review/locate/quote.ts";
import { squeeze } from "../../src/text/strings.ts";
import { githubToken } from "../secrets/samples.ts";
import { CART, FAULT, finding, hear, LONG, lines, NEW_CART, OLD_CART, onLines } from "./harness.ts";

const placeOf = ({ lines }) => lines && `${lines.side} ${lines.start}-${lines.end}`;

describe("grounding", () => {
  test.each([
    ["a wrong line number", { start_line: 90 }, "new 3-3"],
    ["other white space", { evidence: "\tsum+=items.price\n *  items.count;\r\n" }, "new 3-3"],
    ["part of a line", { evidence: "items.discount" }, "new 4-4"],
    ["an added line and the unchanged one after it", { evidence: "sum -= items.discount;\naudit(items);" }, "new 4-5"],
    ["a removed line", { side: "old", evidence: "sum += items.price;" }, "old 3-3"],
    ["a removed line, said to be new", { evidence: "sum += items.price;" }, "old 3-3"],
    ["a fence", { evidence: `\`\`\`ts\n${FAULT}\n\`\`\`` }, "new 3-3"],
    ["the diff's gutter", { evidence: `2     let sum = 0;\n3 -   sum += items.price;\n3 +   ${FAULT}` }, "new 2-3"],
    ["an ellipsis", { evidence: `${FAULT}\n  // ...\nreturn sum;` }, "new 3-3"],
    ["a diff's prefix on the path", { path: `b/${CART}` }, "new 3-3"],
    ["the file's name alone", { path: "cart.ts" }, "new 3-3"],
    ["no path and no quote", { path: null, evidence: "" }, null],
  ])("keeps %s", async (_, given, place) => {
    const { findings, warnings } = await hear({ general: [finding(given)] });
    expect(findings.map((one) => [placeOf(one), one.confidence, one.path])).toEqual([[place, 85, place && CART]]);
    expect(warnings).toEqual([]);
  });

  test.each([
    ["what is tagged PRE-EXISTING", { tag: "PRE-EXISTING" }],
    ["an unchanged line of the diff", { evidence: "audit(items);" }],
    ["an unchanged line far from the diff", { evidence: "const value15 = compute(15);" }],
    ["an unchanged file", { path: "src/other.ts", evidence: "const value1 = compute(1);" }],
  ])("drops %s", async (_, given) => {
    const before = { [CART]: OLD_CART + lines(20), "src/other.ts": lines(3) };
    const replies = { general: [finding({ severity: "CRITICAL", confidence: 100, ...given })] };
    const result = await hear(replies, { before, edits: { [CART]: NEW_CART + lines(20) } });
    expect(result).toMatchObject({ findings: [], warnings: [], roles: ["general"], statistics: { filtered: 1 } });
  });

  test.each([{ evidence: "invented();" }, { evidence: "" }, { path: "src/none.ts" }])(
    "not found: %j",
    async (given) => {
      const replies = { general: [finding({ confidence: 95, replacement: "x();", ...given })] };
      const { findings, warnings } = await hear(replies, { options: { threshold: 65 } });
      expect(findings).toMatchObject([{ confidence: 65, lines: null, replacement: null }]);
      expect(warnings).toMatchObject([{ file: given.path ?? CART, message: expect.stringContaining("not found") }]);
    },
  );

  test("the match nearest the claimed line wins", async () => {
    const edits = { [CART]: lines(30, (index) => (index % 10 === 0 ? FAULT : `step${index}();`)) };
    const { findings } = await hear({ general: [finding({ start_line: 13 })] }, { before: {}, edits });
    expect(findings.map(placeOf)).toEqual(["new 11-11"]);
  });

  test("a quote that runs past the diff is placed on the part that the diff shows", async () => {
    const text = lines(20).replace("compute(9)", "compute(-9)");
    const { findings } = await hear(
      { general: [finding({ evidence: text })] },
      { before: { [CART]: lines(20) }, edits: { [CART]: text } },
    );
    expect(findings.map(placeOf)).toEqual(["new 7-13"]);
    expect(findings[0].code).toEqual(text.split("\n").slice(6, 13));
  });

  test("any run of lines is found where it is, whatever its white space", () => {
    const line = fc.stringMatching(/^[ \t]{0,2}[ab;é😀]{1,3}( [ab])?$/u);
    const space = fc.constantFrom("", " ", "\t", "\r\n", "\n\n");
    fc.assert(
      fc.property(
        fc.array(line, { minLength: 1, maxLength: 30 }),
        fc.nat(),
        fc.nat(3),
        space,
        (texts, at, more, gap) => {
          const start = at % texts.length;
          const quote = texts.slice(start, start + more + 1).join(gap);
          const matches = findQuote([wholeFilePassage(texts.join("\r\n"), "new")], quote, start + 1);
          expect(matches[0].lines).toEqual({
            side: "new",
            start: start + 1,
            end: Math.min(texts.length, start + more + 1),
          });
          for (const { code } of matches) expect(squeeze(code.join(""))).toContain(squeeze(quote));
        },
      ),
      { seed: 7, numRuns: 500 },
    );
  });
});

describe("a compliance finding", () => {
  const before = {
    "CLAUDE.md":
      "# Rules\n- P-1: Keep money in cents.\n\n## Front end only (`web/`)\n- P-2: Never call fetch directly.\n",
  };
  const edits = { "api/a.ts": `${FAULT}\n`, "web/a.ts": `${FAULT}\n` };

  test.each([
    ["P-1", "api/a.ts", "Keep money in cents."],
    ["[p-1]", "api/a.ts", "Keep money in cents."],
    ["P-2", "web/a.ts", "Never call fetch directly."],
    ["P-2", "api/a.ts", null],
    ["P-9", "api/a.ts", null],
    [null, "api/a.ts", null],
  ])("that cites %s in %s", async (rule_id, path, text) => {
    const { findings } = await hear({ "project-compliance": [finding({ rule_id, path })] }, { before, edits });
    expect(findings.map(({ rule }) => rule.text)).toEqual(text ? [expect.stringContaining(text)] : []);
  });

  test("another reviewer's finding is kept, without the rule that does not cover it", async () => {
    const { findings } = await hear({ general: [finding({ rule_id: "P-2", path: "api/a.ts" })] }, { before, edits });
    expect(findings).toMatchObject([{ rule: null }]);
  });

  test("front-end rules are not even shown for a change to api/", async () => {
    const nested = { ...before, "web/CLAUDE.md": "## Front end only\n- Use design tokens.\n" };
    const [{ text }] = (await hear({}, { before: nested, edits: { "api/a.ts": FAULT } })).requests;
    expect(text).toMatch(/\[P-1\] .*Keep money in cents/);
    expect(text).not.toMatch(/design tokens|\] .*fetch directly/);
  });
});

test.each([
  ["IMPORTANT", 75, {}, 1],
  ["IMPORTANT", 59, {}, 0],
  ["MINOR", 74, {}, 0],
  ["CRITICAL", 60, {}, 1],
  ["CRITICAL", 59, {}, 0],
  ["CRITICAL", 60, { options: { threshold: 100 } }, 1],
  ["IMPORTANT", 74, { settings: { threshold: 90 } }, 0],
  ["IMPORTANT", 50, { settings: { threshold: 90 }, options: { threshold: 50 } }, 1],
])("the filter: %s at %i with %j", async (severity, confidence, given, kept) => {
  const { findings, asked, statistics } = await hear({ general: [finding({ severity, confidence })] }, given);
  expect([findings.length, asked("verifier").length, statistics.filtered]).toEqual([kept, kept, 1 - kept]);
});

test("a review limited to paths keeps no finding outside them, and lists the other files", async () => {
  const given = { options: { paths: ["src/car"] }, edits: { [CART]: NEW_CART, "src/car/a.ts": "a;\n" } };
  const { findings, coverage, narrowed } = await hear({ general: [finding()] }, given);
  expect([findings, narrowed]).toEqual([[], "only `src/car`"]);
  expect(coverage).toMatchObject({ reviewed: ["src/car/a.ts"], skipped: [{ path: CART, gap: false }] });
});

describe("merging", () => {
  const aboutTests = { category: "test" };
  test.each([
    ["a shared line and category", [onLines(1, 2)], [onLines(2, 3)], 1, 0],
    [
      "a chain of shared lines",
      [onLines(1, 2), onLines(3, 4, { title: "Fault 1" })],
      [onLines(2, 3, { confidence: 80 })],
      1,
      0,
    ],
    ["neighbouring lines", [onLines(1)], [onLines(2)], 2, 0],
    ["one reviewer's two faults on a line", [onLines(1), onLines(1, 1, { title: "Another" })], [], 2, 0],
    ["a shared line across categories", [onLines(1)], [onLines(1, 1, aboutTests)], 2, 1],
    ["three findings", [onLines(1), onLines(2)], [onLines(3)], 3, 0],
    ["a finding that names the line of another", [onLines(1)], [{ ...onLines(3), also_at: [`${CART}:1`] }], 2, 1],
    ["four findings", [onLines(1), onLines(2)], [onLines(3), onLines(4)], 4, 1],
  ])("%s", async (_, general, security, left, dedups) => {
    const { findings, asked } = await hear({ general, security }, LONG);
    expect([findings.length, asked("dedup").length]).toEqual([left, dedups]);
    expect(new Set(findings.map(({ id }) => id)).size).toBe(left);
  });

  test("the most severe, then most confident, is kept for the group, with its score unchanged", async () => {
    const critical = (confidence) => [finding({ severity: "CRITICAL", confidence, title: `At ${confidence}` })];
    const result = await hear({
      general: [finding({ confidence: 99 })],
      security: critical(80),
      testing: critical(82),
    });
    expect(result.findings).toMatchObject([
      { title: "At 82", confidence: 82, sources: ["testing", "security", "general"] },
    ]);
    expect(result.statistics.merged).toBe(2);
    expect(result.reviewers.map(({ reported, kept }) => [reported, kept])).toEqual([
      [1, 1],
      [1, 1],
      [1, 1],
    ]);
  });

  const four = {
    general: [onLines(1), onLines(5), onLines(7)],
    testing: [onLines(9, 9, { ...aboutTests, severity: "CRITICAL" })],
  };

  test("dedup joins one root cause, with every location, category and reviewer; odd ids are passed over", async () => {
    const dedup = ({ task }) => {
      const idOf = (title) => JSON.parse(task.split("\n").find((row) => row.includes(title))).id;
      return { json: { groups: [[idOf("Fault 1"), idOf("Fault 9"), "f99"], [idOf("Fault 9"), idOf("Fault 5")], []] } };
    };
    const { findings } = await hear({ ...four, dedup }, LONG);
    const joined = {
      categories: ["test", "correctness"],
      sources: ["testing", "general"],
      alsoAt: [{ path: CART, line: 1 }],
    };
    expect(findings).toMatchObject([{ title: "Fault 9", ...joined }, { title: "Fault 5" }, { title: "Fault 7" }]);
  });

  test("a failed dedup loses nothing", async () => {
    const { findings, complete } = await hear({ ...four, dedup: { text: "No." } }, LONG);
    expect([findings.length, complete]).toEqual([4, true]);
  });
});

describe("a replacement", () => {
  const FIX = "sum += items.price * (items.count ?? 1);";
  const [TWO, exact] = [`${FAULT}\n  sum -= items.discount;`, { evidence: `  ${FAULT}` }];

  test.each([
    ["exact", `  ${FIX}\r\n`, exact, `  ${FIX}`],
    ["trimmed like its quote", FIX, {}, `  ${FIX}`],
    ["indented, though its quote is not", `  ${FIX}`, {}, `  ${FIX}`],
    ["a block at the margin", "if (a) {\n  b();\n}", {}, "  if (a) {\n    b();\n  }"],
    ["trimmed on its first line only", "a();\n  b();", { evidence: TWO, end_line: 4 }, "  a();\n  b();"],
    ["of unclear depth", "a()\n  .b();", {}, null],
    ["in another indentation than the file's", `\t${FIX}`, { evidence: `\t${FAULT}` }, null],
    ["empty", "", {}, null],
    ["blank", " \n", {}, null],
    ["unchanged", `  ${FAULT} `, exact, null],
    ["unchanged but trimmed", FAULT, {}, null],
    ["cut short in a call", "sum += add(items.price,", {}, null],
    ["cut short at an operator", "sum += items.price *", {}, null],
    ["cut short in a string", 'sum += items["pri', {}, null],
    ["cut short by an ellipsis", `  ${FIX}\n  // ... rest as before`, exact, null],
    ["fenced", `\`\`\`ts\n${FIX}\n\`\`\``, exact, null],
    ["for part of a line", "items.count ?? 1", { evidence: "items.count" }, null],
    ["for more lines than were quoted", FIX, { end_line: 5 }, null],
    ["repeating the next line", `  ${FIX}\n  sum -= items.discount;`, exact, null],
    ["for a removed line", FIX, { side: "old", evidence: "sum += items.price;" }, null],
    ["with a key in it", `use("${githubToken}");`, {}, null],
  ])("%s", async (_, replacement, rest, expected) => {
    const { findings } = await hear({ general: [finding({ severity: "MINOR", replacement, ...rest })] });
    expect(findings[0].replacement).toBe(expected);
  });
});
