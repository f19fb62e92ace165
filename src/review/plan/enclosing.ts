import { type DiffLine, diffLines, type FileChange, type Hunk } from "../../domain/change.ts";
import { isSource } from "../../domain/paths.ts";
import type { CommitView } from "../../ports/commit-view.ts";
import { failedWith } from "../../ports/platform.ts";
import { redactAt } from "../../secrets/redact.ts";
import { splitLines, truncate } from "../../text/strings.ts";

const MAX_FILES = 30;
const MAX_CHARACTERS = 24_000;
const LINES_ABOVE = 60;
const LINES_BELOW = 40;
/** In a block that is no function, such as a type or a table, distant lines say little about an edit. */
const LINES_IN_OTHER_BLOCK = 10;
const MAX_LINE_LENGTH = 300;
/** How far up a function's first line is looked for. */
const SEARCHED_LINES = 1000;

/** Lines whose indentation says nothing about nesting: blanks, comments, preprocessor lines, labels. */
const UNINDENTED = /^\s*($|\/\/|\/?\*|#|--)|^ {0,2}\w+:\s*$(?<!(?:else|try|finally|except):\s*)/;
/** The rest of a header that began on an earlier line. */
const CONTINUATION = /^\s*([)\]}{]|where\b|throws\b)/;
const CONTROL =
  /^\s*(if|else|elif|elsif|for|foreach|while|do|switch|case|default|match|try|catch|except|with|using|return)\b/;
const CONTAINER = /\b(class|interface|namespace|module|impl|trait|struct|enum|object|extension|mod|describe)\b[ (<]/;
const FUNCTION = /\(|\b(def|fn|func|function|sub)\b/;

/** Unchanged lines of the head, by their numbers. */
export type ExtraLines = ReadonlyMap<number, string>;

/** For each edited source file, the rest of the functions that its hunks lie in. The first files get the room. */
export async function enclosingBlocks(files: FileChange[], head: CommitView): Promise<Map<string, ExtraLines>> {
  const edited = files
    .filter(
      ({ path, status, hunks }) => isSource(path) && hunks.length > 0 && status !== "added" && status !== "deleted",
    )
    .slice(0, MAX_FILES);
  // The review can do without these lines, so a file that the host refuses is no failure.
  const texts = await head.texts(edited.map(({ path }) => path)).catch((error) => {
    if (failedWith(error, "not-found", "forbidden", "refused")) return new Map<string, string>();
    throw error;
  });
  const blocks = new Map<string, ExtraLines>();
  let room = MAX_CHARACTERS;
  for (const file of edited) {
    const lines = splitLines(redactAt(file.path, texts.get(file.path) ?? ""));
    const shown = new Set(diffLines(file).flatMap(({ kind, newLine }) => (kind === "removed" ? [] : [newLine])));
    const extra = new Map<number, string>();
    for (const hunk of file.hunks) {
      const wanted = enclosingLines(lines, hunk)
        .filter((number) => !shown.has(number) && !extra.has(number))
        .map((number) => [number, truncate(lines[number - 1] ?? "", MAX_LINE_LENGTH)] as const);
      const size = wanted.reduce((sum, [, text]) => sum + text.length + 8, 0);
      if (size > room) continue;
      room -= size;
      for (const [number, text] of wanted) extra.set(number, text);
    }
    if (extra.size > 0) blocks.set(file.path, extra);
  }
  return blocks;
}

/** The numbers of the lines from the start of the hunk's first function to the end of its last, told by indentation. */
export function enclosingLines(lines: string[], hunk: Hunk): number[] {
  const changed = hunk.lines.filter(({ kind, text }) => kind !== "context" && !UNINDENTED.test(text));
  const [first, last] = [changed[0], changed.at(-1)];
  if (!first || !last || lines.length === 0) return [];
  const [top, bottom] = [headerOf(lines, first), headerOf(lines, last)];
  const reach = (header: number | null, most: number): number =>
    isFunction(lines[(header ?? 0) - 1] ?? "") ? most : LINES_IN_OTHER_BLOCK;
  const from = Math.max(top ?? first.newLine, first.newLine - reach(top, LINES_ABOVE));
  const to = bottom === null ? last.newLine : endOf(lines, bottom, last.newLine, reach(bottom, LINES_BELOW));
  const range = Array.from({ length: Math.min(to, lines.length) - from + 1 }, (_, index) => from + index);
  // A function too long to show still gives its first line.
  return top !== null && top < from ? [top, ...range] : range;
}

/** The first line of the outermost function around a line, else of the innermost block. Null at the top level. */
function headerOf(lines: string[], { kind, text, newLine }: DiffLine): number | null {
  const headers = kind === "added" && isFunction(text) && opensBlock(lines, newLine) ? [newLine] : [];
  let indent = indentOf(text) + Number(CONTINUATION.test(text));
  for (let number = newLine - 1; number >= Math.max(1, newLine - SEARCHED_LINES) && indent > 0; number--) {
    const line = lines[number - 1] ?? "";
    if (UNINDENTED.test(line) || indentOf(line) >= indent) continue;
    indent = indentOf(line) + Number(CONTINUATION.test(line));
    if (!CONTINUATION.test(line)) headers.push(number);
  }
  return headers.findLast((number) => isFunction(lines[number - 1] ?? "")) ?? headers[0] ?? null;
}

function endOf(lines: string[], header: number, after: number, most: number): number {
  const indent = indentOf(lines[header - 1] ?? "");
  const limit = Math.min(lines.length, after + most);
  let end = after;
  for (let number = Math.max(header + 1, after); number <= limit; number++) {
    const line = lines[number - 1] ?? "";
    if (UNINDENTED.test(line)) continue;
    const isInside = indentOf(line) > indent || (CONTINUATION.test(line) && /[{:]\s*$/.test(line));
    if (!isInside) return /^\s*([)\]}]|end\b)/.test(line) ? number : end;
    end = number;
  }
  return end;
}

function opensBlock(lines: string[], number: number): boolean {
  const [line = "", next = ""] = lines.slice(number - 1, number + 1);
  return indentOf(next) > indentOf(line) || next.trim() === "{";
}

function isFunction(line: string): boolean {
  return FUNCTION.test(line) && !CONTROL.test(line) && !CONTAINER.test(`${line.split("(", 1)[0]}(`);
}

function indentOf(line: string): number {
  return (/^[ \t]*/.exec(line)?.[0] ?? "").replaceAll("\t", "    ").length;
}
