import { type FileChange, type Hunk, isOnSide, lineNumber, type Revision } from "../../src/domain/change.ts";
import { contentOf, type FileContent, MAX_FILE_BYTES } from "../../src/domain/content.ts";
import { diffContents, parseHunks } from "../../src/domain/hunks.ts";
import type { Repository } from "../../src/ports/repository.ts";
import { chunks } from "../../src/text/chunks.ts";
import { type DiffBody, DiffBudget } from "../common/diff-budget.ts";
import { hasBinaryName } from "./blobs.ts";
import type { DiffEntry } from "./schema.ts";

const SUBMODULE_MODE = "160000";
const BINARY_NOTICE = /^(?:--- .*\n\+\+\+ .*\n)?Binary files /;
/** A NUL, or what becomes of a UTF-16 byte order mark when it is read as UTF-8. */
const MISREAD = /\0|^[-+ ]\uFFFD{2}/m;
/** Bounds the blobs that are held at one time. */
const FILES_AT_ONCE = 100;

/** A changed file. `withheld` means that GitLab gave no usable diff, so it must be computed from the two blobs. */
export interface ListedFile {
  file: FileChange;
  withheld: boolean;
  /** Parsing drops CRs and byte order marks, so they are noted here. */
  hasCrlf: boolean;
  hasBom: boolean;
}

export function listChangedFiles(entries: DiffEntry[]): ListedFile[] {
  const budget = new DiffBudget();
  return entries.map((entry) => {
    const body = bodyOf(entry);
    const file = { path: entry.new_path, oldPath: entry.old_path, status: statusOf(entry) };
    const marks = { hasCrlf: entry.diff.includes("\r\n"), hasBom: /^[+ ]\uFEFF/m.test(entry.diff) };
    return { file: { ...file, ...budget.admit(body ?? { hunks: [] }) }, withheld: !body, ...marks };
  });
}

/** Fills in the diffs that GitLab collapsed, cut, or took for binary. */
export async function fillInDiffs(
  listed: ListedFile[],
  revision: Revision,
  repository: Repository,
): Promise<FileChange[]> {
  const budget = new DiffBudget();
  for (const { file } of listed) budget.admit(file);
  const withheld = listed.filter((entry) => entry.withheld).map(({ file }) => file);
  const bodies = new Map<FileChange, DiffBody>();
  for (const files of chunks(withheld, FILES_AT_ONCE)) {
    const oldPaths = files.filter(({ status }) => status !== "added").map(({ oldPath }) => oldPath);
    const newPaths = files.filter(({ status }) => status !== "deleted").map(({ path }) => path);
    const [before, after] = await Promise.all([
      repository.readFiles(revision.base, oldPaths),
      repository.readFiles(revision.head, newPaths),
    ]);
    for (const file of files) bodies.set(file, budget.admit(bodyFromBlobs(file, before, after)));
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
  if (entry.collapsed || entry.too_large || MISREAD.test(diff) || diff.length > MAX_FILE_BYTES) return null;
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

function bodyFromBlobs(file: FileChange, olds: Map<string, FileContent>, news: Map<string, FileContent>): DiffBody {
  const before = file.status === "added" ? null : olds.get(file.oldPath);
  const after = file.status === "deleted" ? null : news.get(file.path);
  return before === undefined || after === undefined
    ? { hunks: [], opaque: "unavailable" }
    : diffContents(before, after);
}
