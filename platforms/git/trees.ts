import { HostError } from "../../src/ports/platform.ts";
import type { Git } from "./git.ts";

/** Pseudo-commits: what is staged, what is on disk, and the state before the first commit. */
export const INDEX = "staged";
export const WORKING_TREE = "worktree";
export const EMPTY_COMMIT = "0".repeat(40);

const SUBMODULE_MODE = "160000";

export interface TreeEntry {
  path: string;
  /** The object's id; null for a file that is to be read from disk. */
  id: string | null;
  /** Null for an untracked file. */
  mode: string | null;
}

export type Tree = Map<string, TreeEntry>;

/** How one path on disk differs from the index. */
interface StatusEntry {
  path: string;
  /** Git's letter: `.` for no difference, `?` for untracked, `U` for a conflict, `A` for intent to add. */
  state: string;
  mode: string | null;
}

export function isSubmodule(entry: TreeEntry | undefined): boolean {
  return entry?.mode === SUBMODULE_MODE;
}

export async function readTree(git: Git, commit: string): Promise<Tree> {
  if (commit === EMPTY_COMMIT) return new Map();
  if (commit === INDEX || commit === WORKING_TREE) {
    const [rows, statuses] = await Promise.all([git.records(["ls-files", "--stage", "-z"]), readStatus(git)]);
    return commit === INDEX ? staged(treeOf(rows, 1), statuses) : onDisk(treeOf(rows, 1), statuses);
  }
  return treeOf(await git.records(["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit]), 2);
}

/** One for each path that is staged, edited or untracked. */
export async function readStatus(git: Git): Promise<StatusEntry[]> {
  const options = ["--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty"];
  const rows = await git.records(["status", ...options]);
  return rows.flatMap((row): StatusEntry[] => {
    const fields = row.split(" ");
    if (row.startsWith("1")) {
      return [{ path: fields.slice(8).join(" "), state: row.charAt(3), mode: fields[5] ?? null }];
    }
    if (row.startsWith("u")) return [{ path: fields.slice(10).join(" "), state: "U", mode: fields[6] ?? null }];
    if (!row.startsWith("?")) return [];
    // Only a repository inside this one is listed as a folder.
    return [{ path: row.slice(2).replace(/\/$/, ""), state: "?", mode: row.endsWith("/") ? SUBMODULE_MODE : null }];
  });
}

function treeOf(rows: string[], idColumn: number): Tree {
  return new Map(
    rows.map((row) => {
      const tab = row.indexOf("\t");
      const [path, columns] = [row.slice(tab + 1), row.slice(0, tab).split(" ")];
      return [path, { path, id: columns[idColumn] ?? null, mode: columns[0] ?? null }];
    }),
  );
}

function staged(index: Tree, statuses: StatusEntry[]): Tree {
  for (const { path, state } of statuses) {
    if (state === "A") index.delete(path);
    if (state === "U") {
      throw new HostError(
        "misconfigured",
        `${JSON.stringify(path)} has a merge conflict. Resolve it and stage it first.`,
      );
    }
  }
  return index;
}

function onDisk(index: Tree, statuses: StatusEntry[]): Tree {
  for (const { path, state, mode } of statuses) {
    if (state === "D" || (state === "U" && mode === "000000")) index.delete(path);
    else if (state !== ".") index.set(path, { path, id: null, mode });
  }
  return index;
}
