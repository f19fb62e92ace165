import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { diffContents, diffTexts, parseHunks } from "../../src/domain/hunks.ts";

const rows = (hunks) =>
  hunks
    .flatMap(({ lines }) => lines)
    .map(({ kind, oldLine, newLine, text }) => `${kind} ${oldLine} ${newLine} ${text}`);

/** Makes the new lines from the old, and checks each counter on the way. */
function patched(before, hunks) {
  const after = [];
  let used = 0;
  for (const { kind, text, oldLine, newLine } of hunks.flatMap(({ lines }) => lines)) {
    while (used < oldLine - 1) after.push(before[used++]);
    expect([oldLine, newLine]).toEqual([used + 1, after.length + 1]);
    if (kind !== "added") expect(text).toBe(before[used++]);
    if (kind !== "removed") after.push(text);
  }
  return [...after, ...before.slice(used)];
}

describe("a unified diff", () => {
  it.each([
    ["counts left out", "@@ -1 +1 @@ f()\n-a\n+b\n", ["removed 1 1 a", "added 2 1 b"]],
    ["file headers", "--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+a", ["added 1 1 a"]],
    ["content like file headers", "@@ -4 +4 @@\n--- a\n+++ b\n", ["removed 4 4 -- a", "added 5 4 ++ b"]],
    ["no final newline", "@@ -1 +1 @@\n-a\n\\ No newline\n+b\n\\ No newline\n", ["removed 1 1 a", "added 2 1 b"]],
    ["a byte order mark and CRLF", "@@ -1 +1,2 @@\n \uFEFFa\r\n+b\r\n", ["context 1 1 a", "added 2 2 b"]],
    ["a blank line that lost its space", "@@ -7 +7,2 @@\n\n+b\n", ["context 7 7 ", "added 8 8 b"]],
    ["no context", "@@ -3,0 +4 @@\n+a\n@@ -9 +9,0 @@\n-b\n", ["added 4 4 a", "removed 9 10 b"]],
  ])("is read with %s", (_, diff, expected) => expect(rows(parseHunks(diff))).toEqual(expected));

  it.each(["@@ -1,2 +1,2 @@\n a\n", "@@ -1,2 +1,2 @@\n a\n@@ -9 +9 @@\n b\n", "@@ -1 +1 @@\n-a\n-b\n+c\n"])(
    "is refused when it does not hold what it promises: %j",
    (diff) => expect(parseHunks(diff)).toBeNull(),
  );
});

describe("a diff of two texts", () => {
  it("leads from one to the other", () => {
    const lines = fc.array(fc.constantFrom("a", "b", "", "\\ x", "-- c", "@@ -1 +1 @@"), {
      maxLength: 30,
      size: "max",
    });
    const property = fc.property(lines, lines, fc.constantFrom("\n", "\r\n"), (before, after, ending) => {
      const text = (list) => list.map((line) => line + ending).join("");
      expect(patched(before, diffTexts(text(before), text(after)))).toEqual(after);
    });
    fc.assert(property, { seed: 7, numRuns: 200 });
  });

  const unique = Array.from({ length: 14_000 }, (_, index) => `line ${index}`);
  const repeated = fc.sample(fc.constantFrom(..."abcdefghij"), { seed: 7, numRuns: 14_000 });
  const edited = (lines) => lines.map((line, index) => (index % 13 === 0 && index <= 13_000 ? `${line}!` : line));
  it.each([
    ["1,001 scattered edits", unique, edited(unique), 2002],
    ["1,001 scattered edits among repeated lines", repeated, edited(repeated), 2002],
    ["1,400 swapped pairs", unique, unique.map((line, index) => (index % 10 < 2 ? unique[index ^ 1] : line)), 2800],
    ["3,000 moved lines", unique, [...unique.slice(3000), ...unique.slice(0, 3000)], 6000],
    ["3,000 repeated lines cut out", repeated, [...repeated.slice(1, 2000), ...repeated.slice(5000, -1)], 3002],
  ])("blames no untouched line after %s", (_, before, after, changed) => {
    const hunks = diffTexts(`${before.join("\n")}\n`, `${after.join("\n")}\n`);
    expect(rows(hunks).filter((row) => !row.startsWith("context"))).toHaveLength(changed);
    expect(patched(before, hunks)).toEqual(after);
  });

  it("keeps an insertion in one piece, and notices a new final line break", () => {
    const kinds = (before, after) =>
      diffTexts(before, after)[0]
        .lines.map(({ kind }) => kind[0])
        .join("");
    expect([kinds("a\n\nb\n", "a\nx\n\ny\n\nb\n"), kinds("a", "a\n")]).toEqual(["caaacc", "ra"]);
  });

  it("replaces all the lines of a rewritten file but those that stay", () => {
    const version = (word) => ["top", ...Array.from({ length: 1100 }, (_, index) => `${word} ${index}`), "end"];
    const hunks = diffTexts(version("old").join("\n"), version("new").join("\n"));
    expect(patched(version("old"), hunks)).toEqual(version("new"));
    expect(rows(hunks)).toHaveLength(2202);
  });

  it("is opaque when the side that remains has no text", () => {
    const text = { kind: "text", text: "a\n" };
    expect(diffContents(text, { kind: "binary" })).toEqual({ hunks: [], opaque: "binary" });
    expect(diffContents({ kind: "lfs" }, null)).toEqual({ hunks: [], opaque: "lfs" });
    expect(rows(diffContents({ kind: "binary" }, text).hunks)).toEqual(["added 1 1 a"]);
  });
});
