import { describe, expect, it } from "vitest";
import { openCheckout } from "../../platforms/git/index.ts";
import { anchorAt, changedLines, encodingWarnings } from "../../src/domain/change.ts";
import { unlessMisencoded } from "../../src/review/triage/replacement.ts";
import { SAMPLES, sourceWith } from "../domain/encoded.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { connect, numbered, repositoryWith } from "./harness.ts";

const far = (word) => Buffer.from(`// Größe\n${numbered(20)}${word}\n`, "latin1");
const { repository, ...revision } = repositoryWith(
  {
    "same-length.c": sourceWith("caa7b0dc"),
    "converted.c": sourceWith("4772f6df65"),
    "unknown.c": sourceWith("818d8f"),
    "far.c": far("old"),
  },
  {
    "same-length.c": sourceWith("b3c9b9a6"),
    "converted.c": "// Größe\nlet a;\n",
    "unknown.c": sourceWith("818d90"),
    "far.c": far("new"),
    ...Object.fromEntries(SAMPLES.map(([, , hex], index) => [`sample-${index}.c`, sourceWith(hex)])),
  },
);

const readers = [
  ...HOSTS.map((host) => [host.name, () => connect(host, { repository }).mergeRequest.change(revision)]),
  ["git", async () => (await (await openCheckout(repository.path)).load({ kind: "range", ...revision })).change],
];

it.each(readers)("%s compares lines as bytes, shows their own letters, and warns of a guess", async (_, read) => {
  const { files } = await read();
  const texts = (path) => changedLines(files.find((file) => file.path === path)).map(({ text }) => text);
  expect(texts("same-length.c")).toEqual(["// 失败", "// 成功"]);
  expect(texts("converted.c")).toEqual(["// Größe", "// Größe"]);
  expect(new Set(texts("unknown.c")).size).toBe(2);
  expect(SAMPLES.map((_, index) => texts(`sample-${index}.c`)[0])).toEqual(SAMPLES.map(([, word]) => `// ${word}`));
  expect(encodingWarnings(files)).toEqual([{ file: "unknown.c", message: expect.stringContaining("encoding") }]);
});

describe.each(HOSTS)("a fix for a file on $name that is not UTF-8", (host) => {
  it("is ordinary code, though the diff is all ASCII", async () => {
    const { mergeRequest, remote } = connect(host, { repository });
    const file = (await mergeRequest.change(revision)).files.find(({ path }) => path === "far.c");
    const body = (info) => `Look\n\n\`\`\`${info}\nnewer\n\`\`\``;
    const place = { kind: "inline", revision, anchor: anchorAt(file, "new", 22, 22) };
    await mergeRequest.post(body(mergeRequest.traits.suggestionFence("far.c", 1)), place);
    expect(remote.threads()[0].comments[0].body).toBe(body(""));
  });

  it.each([
    ["far.c", "new", "newer", "newer"],
    ["far.c", "new", "größer", null],
    ["far.c", "// Größe", "// Size", null],
    ["converted.c", "// Größe", "// größer", "// größer"],
  ])("in %s may replace %j with %j only if no byte is at risk", async (path, code, text, kept) => {
    const { repository: files } = connect(host, { repository }).mergeRequest;
    const read = async () => (await files.readFiles(revision.head, [path])).get(path);
    expect(await unlessMisencoded(text, [code], read)).toBe(kept);
  });
});
