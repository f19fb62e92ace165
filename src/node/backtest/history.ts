import type { Git } from "../../../platforms/git/git.ts";
import { isSource, isVendored } from "../../domain/paths.ts";
import { UsageError } from "../usage-error.ts";
import { blamedIn } from "./blame.ts";

const MAX_PATCH_FILES = 50;

export interface Commit {
  id: string;
  parents: string[];
  /** When it was committed, as YYYY-MM-DD. */
  date: string;
  subject: string;
  message: string;
}

/** A commit, and the later ones that blame it by name. */
export interface ShippedBug {
  commit: Commit;
  base: string;
  changedLines: number;
  fixes: Commit[];
}

export interface Search {
  /** Where the history ends. */
  head: string;
  /** The earliest day of a blamed commit, as YYYY-MM-DD. */
  since?: string;
  maxLines: number;
}

/** The blamed commits, newest first. Both a commit and its fix must change source code. */
export async function* shippedBugs(git: Git, { head, since = "", maxLines }: Search): AsyncGenerator<ShippedBug> {
  const history = await readHistory(git, head);
  const blamed = fixesByCommit(history);
  for (const commit of history) {
    const [base] = commit.parents;
    const blaming = blamed.get(commit);
    if (!blaming || !base || commit.date < since) continue;
    const size = await sizeOf(git, commit);
    if (!size?.sources.length || size.lines > maxLines) continue;
    const fixes: Commit[] = [];
    for (const fix of blaming) {
      if (!(await sizeOf(git, fix))?.sources.length) continue;
      if ((await git.attempt(["merge-base", "--is-ancestor", commit.id, fix.id])).ok) fixes.push(fix);
    }
    if (fixes.length > 0) yield { commit, base, changedLines: size.lines, fixes };
  }
}

/** Newest first. */
async function readHistory(git: Git, head: string): Promise<Commit[]> {
  const tip = await git.outputOrNull("rev-parse", "--verify", "--quiet", "--end-of-options", `${head}^{commit}`);
  if (!tip || tip.startsWith("^")) {
    throw new UsageError(`${JSON.stringify(head)} is no branch, tag or commit here. Name one with --head.`);
  }
  const records = await git.records(["rev-list", "--encoding=UTF-8", "--format=%P%n%cs%n%B%x00", tip, "--"]);
  return records.map((record) => {
    const [header = "", parents = "", date = "", ...lines] = record.trimStart().split("\n");
    const [id, message] = [header.replace("commit ", ""), lines.join("\n").trim()];
    return { id, parents: parents.split(" ").filter(Boolean), date, subject: lines[0] ?? "", message };
  });
}

/** The fixes of each blamed commit, oldest first. A merge is no fix, since it repeats the messages of its branch. */
function fixesByCommit(history: Commit[]): Map<Commit, Commit[]> {
  const byPrefix = new Map<string, Commit[]>();
  for (const commit of history) {
    const prefix = commit.id.slice(0, 7);
    byPrefix.set(prefix, [...(byPrefix.get(prefix) ?? []), commit]);
  }
  const fixes = new Map<Commit, Commit[]>();
  for (const fix of history.filter(({ parents, message }) => parents.length === 1 && /[0-9a-f]{7}/i.test(message))) {
    for (const name of blamedIn(fix.message)) {
      const [commit, other] = byPrefix.get(name.slice(0, 7))?.filter(({ id }) => id.startsWith(name)) ?? [];
      if (commit && !other) fixes.set(commit, [...new Set([fix, ...(fixes.get(commit) ?? [])])]);
    }
  }
  return fixes;
}

/** Against the first parent. Null if the clone lacks one of the files. */
async function sizeOf(git: Git, commit: Commit): Promise<{ lines: number; sources: string[] } | null> {
  const output = await diffOf(git, commit, ["--numstat", "-z"]);
  if (output === null) return null;
  // A renamed file has an empty path, then its old and new ones.
  const rows = [...output.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]+\0)?([^\0]+)\0/g)];
  return {
    lines: rows.reduce((sum, [, added, removed]) => sum + (Number(added) || 0) + (Number(removed) || 0), 0),
    sources: rows.map(([, , , path = ""]) => path).filter((path) => isSource(path) && !isVendored(path)),
  };
}

/** The patch of a commit's source files. */
export async function patchOf(git: Git, commit: Commit): Promise<string> {
  const paths = (await sizeOf(git, commit))?.sources.slice(0, MAX_PATCH_FILES) ?? [];
  return (paths.length > 0 && (await diffOf(git, commit, ["--patch"], paths))) || "";
}

async function diffOf(git: Git, commit: Commit, options: string[], paths: string[] = []): Promise<string | null> {
  const range = [`${commit.id}^`, commit.id, "--", ...paths.map((path) => `:(top,literal)${path}`)];
  const { ok, output } = await git.attempt(["diff-tree", "-r", "--find-renames", ...options, ...range]);
  return ok ? output.toString() : null;
}
