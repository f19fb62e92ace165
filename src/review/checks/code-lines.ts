import { type DiffLine, type FileChange, isOnSide } from "../../domain/change.ts";
import { extensionOf } from "../../domain/paths.ts";

const HASH_COMMENTS = /^(pyi?|pyx|rb|pl|pm|r|jl|exs?|nim|php)$/;
const DASH_COMMENTS = /^(lua|hs|elm|sql)$/;
const BLOCKS = [
  ["/*", "*/"],
  ['"""', '"""'],
  ["'''", "'''"],
  ["<!--", "-->"],
  ["=begin", "=end"],
  ["<style", "</style>"],
] as const;

/** The added lines that are not blank, a comment, a documentation string or a style block. */
export function addedCode(file: FileChange): DiffLine[] {
  const extension = extensionOf(file.path);
  const marker = HASH_COMMENTS.test(extension) ? "#" : DASH_COMMENTS.test(extension) ? "--" : "//";
  return file.hunks
    .flatMap((hunk) =>
      codeIn(
        hunk.lines.filter((line) => isOnSide(line, "new")),
        marker,
      ),
    )
    .filter((line) => line.kind === "added");
}

function codeIn(lines: DiffLine[], marker: string): DiffLine[] {
  const code: DiffLine[] = [];
  let closer: string | null = null;
  for (const line of lines) {
    const text = line.text.trim();
    if (closer) {
      if (text.includes(closer)) closer = null;
      continue;
    }
    if (!text || text.startsWith(marker) || /^(\/\/|\*(\s|\/|$))/.test(text)) continue;
    const block = BLOCKS.find(([opener]) => text.startsWith(opener));
    if (block) closer = text.includes(block[1], block[0].length) ? null : block[1];
    else {
      code.push(line);
      // A long string that opens in mid-line: its closing quotes must not be taken for the start of another.
      closer = ['"""', "'''"].find((quotes) => text.split(quotes).length % 2 === 0) ?? null;
    }
  }
  return code;
}
