import { describe, expect, it } from "vitest";
import { decodeContent, MAX_FILE_BYTES } from "../../src/domain/content.ts";
import { splitLines } from "../../src/text/strings.ts";
import { SAMPLES, sourceWith } from "./encoded.ts";

const TEXT = "größe 😀\r\n";
const POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";

describe("a blob", () => {
  it.each([
    ["UTF-8", Buffer.from(TEXT)],
    ["UTF-8 with a byte order mark", Buffer.from(`\uFEFF${TEXT}`)],
    ["UTF-16LE", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16()],
  ])("reads the same in %s", (_, bytes) => expect(decodeContent(bytes)).toMatchObject({ kind: "text", text: TEXT }));

  it.each(SAMPLES)("in %s reads as %s, and is sure of it", (_, word, hex) => {
    const content = decodeContent(sourceWith(hex));
    expect(content).toMatchObject({ text: `// ${word}\nlet a;\n`, encoding: { certain: true } });
  });

  it("follows a declared encoding where one word cannot tell", () => {
    const { text } = decodeContent(Buffer.concat([Buffer.from("# coding: cp1253\n"), sourceWith("eae1e9")]));
    expect(text).toContain("και");
  });

  it("keeps the UTF-8 lines of a file that has one other line, as a guess", () => {
    const content = decodeContent(Buffer.concat([Buffer.from("größer café 日本語\n"), sourceWith("a9")]));
    expect(content).toMatchObject({ text: "größer café 日本語\n// ©\nlet a;\n", encoding: { certain: false } });
  });

  it("is plain UTF-8 when it holds a real replacement character", () => {
    expect(decodeContent(Buffer.from("\uFFFD"))).toEqual({ kind: "text", text: "\uFFFD" });
  });

  it.each([
    ["text", Buffer.of()],
    ["text", Buffer.from("größe", "latin1")],
    ["text", Buffer.alloc(MAX_FILE_BYTES, "a")],
    ["too-large", Buffer.alloc(MAX_FILE_BYTES + 1, "a")],
    ["binary", Buffer.of(1, 0, 2)],
    ["lfs", Buffer.from(POINTER)],
    ["text", Buffer.from(`A pointer starts with\n${POINTER}`)],
  ])("is %s (%#)", (kind, bytes) => expect(decodeContent(bytes).kind).toBe(kind));

  it.each([
    ["", []],
    ["\n", [""]],
    ["a\r\n\r\nb", ["a", "", "b"]],
    ["a\rb\u2028c\n", ["a\rb\u2028c"]],
  ])("%j has the lines that git counts", (text, lines) => expect(splitLines(text)).toEqual(lines));
});
