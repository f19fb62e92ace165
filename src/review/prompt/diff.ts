import { changedLines, type DiffLine, diffLines, type FileChange } from "../../domain/change.ts";
import { oneLine } from "../../text/strings.ts";
import { note } from "./text.ts";

const SHORTENED_LINES = 40;
const MARKS: Record<DiffLine["kind"], string> = { added: "+", removed: "-", context: " " };

export interface ShownFile {
  file: FileChange;
  shortened: boolean;
  /** Unchanged lines of the head to show around the hunks, by their numbers. */
  enclosing?: ReadonlyMap<number, string>;
}

/** The numbered diff, as the system prompt explains it. */
export function diffText(files: readonly ShownFile[]): string {
  return files.map(fileText).join("\n\n");
}

/** How many changed lines of a file a reviewer is shown. */
export function shownLines({ file, shortened }: ShownFile): number {
  return Math.min(changedLines(file).length, shortened ? SHORTENED_LINES : Infinity);
}

export function numbered(lines: readonly string[], firstLine: number): string {
  return lines.map((text, index) => `${firstLine + index}   ${text}`).join("\n");
}

function fileText(shown: ShownFile): string {
  const { file } = shown;
  const status = file.status === "renamed" ? `renamed from ${file.oldPath}` : file.status;
  const rows = [oneLine(`=== ${file.path} (${status})`)];
  const hidden = changedLines(file).length - shownLines(shown);
  let left = hidden > 0 ? SHORTENED_LINES : Infinity;
  let next: number | null = null;
  for (const { kind, text, oldLine, newLine } of withEnclosing(shown)) {
    if (left === 0) break;
    if (next !== null && newLine > next) rows.push("...");
    if (kind !== "context") left--;
    rows.push(`${kind === "removed" ? oldLine : newLine} ${MARKS[kind]} ${text}`);
    next = kind === "removed" ? newLine : newLine + 1;
  }
  if (hidden > 0) rows.push(note("shortened", { count: hidden }));
  return rows.join("\n");
}

function withEnclosing({ file, enclosing }: ShownFile): DiffLine[] {
  if (!enclosing) return diffLines(file);
  const extra = [...enclosing].map(([newLine, text]): DiffLine => ({ kind: "context", text, oldLine: 0, newLine }));
  // The sort is stable, and a removed line has the number of the head's next line, so it stays before that line.
  return [...diffLines(file), ...extra].sort((a, b) => a.newLine - b.newLine);
}
