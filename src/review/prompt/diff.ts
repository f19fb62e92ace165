import { changedLines, type DiffLine, type FileChange } from "../../domain/change.ts";
import { oneLine } from "../../text/strings.ts";
import { note } from "./text.ts";

const SHORTENED_LINES = 40;
const MARKS: Record<DiffLine["kind"], string> = { added: "+", removed: "-", context: " " };

export interface ShownFile {
  file: FileChange;
  shortened: boolean;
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
  for (const [index, { lines }] of file.hunks.entries()) {
    if (index > 0 && left > 0) rows.push("...");
    for (const { kind, text, oldLine, newLine } of lines) {
      if (left === 0) break;
      if (kind !== "context") left--;
      rows.push(`${kind === "removed" ? oldLine : newLine} ${MARKS[kind]} ${text}`);
    }
  }
  if (hidden > 0) rows.push(note("shortened", { count: hidden }));
  return rows.join("\n");
}
