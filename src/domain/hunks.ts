import { splitLines, withoutBom } from "../text/strings.ts";
import type { DiffLine, FileChange, Hunk } from "./change.ts";
import type { FileContent, TextContent } from "./content.ts";
import { byteString, decodeAs, detectEncoding } from "./encoding.ts";
import { markChanges } from "./line-diff.ts";

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const KINDS: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", " ": "context", "": "context" };
const CONTEXT = 3;
const EMPTY: TextContent = { kind: "text", text: "" };

export type DiffBody = Pick<FileChange, "hunks" | "opaque" | "encoding">;

/** Parses one file's unified diff. Null when the text does not hold the lines that its headers promise: it was cut. */
export function parseHunks(diff: string): Hunk[] | null {
  const rows = diff.split("\n");
  if (rows.at(-1) === "") rows.pop();
  const hunks: Hunk[] = [];
  let index = 0;
  while (index < rows.length) {
    const header = HUNK_HEADER.exec(rows[index++] ?? "");
    if (!header) continue;
    const [oldCount, newCount] = [Number(header[2] ?? 1), Number(header[4] ?? 1)];
    const body: string[] = [];
    let [oldLeft, newLeft] = [oldCount, newCount];
    while (oldLeft > 0 || newLeft > 0) {
      const row = rows[index++];
      if (row?.startsWith("\\")) continue;
      const kind = row === undefined ? undefined : KINDS[row.charAt(0)];
      if (row === undefined || !kind) return null;
      if (kind !== "added") oldLeft--;
      if (kind !== "removed") newLeft--;
      body.push(row);
    }
    if (oldLeft < 0 || newLeft < 0) return null;
    hunks.push(numberRows(body, firstLine(Number(header[1]), oldCount), firstLine(Number(header[3]), newCount)));
  }
  return hunks;
}

export function diffTexts(before: string, after: string): Hunk[] {
  return before === after ? [] : hunksOf(linesOf(before), linesOf(after));
}

/** The body of a `FileChange` from its two blobs. Pass null for a side that does not exist. */
export function diffContents(before: FileContent | null, after: FileContent | null): DiffBody {
  if (after && after.kind !== "text") return { hunks: [], opaque: after.kind };
  if (!after && before && before.kind !== "text") return { hunks: [], opaque: before.kind };
  const [old, current] = [before?.kind === "text" ? before : EMPTY, after ?? EMPTY];
  if (!old.encoding && !current.encoding) return { hunks: diffTexts(old.text, current.text) };
  const compared = ({ text, bytes }: TextContent): string =>
    old.bytes || current.bytes ? (bytes ?? byteString(new TextEncoder().encode(text))) : text;
  return withTextOf(diffTexts(compared(old), compared(current)), old, current);
}

/** The same hunks, with each line's text taken from the files. */
export function withTextOf(hunks: Hunk[], before: TextContent = EMPTY, after: TextContent = EMPTY): DiffBody {
  const [old, current] = inOneEncoding(before, after);
  const [oldLines, newLines] = [splitLines(old.text), splitLines(current.text)];
  const shown = (line: DiffLine): DiffLine => ({
    ...line,
    text: (line.kind === "removed" ? oldLines[line.oldLine - 1] : newLines[line.newLine - 1]) ?? line.text,
  });
  const encoding = current.encoding ?? old.encoding;
  return { hunks: hunks.map(({ lines }) => ({ lines: lines.map(shown) })), ...(encoding && { encoding }) };
}

/** Two versions of a file most likely share their encoding, and together they give more to tell it by. */
function inOneEncoding(old: TextContent, current: TextContent): [TextContent, TextContent] {
  if (!old.bytes || !current.bytes || (old.encoding?.certain && current.encoding?.certain)) return [old, current];
  const encoding = detectEncoding(`${current.bytes}\n${old.bytes}`);
  return [
    { ...old, ...decodeAs(old.bytes, encoding) },
    { ...current, ...decodeAs(current.bytes, encoding) },
  ];
}

/** A last line without an ending gets a mark that no other line has, so that it differs from one with an ending. */
function linesOf(text: string): string[] {
  const lines = text.split("\n");
  const last = lines.pop();
  if (last) lines.push(`${last}\n`);
  return lines;
}

function hunksOf(before: string[], after: string[]): Hunk[] {
  const [removed, added] = markChanges(before, after);
  const hunks: Hunk[] = [];
  const row = (sign: string, line = ""): string => sign + (line.endsWith("\n") ? line.slice(0, -1) : line);
  let [x, y] = [0, 0];
  const unchangedAhead = (): number => {
    let count = 0;
    while (x + count < before.length && !removed[x + count] && !added[y + count]) count++;
    return count;
  };
  const changeAt = (offset: number): boolean => Boolean(removed[x + offset] || added[y + offset]);
  for (let gap = unchangedAhead(); changeAt(gap); gap = unchangedAhead()) {
    const skipped = Math.max(0, gap - CONTEXT);
    [x, y, gap] = [x + skipped, y + skipped, gap - skipped];
    const [rows, oldStart, newStart]: [string[], number, number] = [[], x + 1, y + 1];
    const addContext = (count: number): void => {
      for (let left = count; left > 0; left--, y++) rows.push(row(" ", before[x++]));
    };
    for (; gap <= 2 * CONTEXT && changeAt(gap); gap = unchangedAhead()) {
      addContext(gap);
      while (removed[x]) rows.push(row("-", before[x++]));
      while (added[y]) rows.push(row("+", after[y++]));
    }
    addContext(Math.min(gap, CONTEXT));
    hunks.push(numberRows(rows, oldStart, newStart));
  }
  return hunks;
}

/** For a side with no lines, the hunk header gives the number of the line before the hunk. */
function firstLine(start: number, count: number): number {
  return count === 0 ? start + 1 : start;
}

function numberRows(rows: string[], oldStart: number, newStart: number): Hunk {
  let [oldLine, newLine] = [oldStart, newStart];
  const lines = rows.map((row): DiffLine => {
    const kind = KINDS[row.charAt(0)] ?? "context";
    const text = row.endsWith("\r") ? row.slice(1, -1) : row.slice(1);
    const isFirst = (kind === "removed" ? oldLine : newLine) === 1;
    const line = { kind, text: isFirst ? withoutBom(text) : text, oldLine, newLine };
    if (kind !== "added") oldLine++;
    if (kind !== "removed") newLine++;
    return line;
  });
  return { lines };
}
