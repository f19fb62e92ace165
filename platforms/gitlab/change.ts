import { diffLines, type FileChange, type Hunk, isOnSide, lineNumber, type Revision } from "../../src/domain/change.ts";
import { contentOf, type FileContent, MAX_FILE_BYTES } from "../../src/domain/content.ts";
import { type DiffBody, diffContents, parseHunks, withTextOf } from "../../src/domain/hunks.ts";
import type { Repository } from "../../src/ports/repository.ts";
import { chunks } from "../../src/text/chunks.ts";
import { DiffBudget } from "../common/diff-budget.ts";
import { hasBinaryName } from "../common/snapshot.ts";
import type { DiffEntry } from "./schema.ts";

const SUBMODULE_MODE = "160000";
const BINARY_NOTICE = /^(?:--- .*\n\+\+\+ .*\n)?Binary files /;
/** What GitLab makes of bytes that are not UTF-8: it replaces them, reads them as Latin-1, or drops them. */
const MISREAD = /\uFFFD|[\x80-\x9f]|[\xa1-\xff]{4}|^-([^\n]*\n)\+\1/m;
/** Bounds the blobs that are held at one time. */
const FILES_AT_ONCE = 100;

export interface ListedFile {
  file: FileChange;
  /** GitLab gave no usable diff, so it must be computed from the two blobs. */
  withheld: boolean;
  /** The diff has the right lines, but their text must be taken from the two blobs. */
  misread: boolean;
  /** Parsing drops a byte order mark, so it is noted here. */
  hasBom: boolean;
}

export function listChangedFiles(entries: DiffEntry[]): ListedFile[] {
  const budget = new DiffBudget();
  return entries.map((entry) => {
    const body = bodyOf(entry);
    const file = { path: entry.new_path, oldPath: entry.old_path, status: statusOf(entry) };
    const admitted = budget.admit(body ?? { hunks: [] });
    const misread = admitted.hunks.length > 0 && MISREAD.test(entry.diff);
    return { file: { ...file, ...admitted }, withheld: !body, misread, hasBom: /^[+ ]\uFEFF/m.test(entry.diff) };
  });
}

/** Fills in the diffs that GitLab collapsed, cut, misread, or took for binary. */
export async function fillInDiffs(
  listed: ListedFile[],
  revision: Revision,
  repository: Repository,
): Promise<FileChange[]> {
  const budget = new DiffBudget();
  for (const { file } of listed) budget.admit(file);
  const wanted = listed.filter(({ withheld, misread }) => withheld || misread).map(({ file }) => file);
  const bodies = new Map<FileChange, DiffBody>();
  for (const files of chunks(wanted, FILES_AT_ONCE)) {
    const oldPaths = files.filter(({ status }) => status !== "added").map(({ oldPath }) => oldPath);
    const newPaths = files.filter(({ status }) => status !== "deleted").map(({ path }) => path);
    const [before, after] = await Promise.all([
      repository.readFiles(revision.base, oldPaths),
      repository.readFiles(revision.head, newPaths),
    ]);
    for (const file of files) {
      const old = file.status === "added" ? null : before.get(file.oldPath);
      const current = file.status === "deleted" ? null : after.get(file.path);
      bodies.set(file, file.hunks.length > 0 ? reread(file, old, current) : budget.admit(computed(old, current)));
    }
  }
  return listed.map(({ file }) => ({ ...file, ...bodies.get(file) }));
}

function statusOf(entry: DiffEntry): FileChange["status"] {
  if (entry.new_file) return "added";
  if (entry.deleted_file) return "deleted";
  return entry.old_path === entry.new_path ? "modified" : "renamed";
}

/** Null when GitLab's text is not the whole diff. */
function bodyOf(entry: DiffEntry): DiffBody | null {
  const { diff } = entry;
  if ((entry.deleted_file ? entry.a_mode : entry.b_mode) === SUBMODULE_MODE) return { hunks: [], opaque: "submodule" };
  if (BINARY_NOTICE.test(diff)) return hasBinaryName(entry.new_path) ? { hunks: [], opaque: "binary" } : null;
  if (entry.collapsed || entry.too_large || diff.includes("\0") || diff.length > MAX_FILE_BYTES) return null;
  // Only since 18.4 do the flags tell a pure rename from one whose edits are hidden.
  if (!diff) return entry.renamed_file && entry.collapsed === false && entry.too_large === false ? { hunks: [] } : null;
  const hunks = parseHunks(diff);
  if (!hunks?.[0]) return null;
  return isLfsPointer(hunks[0], entry.deleted_file ? "old" : "new") ? { hunks: [], opaque: "lfs" } : { hunks };
}

function isLfsPointer({ lines }: Hunk, side: "old" | "new"): boolean {
  const shown = lines.filter((line) => isOnSide(line, side));
  if (!shown[0] || lineNumber(shown[0], side) !== 1 || shown.length > 10) return false;
  return contentOf(shown.map(({ text }) => `${text}\n`).join("")).kind === "lfs";
}

/** Null for a side that does not exist, and undefined for one that was not served. */
type Blob = FileContent | null | undefined;

function computed(before: Blob, after: Blob): DiffBody {
  if (before === undefined || after === undefined) return { hunks: [], opaque: "unavailable" };
  return diffContents(before, after);
}

/** Keeps GitLab's pairing of lines, because a thread's position must agree with it. */
function reread(file: FileChange, before: Blob, after: Blob): DiffBody {
  if ((before !== null && before?.kind !== "text") || (after !== null && after?.kind !== "text")) {
    const isDamaged = diffLines(file).some(({ text }) => text.includes("\uFFFD"));
    return { hunks: file.hunks, ...(isDamaged && { encoding: { name: "utf-8", certain: false } }) };
  }
  // In UTF-16, GitLab's lines are not the file's.
  if ([before, after].some((side) => side?.encoding?.name.startsWith("utf-16"))) return diffContents(before, after);
  return withTextOf(file.hunks, before ?? undefined, after ?? undefined);
}
