import fc from "fast-check";
import { expect, test } from "vitest";
import { parseRuleFile } from "../../src/rules/parse/rule-file.ts";

const parse = (text) => parseRuleFile(text, () => undefined);
const SAMPLE = `---
description: House rules
globs: *.ts, web/**
---
# CLAUDE.md
<!-- - not a rule @hidden.md -->
## Errors
Never:
- swallow an error
  - even in tests
- [ ] log \`@token\`

Wrap errors
like this

\`\`\`
# no heading @code.md
\`\`\`
@docs/style.md
## Money is never a float
`;

test("rules carry their line, headings and lead-in", () => {
  const { rules, paths, imports } = parse(SAMPLE);
  expect(rules.map(({ line, text }) => [line, text])).toEqual([
    [9, "Errors > Never: swallow an error - even in tests"],
    [11, "Errors > Never: log `@token`"],
    [13, "Errors: Wrap errors like this\n# no heading @code.md"],
    [20, "Money is never a float"],
  ]);
  expect(paths).toEqual(["*.ts", "web/**"]);
  expect(imports).toEqual([{ path: "docs/style.md", line: 19 }]);
});

test("a byte order mark and other line endings change nothing", () => {
  for (const ending of ["\r\n", "\r"]) expect(parse(`\uFEFF${SAMPLE.replaceAll("\n", ending)}`)).toEqual(parse(SAMPLE));
});

test("every bullet becomes one rule, on its own line", () => {
  const block = fc.tuple(fc.constantFrom("- ", "* ", "1. ", "• ", "## "), fc.stringMatching(/^[a-z]{1,12}$/));
  const property = fc.property(fc.array(block), (blocks) => {
    const expected = blocks.flatMap(([marker, word], index) =>
      marker === "## " ? [] : [{ line: 2 * index + 1, text: expect.stringMatching(`${word}$`) }],
    );
    expect(parse(blocks.map((parts) => parts.join("")).join("\n\n")).rules).toMatchObject(expected);
  });
  fc.assert(property, { seed: 4 });
});

test.each([
  ["- Leave no `<!-- TODO -->` in a page. <!-- Agreed in May -->", "Leave no `<!-- TODO -->` in a page."],
  ["Never write `<!--` in a template, as it is sent.", "Never write `<!--` in a template, as it is sent."],
  ["## W-1: Pages open so\n```html\n<!-- Licence -->\n```", "Pages open so\n```html\n<!-- Licence -->\n```"],
])("a comment in code is part of its rule: %j", (text, expected) => {
  expect(parse(text).rules).toMatchObject([{ text: expected }]);
});

test("any text gives rules in order, on lines that exist", () => {
  const unit = fc.constantFrom(
    "\n",
    "- ",
    "> ",
    "# ",
    "```",
    "---\n",
    "paths: ",
    "  ",
    "a",
    ":",
    "@",
    "<!--",
    "-->",
    "[",
    "*",
  );
  const property = fc.property(fc.string({ unit, maxLength: 80, size: "max" }), (text) => {
    const lines = parse(text).rules.map(({ line }) => line);
    expect(lines).toEqual(lines.toSorted((a, b) => a - b));
    expect(Math.max(0, ...lines)).toBeLessThanOrEqual(text.split("\n").length);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

test.each(["> ", "- ", "[", "*a", "`a``", "a <!--", "@a "])("a megabyte of %j is cut and reported", (unit) => {
  const messages = [];
  const { rules } = parseRuleFile(unit.repeat(1_000_000 / unit.length), (_, message) => void messages.push(message));
  expect(messages[0]).toMatch(/first 64 KB/);
  expect(rules.map(({ text }) => text).join("").length).toBeLessThan(4100);
});

test.each([
  ["- GO-002: Wrap errors", [["GO-002", "Wrap errors"]]],
  [
    "- **GO-002** Wrap errors\n- [GO-3] Two\n- **GO-4: Title** three",
    [
      ["GO-002", "Wrap errors"],
      ["GO-3", "Two"],
      ["GO-4", "**Title** three"],
    ],
  ],
  [
    "GO-1: One\nwrapped\nGO-2 - Two",
    [
      ["GO-1", "One wrapped"],
      ["GO-2", "Two"],
    ],
  ],
  ["GO-1: Never:\n- panic\n- exit", [["GO-1", "Never: - panic - exit"]]],
  [
    "# Go\n## GO-1: Errors\nWrap them.\n\n- Always\n## Other\nText",
    [
      ["GO-1", "Go: Errors\nWrap them.\n\n- Always"],
      [undefined, "Go > Other: Text"],
    ],
  ],
  [
    "- UTF-8: always\n- ISO-8601 dates only",
    [
      [undefined, "UTF-8: always"],
      [undefined, "ISO-8601 dates only"],
    ],
  ],
  [
    "Logs:\n\n| ID | Rule |\n|---|:-:|\n| L-1 | No `a\\|b` |\n| 2 | Two |",
    [
      ["L-1", "Logs: Rule: No `a|b`"],
      [undefined, "Logs: ID: 2; Rule: Two"],
    ],
  ],
  [
    "<never>\n- panic\n</never>\n\nText",
    [
      [undefined, "never: panic"],
      [undefined, "Text"],
    ],
  ],
  ["1. In logs:\n  - no names", [[undefined, "In logs: no names"]]],
  ["Use cents\n\nBad:\n```\n1.5\n```", [[undefined, "Use cents\nBad:\n1.5"]]],
  [`Like this\n\`\`\`\n${"x".repeat(900)}\n\`\`\``, [[undefined, `Like this\n${"x".repeat(900)}`]]],
])("ids, tables and examples: %#", (text, expected) => {
  expect(parse(text).rules.map((rule) => [rule.id, rule.text])).toEqual(expected);
});
