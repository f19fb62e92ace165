import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Postponed } from "../../../src/ports/store.ts";
import { buildFilter, filterTest } from "../../../src/review/tools/filter.ts";
import { repositoryWith } from "../../platforms/harness.ts";
import { SOURCES, toolsOver } from "./harness.ts";

const KEY = `ghp_${"aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4"}`;
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));

/** A program's own `Repository`, over texts in memory. */
function inMemory(texts, overrides = {}) {
  const content = (path) => [path, { kind: "text", text: texts[path] }];
  const reads = [];
  return {
    reads,
    async readFiles(_, paths) {
      reads.push(...paths);
      return new Map(paths.filter((path) => path in texts).map(content));
    },
    listFiles: async () => ({ paths: Object.keys(texts), partial: false }),
    snapshot: async () => ({ files: new Map(Object.entries(texts).slice(0, 1)), partial: true }),
    async *streamFiles(_, wanted) {
      yield* Object.keys(texts).filter(wanted).map(content);
    },
    ...overrides,
  };
}

/** Too much text to keep. */
const LARGE = many(5, (index) => [`assets/${index}.txt`, `filler${" .".repeat(450_000)}\n`]);
const small = repositoryWith({
  ".gitattributes": "/.gitattributes export-ignore\n/tests export-ignore\n",
  "src/a.ts": "export function settle() {}\n",
  "tests/a.ts": "settle();\r\n",
  "vendor/lib/b.ts": "Settle();\n",
  "wide.ps1": Buffer.from("\uFEFFsettle\r\n", "utf16le"),
  ".env": "settle=sesame\n",
  "key.ts": `settle("${KEY}");\n`,
});
const large = repositoryWith({ ...LARGE, "z/caller.ts": "settle();\n", "z/huge.ts": "-".repeat(1_100_000) });

describe.each(SOURCES)("on $name", ({ open }) => {
  test("every caller is found, nearest first, and no secret", async () => {
    const { search, warnings } = toolsOver(open(small.repository).reader(), small, ["src/a.ts"]);
    const found = await search({ query: "SETTLE" });
    expect(found.match(/^\S+(?=:1:)/gm)).toEqual(["src/a.ts", "key.ts", "tests/a.ts", "wide.ps1", "vendor/lib/b.ts"]);
    expect(found).not.toMatch(/sesame|ghp_|covered/);
    expect(await search({ query: KEY.slice(0, 12) })).toBe("Nothing was found.");
    expect(warnings).toEqual([]);
  });

  test("a large repository is read once for all attempts, and a file over 1 MB is named", async () => {
    const { reader, network } = open(large.repository);
    const checkpoints = new Map();
    const attempts = [0, 1].map(() => toolsOver(reader(), large, [], { checkpoints }));
    const first = await attempts[0].search({ query: "ettl" });
    expect(first).toContain("z/caller.ts:1: settle();");
    network?.requests.splice(0);
    expect(await attempts[1].search({ query: "ettl" })).toBe(first);
    expect(network?.requests.filter((request) => /archive|POST.*blobs/.test(request)) ?? []).toEqual([]);
    for (const { warnings } of attempts) expect(warnings).toEqual([expect.stringContaining("over 1 MB: `z/huge.ts`")]);
  });
});

describe.each(SOURCES.filter(({ name }) => name !== "git"))("when $name refuses", ({ open }) => {
  const refusing = (pattern, changed = []) => {
    const { reader, network } = open(small.repository);
    network.interfere = ({ method, url }) =>
      pattern.test(`${method} ${url}`) ? Response.json({}, { status: 400 }) : undefined;
    return toolsOver(reader(), small, changed);
  };

  test("archives and batches, all is still searched", async () => {
    const { search, warnings } = refusing(/^POST|archive/);
    expect((await search({ query: "settle" })).match(/:1:/g)).toHaveLength(5);
    expect(warnings).toEqual([]);
  });

  test("archives and listings, the changed files are searched and the report says so", async () => {
    const { search, warnings } = refusing(/archive|\/tree|scopePath/, ["src/a.ts"]);
    expect(await search({ query: "settle" })).toMatch(/src\/a.ts:1:.*Not all of the repository/s);
    expect(warnings).toEqual([expect.stringContaining("Search covered only 1 file of")]);
  });
});

