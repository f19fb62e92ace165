import { diffArrays } from "diff";
import { addedLines, changedLines, type DiffLine, type FileChange } from "../../domain/change.ts";

const CONTEXT_LINES = 2;
/** Past this many differences a file counts as rewritten, which bounds the time of comparing. */
const MAX_EDITS = 2000;
const MAX_RENAME_CANDIDATES = 100;

/** What is new in a change since an earlier revision of it. Two diffs are compared, so a rebase adds nothing. */
export interface Delta {
  /** Each holds the new edits, and the reverse of the earlier edits that were reverted. */
  files: FileChange[];
  /** From the earlier path to the present one. */
  renames: Map<string, string>;
}

interface PlacedLine {
  line: DiffLine;
  /** The unchanged lines around its run of changes. */
  around: { before: string; after: string };
}

export function deltaBetween(earlier: FileChange[], present: FileChange[]): Delta {
  const pairs = pairUp(earlier, present);
  const delta: Delta = { files: [], renames: new Map() };
  for (const file of present) {
    const before = pairs.get(file);
    const lines = before ? newLines(before, file) : [];
    if (!before) delta.files.push(file);
    else if (lines.length > 0 || before.path !== file.path) {
      const status = before.path !== file.path ? "renamed" : file.status === "deleted" ? "deleted" : "modified";
      delta.files.push({ path: file.path, oldPath: before.path, status, hunks: lines.length > 0 ? [{ lines }] : [] });
      if (status === "renamed") delta.renames.set(before.path, file.path);
    }
  }
  const paired = new Set(pairs.values());
  delta.files.push(...earlier.filter((file) => !paired.has(file)).map(revertOf));
  return delta;
}

/** The edit that reverts a file which is no longer in the change. */
function revertOf(file: FileChange): FileChange {
  const lines = changedLines(file).map((line) => reversed(line, line.oldLine));
  const status = file.status === "added" ? "deleted" : "modified";
  return { path: file.path, oldPath: file.path, status, hunks: lines.length > 0 ? [{ lines }] : [] };
}

function pairUp(earlier: FileChange[], present: FileChange[]): Map<FileChange, FileChange> {
  const pairs = new Map<FileChange, FileChange>();
  const unpaired = new Set(earlier);
  const pair = (file: FileChange, before: FileChange | undefined): void => {
    if (before && !pairs.has(file) && unpaired.delete(before)) pairs.set(file, before);
  };
  for (const key of ["path", "oldPath"] as const) {
    const byKey = new Map(earlier.map((file) => [file[key], file]));
    for (const file of present) pair(file, byKey.get(file[key]));
  }
  const vanished = [...unpaired].slice(0, MAX_RENAME_CANDIDATES).map((file) => ({ file, texts: addedTexts(file) }));
  for (const file of present.filter((one) => !pairs.has(one)).slice(0, MAX_RENAME_CANDIDATES)) {
    const texts = [...addedTexts(file)];
    const isAlike = (other: Set<string>): boolean =>
      texts.filter((text) => other.has(text)).length * 2 > Math.max(texts.length, other.size);
    pair(file, vanished.find((one) => unpaired.has(one.file) && isAlike(one.texts))?.file);
  }
  return pairs;
}

function addedTexts(file: FileChange): Set<string> {
  return new Set(addedLines(file).flatMap(({ text }) => text.trim() || []));
}

function newLines(earlier: FileChange, present: FileChange): DiffLine[] {
  const [before, now] = [placed(earlier), placed(present)];
  const parts = diffArrays(before, now, { comparator: isSameEdit, maxEditLength: MAX_EDITS });
  if (!parts) return changedLines(present);
  const lines: DiffLine[] = [];
  // `shift` is how far the push moved the lines at this point. It gives reverted lines their new position.
  let [index, shift] = [0, 0];
  for (const { added, removed, value } of parts) {
    for (const { line } of value) {
      if (added || removed) {
        const edit = added ? line : reversed(line, Math.max(1, line.newLine + shift));
        lines.push(edit);
        shift += edit.kind === "added" ? 1 : -1;
      } else shift = line.newLine - (before[index]?.line.newLine ?? 0);
      if (!added) index++;
    }
  }
  return lines;
}

/**
 * Two edits are the same if their text and their context on one side match. The target branch may have changed the
 * other side.
 */
function isSameEdit(a: PlacedLine, b: PlacedLine): boolean {
  if (a.line.kind !== b.line.kind || a.line.text !== b.line.text) return false;
  return a.around.before === b.around.before || a.around.after === b.around.after;
}

function reversed({ kind, text, newLine }: DiffLine, position: number): DiffLine {
  return { kind: kind === "added" ? "removed" : "added", text, oldLine: newLine, newLine: position };
}

function placed(file: FileChange): PlacedLine[] {
  return file.hunks.flatMap(({ lines }) => {
    const context = (from: number, to: number): string =>
      lines
        .slice(Math.max(0, from), to)
        .flatMap(({ kind, text }) => (kind === "context" ? [text] : []))
        .join("\n");
    let around = { before: "", after: "" };
    return lines.flatMap((line, index) => {
      if (line.kind === "context") return [];
      if (lines[index - 1]?.kind === "context") around = { before: context(index - CONTEXT_LINES, index), after: "" };
      if (lines[index + 1]?.kind === "context") around.after = context(index + 1, index + 1 + CONTEXT_LINES);
      return [{ line, around }];
    });
  });
}
