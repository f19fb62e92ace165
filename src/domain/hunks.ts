import { structuredPatch } from "diff";
import { splitLines, withoutBom } from "../text/strings.ts";
import type { DiffLine, FileChange, Hunk } from "./change.ts";
import type { FileContent } from "./content.ts";

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const KINDS: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", " ": "context", "": "context" };

// Bounds the time spent on one file. A timeout cannot, because a Worker's clock does not advance while it computes.
const MAX_EDIT_LENGTH = 2000;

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

/** Diffs two versions of a file. Past a bound on the work, all between the first and last difference is replaced. */
export function diffTexts(before: string, after: string): Hunk[] {
  if (before === after) return [];
  const patch =
    before && after
      ? structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MAX_EDIT_LENGTH })
      : undefined;
  if (!patch) return replaceWhole(splitLines(before), splitLines(after));
  return patch.hunks.map((hunk) => {
    const rows = hunk.lines.filter((row) => !row.startsWith("\\"));
    return numberRows(rows, hunk.oldStart, hunk.newStart);
  });
}

/** The body of a `FileChange` from its two blobs. Pass null for a side that does not exist. */
export function diffContents(
  before: FileContent | null,
  after: FileContent | null,
): Pick<FileChange, "hunks" | "opaque"> {
  if (after && after.kind !== "text") return { hunks: [], opaque: after.kind };
  if (!after && before && before.kind !== "text") return { hunks: [], opaque: before.kind };
  return { hunks: diffTexts(before?.kind === "text" ? before.text : "", after?.text ?? "") };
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

function replaceWhole(before: string[], after: string[]): Hunk[] {
  const shorter = Math.min(before.length, after.length);
  let same = 0;
  while (same < shorter && before[same] === after[same]) same++;
  let sameAtEnd = 0;
  while (same + sameAtEnd < shorter && before.at(-1 - sameAtEnd) === after.at(-1 - sameAtEnd)) sameAtEnd++;
  const rows = [
    ...before.slice(same, before.length - sameAtEnd).map((text) => `-${text}`),
    ...after.slice(same, after.length - sameAtEnd).map((text) => `+${text}`),
  ];
  return rows.length > 0 ? [numberRows(rows, same + 1, same + 1)] : [];
}