test("a filter never rules out a text that is there", () => {
  const text = fc.string({ unit: fc.constantFrom(..."abAB_1 .(éÉßσςİ\u212a中😀") });
  const property = fc.property(text, text, text, (before, query, after) => {
    const otherCase = query.replace(/[abéς]/g, (letter) => letter.toUpperCase());
    expect(filterTest(otherCase, false)(buildFilter(before + query + after))).toBe(true);
    expect(filterTest(otherCase, true)(buildFilter(`${before}.${query}中${after}`))).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("only the files that may match are read", async () => {
  const repository = inMemory({ ...LARGE, "a.ts": "settleOrder();\n", "b.ts": "other();\n" });
  await toolsOver(repository, {}).search({ query: "leord" });
  expect(repository.reads).toEqual(["a.ts"]);
});

test.each(["total", ".total("])("the whole word %s is not part of a longer one", async (query) => {
  const { search } = toolsOver(inMemory({ "a.ts": "subtotal(1);\ntotals;\na.total(2);\n" }), {});
  expect((await search({ query, whole_word: true })).match(/\d:/g)).toEqual(["3:"]);
});

test.each([
  "export async function settle(order) {",
  "    def settle(self):",
  "func (s *Shop) Settle(o Order) error {",
  "public static List<Item> Settle(Order order)",
  "static int *Shop::settle(void)",
  "  settle(order: Order): void {",
  "class Settle:",
  "#define SETTLE 1",
])("a definition comes first: %s", async (line) => {
  const uses = "return settle(a);\nok = a && settle(b);\nkey: settle(c),\nif (settle(d)) {\nawait settle(e);\n";
  const { search } = toolsOver(inMemory({ "a.ts": uses, "z.ts": line }), {});
  expect((await search({ query: "settle", definitions_first: true })).split("\n")[1]).toBe(`z.ts:1: ${line.trim()}`);
});

test("a cut result counts the rest by file, and `offset` reaches it", async () => {
  const texts = { "a/far.ts": "settle();\n".repeat(7), "z/near.ts": "settle();\n".repeat(52) };
  const { search } = toolsOver(inMemory(texts), {}, ["z/changed.ts"]);
  expect(await search({ query: "settle" })).toMatch(/9 more matches, in 2 files.*z\/near.ts \(2\)\na\/far.ts \(7\)/s);
  const rest = await search({ query: "settle", offset: 50 });
  expect([rest.match(/settle/g).length, rest.includes("more")]).toEqual([9, false]);
});

test("a match far along a line is shown", async () => {
  const { search } = toolsOver(inMemory({ "a.ts": `${"x ".repeat(500)}settle();${" y".repeat(500)}` }), {});
  expect(await search({ query: "settle" })).toMatch(/^a.ts:1: ….{10,60}settle\(\);.{10,120}…$/m);
});

test("past the limit, the change's folder is still searched and the report says so", async () => {
  const texts = { ...many(25_010, (index) => [`a/${index}.ts`, "x"]), "z/caller.ts": "settle();\n" };
  const { search, warnings } = toolsOver(inMemory(texts), {}, ["z/changed.ts"]);
  expect(await search({ query: "settle" })).toMatch(/z\/caller.ts:1:.*Not all of the repository/s);
  expect(warnings).toEqual([expect.stringMatching(/only 25001 files.*`a\/24999.ts`/)]);
});

test("a repository without `streamFiles` is searched through its snapshot", async () => {
  const texts = { "a/one.ts": "settle();\n", "b/two.ts": "settle();\n", "c/three.ts": "settle();\n" };
  const { search, warnings } = toolsOver(inMemory(texts, { streamFiles: undefined }), {}, ["c/changed.ts"]);
  expect((await search({ query: "settle" })).match(/\w+\.ts/g)).toEqual(["three.ts", "one.ts"]);
  expect(warnings).toEqual([expect.stringContaining("only 2 files")]);
});

test("a file that is not served when a search needs it is reported once", async () => {
  const repository = inMemory({ ...LARGE, "a.ts": "settle();\n" }, { readFiles: async () => new Map() });
  const { search, warnings } = toolsOver(repository, {});
  for (const query of ["settle", "settl"]) expect(await search({ query })).toContain("Not all of the repository");
  expect(warnings).toEqual([expect.stringContaining("`a.ts`")]);
});

test("memory is reserved as it is needed, and a refusal postpones the review", async () => {
  const searchWith = (reserveMemory) =>
    toolsOver(inMemory({ "a.ts": "settle();\n" }, { reserveMemory }), {}).search({ query: "settle" });
  const asked = [];
  await searchWith((bytes) => asked.push(bytes));
  const reserved = asked.reduce((sum, bytes) => sum + bytes);
  expect([reserved > 0, reserved < 1000]).toEqual([true, true]);
  const refused = searchWith(() => {
    throw new Postponed("Full.", 1);
  });
  await expect(refused).rejects.toThrow(Postponed);
});

test("the same search is made once, and another page anew", async () => {
  const repository = inMemory({ ...LARGE, "z/caller.ts": "settle();\n" });
  const { search } = toolsOver(repository, { base: "base", head: "head" }, ["src/a.ts"]);
  const found = await Promise.all([search({ query: "settle" }), search({ query: "settle", glob: null, offset: 0 })]);
  const reads = () => repository.reads.filter((path) => path === "z/caller.ts").length;
  expect([found[0], reads()]).toEqual([found[1], 1]);
  expect([await search({ query: "settle", offset: 50 }), reads()]).toEqual(["Nothing was found.", 2]);
});
