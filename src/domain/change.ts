import type { Encoding } from "./encoding.ts";

/** The two commits that a review is pinned to. `base` is the merge base. */
export interface Revision {
  base: string;
  head: string;
}

export type Side = "new" | "old";

export interface DiffLine {
  kind: "added" | "removed" | "context";
  /** Without its line ending, and without the file's byte order mark. */
  text: string;
  /** Both counters are always set: on the side that lacks the line, it is the number of the next line there. */
  oldLine: number;
  newLine: number;
}

export interface Hunk {
  lines: DiffLine[];
}

/** Why a file has no text to show. `unavailable`: the host lists it but would not serve it. */
export type Opaque = "binary" | "lfs" | "submodule" | "too-large" | "unavailable";

export interface FileChange {
  /** From the repository's root, with no leading slash. A deleted file keeps its old path. */
  path: string;
  oldPath: string;
  status: "added" | "modified" | "deleted" | "renamed";
  /** Empty for a pure rename, a change of mode, an empty file and an opaque file. */
  hunks: Hunk[];
  opaque?: Opaque;
  /** Set when a side is known not to be UTF-8. GitLab's diff does not always show that. */
  encoding?: Encoding;
}

export interface Change {
  revision: Revision;
  files: FileChange[];
  /** True when the host has more changed files than it would list. */
  partial: boolean;
}

/** Consecutive lines of one side of a file's diff. */
export interface Anchor {
  path: string;
  oldPath: string;
  side: Side;
  start: DiffLine;
  end: DiffLine;
}

export function diffLines(file: FileChange): DiffLine[] {
  // A review asks this of each file dozens of times, and `flatMap` is several times slower.
  const lines: DiffLine[] = [];
  for (const hunk of file.hunks) for (const line of hunk.lines) lines.push(line);
  return lines;
}

export function addedLines(file: FileChange): DiffLine[] {
  return diffLines(file).filter((line) => line.kind === "added");
}

export function changedLines(file: FileChange): DiffLine[] {
  return diffLines(file).filter((line) => line.kind !== "context");
}

/** One warning for each file whose letters may be shown wrongly. */
export function encodingWarnings(files: readonly FileChange[]): { file: string; message: string }[] {
  return files
    .filter(({ encoding }) => encoding?.certain === false)
    .map(({ path, encoding }) => ({
      file: path,
      message: `The file is not valid UTF-8, and its encoding could not be told. It was read as ${encoding?.name}, so letters outside ASCII may be wrong. Save it as UTF-8.`,
    }));
}

export function lineNumber(line: DiffLine, side: Side): number {
  return side === "new" ? line.newLine : line.oldLine;
}

export function isOnSide(line: DiffLine, side: Side): boolean {
  return line.kind !== (side === "new" ? "removed" : "added");
}

export function sameRevision(a: Revision | null | undefined, b: Revision | null | undefined): boolean {
  return Boolean(a && b && a.base === b.base && a.head === b.head);
}

/** The diff's own lines for a range of one side. Null unless one hunk shows all of them. */
export function anchorAt(file: FileChange, side: Side, startLine: number, endLine: number): Anchor | null {
  for (const { lines } of file.hunks) {
    const start = lines.find((line) => isOnSide(line, side) && lineNumber(line, side) === startLine);
    const end = lines.find((line) => isOnSide(line, side) && lineNumber(line, side) === endLine);
    if (start && end && startLine <= endLine) return { path: file.path, oldPath: file.oldPath, side, start, end };
  }
  return null;
}
