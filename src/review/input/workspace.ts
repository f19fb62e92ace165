import { type LoadedSettings, loadSettings } from "../../config/load.ts";
import type { Change, Revision } from "../../domain/change.ts";
import { CommitView } from "../../ports/commit-view.ts";
import type { Host } from "../../ports/platform.ts";
import type { Repository } from "../../ports/repository.ts";
import { hasBlockingRule, prefetchRules } from "../../rules/load.ts";

/** The repository at the three commits that a review reads, and the settings that govern it. */
export interface Workspace {
  repository: Repository;
  head: CommitView;
  base: CommitView;
  target: CommitView;
  loaded: LoadedSettings;
}

export interface WorkspaceInput {
  repository: Repository;
  revision: Revision;
  targetCommit: string;
  /** REVIEW_CONFIG. */
  reviewConfig: string | undefined;
  /** The name of the repository's host, which chooses among the central repositories. */
  host?: string;
  repositoryNamed(name: string, host?: string): ReturnType<Host["repositoryNamed"]>;
  /** The change, when a review of it is likely to follow. */
  expected?: Promise<Change>;
}

export async function openWorkspace(input: WorkspaceInput): Promise<Workspace> {
  const { repository, revision, targetCommit } = input;
  const target = new CommitView(repository, targetCommit);
  const viewOf = (commit: string): CommitView =>
    commit === targetCommit ? target : new CommitView(repository, commit);
  if (input.expected) readAhead(target, input.expected);
  const loaded = await loadSettings({
    target,
    deployment: input.reviewConfig,
    host: input.host,
    async openCentral(name, host) {
      const { repository, commit, ...links } = await input.repositoryNamed(name, host);
      return { ...links, view: new CommitView(repository, commit) };
    },
    hasBlockingRule,
  });
  return { repository, head: viewOf(revision.head), base: viewOf(revision.base), target, loaded };
}

/**
 * Prefetches rules and attributes in the same request as the settings. Errors are ignored here: the later read reports
 * them.
 */
function readAhead(target: CommitView, change: Promise<Change>): void {
  void Promise.allSettled([
    target.find([".gitattributes"]),
    // The root's rules do not wait for the change, which a host may be slow to give.
    prefetchRules(target, []),
    change.then(({ files }) => prefetchRules(target, files)),
  ]);
}
