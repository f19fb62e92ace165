import type { Change, FileChange, Revision } from "../../src/domain/change.ts";
import type { FileContent } from "../../src/domain/content.ts";
import { diffContents } from "../../src/domain/hunks.ts";
import { DiffBudget } from "../common/diff-budget.ts";
import { readContents } from "./contents.ts";
import type { Git } from "./git.ts";
import type { LocalRepository } from "./repository.ts";
import { EMPTY_COMMIT, INDEX, isSubmodule, type Tree, type TreeEntry, WORKING_TREE } from "./trees.ts";

/** Both versions of every changed file are held while they are compared. */
const MAX_READ_BYTES = 256 * 1024 * 1024;

interface FilePair {
  path: string;
  before: TreeEntry | undefined;
  after: TreeEntry | undefined;
}

/** Git only detects the renames. Diffs are computed from file contents, so git's diff settings cannot alter them. */
export async function readChange(git: Git, repository: LocalRepository, revision: Revision): Promise<Change> {
  const [base, head, renames] = await Promise.all([
    repository.tree(revision.base),
    repository.tree(revision.head),
    readRenames(git, revision),
  ]);
  const pairs = pairUp(base, head, renames);
  const entries = pairs.filter(hasText).flatMap(({ before, after }) => [before, after].filter(isFile));
  const contents = await readContents(git, entries, MAX_READ_BYTES);
  const budget = new DiffBudget();
  const files = pairs.flatMap((pair): FileChange[] => {
    const file = compare(pair, contents);
    return file ? [{ ...file, ...budget.admit(file) }] : [];
  });
  return { revision, files, partial: false };
}

/** Old paths by new path. */
async function readRenames(git: Git, { base, head }: Revision): Promise<Map<string, string>> {
  const renames = new Map<string, string>();
  if (base === EMPTY_COMMIT) return renames;
  const options = ["-z", "--name-status", "--find-renames", "-l5000", "--diff-filter=R", "--ignore-submodules=all"];
  const command =
    head === INDEX || head === WORKING_TREE
      ? ["diff-index", ...options, ...(head === INDEX ? ["--cached"] : []), base]
      : ["diff-tree", "-r", ...options, base, head];
  const fields = await git.records([...command, "--"]);
  for (let index = 0; index < fields.length; index += 3) renames.set(fields[index + 2] ?? "", fields[index + 1] ?? "");
  return renames;
}

function pairUp(base: Tree, head: Tree, renames: Map<string, string>): FilePair[] {
  const gone = new Map([...base].filter(([path]) => !head.has(path)));
  const pairs: FilePair[] = [];
  for (const [path, after] of head) {
    const before = base.get(path) ?? gone.get(renames.get(path) ?? "");
    if (before) gone.delete(before.path);
    if (before?.path !== path || before.id !== after.id || before.mode !== after.mode)
      pairs.push({ path, before, after });
  }
  for (const [path, before] of gone) pairs.push({ path, before, after: undefined });
  return pairs.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function hasText({ before, after }: FilePair): boolean {
  return isFile(after ?? before) && before?.id !== after?.id;
}

function isFile(entry: TreeEntry | undefined): entry is TreeEntry {
  return entry !== undefined && !isSubmodule(entry);
}

/** Null when the file on disk is unchanged after all. */
function compare(pair: FilePair, contents: Map<TreeEntry, FileContent>): FileChange | null {
  const { path, before, after } = pair;
  const oldPath = before?.path ?? path;
  const kept = oldPath === path ? "modified" : "renamed";
  const file = { path, oldPath, status: before && after ? kept : before ? "deleted" : "added" } as const;
  if (isSubmodule(after ?? before)) return { ...file, hunks: [], opaque: "submodule" };
  if (!hasText(pair)) return { ...file, hunks: [] };
  const [old, current] = [isFile(before) ? contents.get(before) : null, after ? contents.get(after) : null];
  if (old === undefined || current === undefined) return { ...file, hunks: [], opaque: "unavailable" };
  const isOnDisk = after?.id === null;
  const body = diffContents(old, isOnDisk ? asCommitted(current, old) : current);
  const isUnchanged = isOnDisk && file.status === "modified" && body.hunks.length === 0 && !body.opaque;
  return isUnchanged && (after.mode ?? before?.mode) === before?.mode ? null : { ...file, ...body };
}

/** A checkout may have turned LF into CRLF, which a commit would turn back. */
function asCommitted(current: FileContent | null, old: FileContent | null): FileContent | null {
  if (current?.kind !== "text" || old?.kind !== "text" || old.text.includes("\r\n")) return current;
  return { ...current, text: current.text.replaceAll("\r\n", "\n"), bytes: current.bytes?.replaceAll("\r\n", "\n") };
}
