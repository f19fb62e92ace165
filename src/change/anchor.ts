import { type Anchor, type FileChange, isOnSide, lineNumber, type Side } from "./change.ts";

/** The diff's own lines for a range of one side. Null unless one hunk shows all of them. */
export function anchorAt(file: FileChange, side: Side, startLine: number, endLine: number): Anchor | null {
  for (const { lines } of file.hunks) {
    const start = lines.find((line) => isOnSide(line, side) && lineNumber(line, side) === startLine);
    const end = lines.find((line) => isOnSide(line, side) && lineNumber(line, side) === endLine);
    if (start && end && startLine <= endLine) return { path: file.path, oldPath: file.oldPath, side, start, end };
  }
  return null;
}
