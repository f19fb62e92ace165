import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { GitRepository } from "../git-repository.ts";

/** Up to this many files, the first read of a commit loads all of its blobs in one git process. */
const PRELOADED_FILES = 5000;

export interface TreeItem {
  mode: string;
  type: string;
  id: string;
  path: string;
}

export interface GitDiff {
  oldPath: string;
  newPath: string;
  oldMode: string;
  newMode: string;
  status: string;
  /** From the first hunk on, or git's notice of a binary file. */
  patch: string;
}

// Keyed by the repository's memoised answers, so that many fakes over one repository parse each once.
const parsedAnswers = new WeakMap<Buffer, unknown>();

function parseOnce<T>(answer: Buffer, parse: (text: string) => T): T {
  if (!parsedAnswers.has(answer)) parsedAnswers.set(answer, parse(answer.toString()));
  return parsedAnswers.get(answer) as T;
}

/** Reads the ref's file where there is one, which spares a process. */
export function tipOf(repository: GitRepository, branch: string): string | undefined {
  const loose = [".git", "."].map((folder) => join(repository.path, folder, "refs/heads", branch)).find(existsSync);
  try {
    if (loose) return readFileSync(loose, "utf8").trim();
    return repository.git("rev-parse", "--verify", "--quiet", "--end-of-options", `${branch}^{commit}`);
  } catch {
    return undefined;
  }
}

export function commitOf(repository: GitRepository, ref: string): string | undefined {
  if (!/^[0-9a-f]{40}$/.test(ref)) return tipOf(repository, ref);
  try {
    return treeOf(repository, ref) && ref;
  } catch {
    return undefined;
  }
}

export function mergeBase(repository: GitRepository, a: string, b: string): string {
  return repository.ask("merge-base", a, b).toString().trim();
}

/** By path, folders first, as GitLab lists them. */
export function treeOf(repository: GitRepository, commit: string): Map<string, TreeItem> {
  return parseOnce(repository.ask("ls-tree", "-r", "-t", "-z", "--full-tree", commit), (text) => {
    const items = text.split("\0").flatMap((row) => {
      const [, mode, type, id, path] = /^(\d+) (\w+) (\w+)\t(.*)$/s.exec(row) ?? [];
      return path ? [{ mode, type, id, path }] : [];
    });
    items.sort((a, b) => Number(b.type === "tree") - Number(a.type === "tree"));
    return new Map(items.map((item) => [item.path, item]));
  });
}

const preloadedTrees = new WeakSet<object>();

export function filesOf(repository: GitRepository, commit: string, paths: string[]): Map<string, Buffer> {
  const tree = treeOf(repository, commit);
  if (tree.size <= PRELOADED_FILES && !preloadedTrees.has(tree)) {
    repository.blobs([...tree.values()].filter(({ type }) => type === "blob").map(({ id }) => id));
    preloadedTrees.add(tree);
  }
  const items = paths.map((path) => tree.get(path)).filter((item) => item?.type === "blob");
  const blobs = repository.blobs(items.map(({ id }) => id));
  return new Map(items.filter(({ id }) => blobs.has(id)).map(({ id, path }) => [path, blobs.get(id)]));
}

export function diffOf(repository: GitRepository, base: string, head: string): GitDiff[] {
  const ask = (format: string) => repository.ask("diff-tree", "-r", "-M", "-l0", "-z", format, base, head);
  return parseOnce(ask("--raw"), (raw) => {
    const fields = raw.split("\0");
    const patches = `\n${ask("--patch")}`.split("\ndiff --git ").slice(1);
    const diffs: GitDiff[] = [];
    for (let field = 0, next = 0; field < fields.length - 1; ) {
      const [oldMode, newMode, , , [status]] = fields[field++].slice(1).split(" ");
      const oldPath = fields[field++];
      const newPath = status === "R" ? fields[field++] : oldPath;
      // Git prints a change of type as a deletion and then an addition.
      const patch = withoutHeader(patches[next++]) + (status === "T" ? withoutHeader(patches[next++]) : "");
      diffs.push({ oldPath, newPath, oldMode, newMode, status, patch });
    }
    return diffs;
  });
}

function withoutHeader(patch: string): string {
  const start = patch.search(/\n(@@ |Binary files )/);
  return start < 0 ? "" : patch.slice(start + 1) + (patch.endsWith("\n") ? "" : "\n");
}

/** Newest first. */
export function commitsOf(repository: GitRepository, target: string, head: string) {
  return parseOnce(repository.ask("log", "-z", "--format=%H%B", `${target}..${head}`), (text) =>
    text
      .split("\0")
      .filter(Boolean)
      .map((row) => ({ id: row.slice(0, 40), title: row.slice(40).split("\n")[0], message: row.slice(40) })),
  );
}

/** Each line with its own ending. */
export function linesOf(blob: Buffer | undefined): string[] {
  return blob?.length ? blob.toString().split(/(?<=\n)/) : [];
}
