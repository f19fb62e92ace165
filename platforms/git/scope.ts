import type { Revision } from "../../src/domain/change.ts";
import { HostError } from "../../src/ports/platform.ts";
import type { Git } from "./git.ts";
import { EMPTY_COMMIT, INDEX, readStatus, WORKING_TREE } from "./trees.ts";

export interface Scope {
  /**
   * - `default`: the branch, with its uncommitted and untracked work. With a `head`, the same as `range`.
   * - `range`, `committed`: the commits of `head` since it left the base.
   * - `unpushed`: the same, against the upstream if there is one.
   * - `staged`: the index against the last commit.
   * - `scan`: no change, only `head`.
   */
  kind: "default" | "range" | "committed" | "unpushed" | "staged" | "scan";
  /** By default the remote's default branch, else `main`, else `master`. */
  base?: string;
  /** By default `HEAD`. */
  head?: string;
}

export interface Ref {
  name: string;
  commit: string;
}

export interface ResolvedScope {
  revision: Revision;
  /** The change's last commit. Staged and uncommitted work comes after it. */
  source: Ref;
  target: Ref;
}

export async function resolveScope(git: Git, scope: Scope, isBare: boolean): Promise<ResolvedScope> {
  const { kind } = scope;
  const includesDisk = kind === "default" && !scope.head;
  if (isBare && (includesDisk || kind === "staged")) {
    throw misconfigured("A bare repository has no working tree. Name two commits with --base and --head.");
  }
  const source = await sourceOf(git, scope);
  if (kind === "scan") return { revision: { base: source.commit, head: source.commit }, source, target: source };
  if (kind === "staged") {
    const target = scope.base ? await named(git, scope.base, "--base") : source;
    return { revision: { base: source.commit, head: INDEX }, source, target };
  }
  const upstream = kind === "unpushed" ? await upstreamOf(git, scope.head ?? "HEAD") : null;
  const target = upstream ?? (scope.base ? await named(git, scope.base, "--base") : await defaultBase(git));
  const [base, statuses] = await Promise.all([mergeBase(git, target, source), includesDisk ? readStatus(git) : []]);
  return { revision: { base, head: statuses.length > 0 ? WORKING_TREE : source.commit }, source, target };
}

async function sourceOf(git: Git, { kind, head }: Scope): Promise<Ref> {
  if (head && head !== "HEAD" && kind !== "staged") return named(git, head, "--head");
  const [commit, branch] = await Promise.all([
    commitOf(git, "HEAD"),
    git.outputOrNull("symbolic-ref", "--short", "HEAD"),
  ]);
  if (commit || kind === "staged") return { name: branch ?? "HEAD", commit: commit ?? EMPTY_COMMIT };
  throw misconfigured("This branch has no commit yet. Commit first, or stage files and use --staged.");
}

/** A CI checkout often has a branch only as the remote's. */
async function named(git: Git, name: string, flag: string): Promise<Ref> {
  const commit = (await commitOf(git, name)) ?? (await commitOf(git, `refs/remotes/origin/${name}`));
  if (commit) return { name, commit };
  throw misconfigured(`${flag} ${JSON.stringify(name)} is no branch, tag or commit here. Correct it, or git fetch it.`);
}

async function upstreamOf(git: Git, branch: string): Promise<Ref | null> {
  const commit = await commitOf(git, `${branch}@{upstream}`);
  const name = commit && (await git.outputOrNull("rev-parse", "--abbrev-ref", `${branch}@{upstream}`));
  return commit && name ? { name, commit } : null;
}

async function defaultBase(git: Git): Promise<Ref> {
  const fallbacks = ["heads/main", "remotes/origin/main", "heads/master", "remotes/origin/master"];
  const patterns = ["remotes/*/HEAD", ...fallbacks].map((name) => `refs/${name}`);
  const listing = await git.outputOrNull("for-each-ref", "--format=%(refname) %(objectname) %(symref)", ...patterns);
  const refs = (listing ?? "").split("\n").map((row) => row.replace(/^refs\//, "").split(" "));
  const find = (wanted: string): string[] | undefined => refs.find(([name]) => name === wanted);
  const [name, commit, pointsTo] =
    find("remotes/origin/HEAD") ??
    refs.find(([ref]) => ref?.endsWith("/HEAD")) ??
    fallbacks.map(find).find(Boolean) ??
    [];
  if (name && commit) return { name: (pointsTo || name).replace(/^(refs\/)?(heads|remotes)\//, ""), commit };
  throw misconfigured(
    "There is no base to compare with: no remote default branch, main or master. Name one with --base.",
  );
}

async function mergeBase(git: Git, target: Ref, source: Ref): Promise<string> {
  const base = await git.outputOrNull("merge-base", target.commit, source.commit);
  if (base) return base;
  const both = `${target.name} and ${source.name}`;
  throw misconfigured(
    (await git.outputOrNull("rev-parse", "--is-shallow-repository")) === "true"
      ? `This shallow clone lacks the merge base of ${both}. Run git fetch --unshallow, or set the CI fetch depth to 0.`
      : `${both} have no history in common. Name another base with --base.`,
  );
}

function commitOf(git: Git, name: string): Promise<string | null> {
  // With --verify, git answers "^id" to "^name".
  if (name.startsWith("^")) return Promise.resolve(null);
  return git.outputOrNull("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
}

function misconfigured(message: string): HostError {
  return new HostError("misconfigured", message);
}
