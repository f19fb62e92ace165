import { realpath } from "node:fs/promises";
import type { Change } from "../../src/domain/change.ts";
import { type Background, HostError } from "../../src/ports/platform.ts";
import type { Repository } from "../../src/ports/repository.ts";
import { readChange } from "./change.ts";
import { Git } from "./git.ts";
import { LocalRepository } from "./repository.ts";
import { resolveScope, type Scope } from "./scope.ts";
import { readStatus } from "./trees.ts";

export type { Scope };

const MAX_COMMIT_MESSAGES = 250;

export interface LocalChange {
  repository: Repository;
  change: Change;
  background: Background;
  sourceBranch: string;
  targetBranch: string;
}

/** A repository on this machine. Nothing in it is written, except the objects that a partial clone must fetch. */
export interface Checkout {
  /** The top of the working tree, or a bare repository's own folder. */
  root: string;
  /** True when nothing is staged, edited or untracked. */
  isClean(): Promise<boolean>;
  /** The commit that is checked out. Null in a bare repository, and before the first commit. */
  head(): Promise<string | null>;
  load(scope: Scope): Promise<LocalChange>;
}

export async function openCheckout(cwd: string): Promise<Checkout> {
  const { root, isBare } = await locate(cwd);
  const git = new Git(root, await withoutFilters(new Git(root)));
  return {
    root,
    isClean: async () => isBare || (await readStatus(git)).length === 0,
    head: async () => (isBare ? null : git.outputOrNull("rev-parse", "--verify", "--quiet", "HEAD")),
    async load(scope) {
      const { revision, source, target } = await resolveScope(git, scope, isBare);
      const repository = new LocalRepository(git);
      const [change, commitMessages] = await Promise.all([
        readChange(git, repository, revision),
        messagesBetween(git, revision.base, source.commit),
      ]);
      const background = { targetCommit: target.commit, commitMessages, issues: [] };
      return { repository, change, background, sourceBranch: source.name, targetBranch: target.name };
    },
  };
}

async function locate(cwd: string): Promise<{ root: string; isBare: boolean }> {
  const folder = await realpath(cwd).catch(() => {
    throw new HostError("misconfigured", `The folder ${cwd} cannot be opened. Name a git repository's folder.`);
  });
  const git = new Git(folder);
  const [top, gitFolder] = await Promise.all([
    git.outputOrNull("rev-parse", "--show-toplevel"),
    git.attempt(["rev-parse", "--absolute-git-dir"]),
  ]);
  if (gitFolder.ok) return { root: await realpath(top || gitFolder.output.toString().trimEnd()), isBare: !top };
  const message = gitFolder.errorLine.includes("dubious ownership")
    ? `${cwd} belongs to another user. If you trust it, add it to git's safe.directory setting.`
    : `${cwd} is not in a git repository. Run this inside one, or give a merge request's URL.`;
  throw new HostError("misconfigured", message);
}

/** Git runs a clean filter to compare a file on disk, and some, such as that of LFS, write into the repository. */
async function withoutFilters(git: Git): Promise<string[]> {
  const keys = await git.outputOrNull("config", "--name-only", "--get-regexp", "^filter\\..*\\.(clean|process)$");
  return (keys?.split("\n") ?? []).flatMap((key) => [`${key}=`, `${key.replace(/\w+$/, "required")}=false`]);
}

async function messagesBetween(git: Git, base: string, head: string): Promise<string[]> {
  if (base === head) return [];
  const options = ["--reverse", `--max-count=${MAX_COMMIT_MESSAGES}`, "--encoding=UTF-8", "--format=%B%x00"];
  const records = await git.records(["rev-list", ...options, `${base}..${head}`, "--"]);
  return records.map((record) => record.replace(/^\n?commit \w+\n/, "").trim());
}
