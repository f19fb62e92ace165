import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parse } from "yaml";
import type { OpenOptions } from "../sandbox/fake-host.ts";
import { GitRepository } from "../sandbox/git-repository.ts";

export class UsageError extends Error {}

export interface DemoChange {
  repository: GitRepository;
  open: OpenOptions;
  /** Commits the author's fix. Only the sample has one. */
  fix?(): void;
  cleanUp(): void;
}

export function sampleChange(): DemoChange {
  const { base, head, fix, branch, title, description } = parse(readFileSync("test/demo/sample/change.yml", "utf8"));
  const repository = GitRepository.create(base);
  repository.commit(branch, head, title);
  return {
    repository,
    open: { source: branch, title, description },
    fix: () => repository.commit(branch, fix, "Count earlier refunds toward the limit"),
    cleanUp: () => repository.remove(),
  };
}

/** Two commits of an existing repository, which is only read. */
export function changeIn(path: string, base: string | undefined, head = "HEAD"): DemoChange {
  if (!base) throw new UsageError("--repo needs --base REF, the branch or commit that the change is against.");
  // npm runs a script in the package's folder, and the path is meant from where it was typed.
  const folder = new GitRepository(resolve(process.env.INIT_CWD ?? ".", path));
  const ask = (complaint: string, ...args: string[]): string => {
    try {
      return folder.git(...args);
    } catch {
      throw new UsageError(complaint);
    }
  };
  const gitFolder = ask(
    `${folder.path} is not a git repository. Give --repo a clone's folder.`,
    "rev-parse",
    "--absolute-git-dir",
  );
  const [targetCommit, sourceCommit] = [base, head].map((ref) =>
    ask(
      `${ref} is no branch or commit in ${folder.path}. Check its spelling, or fetch it.`,
      "rev-parse",
      "--verify",
      "--end-of-options",
      `${ref}^{commit}`,
    ),
  );
  ask(
    `${base} and ${head} have no commit in common. If the clone is shallow, run git fetch --unshallow.`,
    "merge-base",
    targetCommit,
    sourceCommit,
  );
  const [title, ...description] = folder.git("log", "-1", "--format=%B", sourceCommit).split("\n");
  return {
    repository: new GitRepository(gitFolder),
    open: { source: "change", sourceCommit, targetCommit, title, description: description.join("\n").trim() },
    cleanUp: () => undefined,
  };
}
