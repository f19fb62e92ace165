import { Branches, Projects, Repositories } from "@gitbeaker/rest";
import { type Host, HostError, type Listing, type Repository, type Snapshot } from "../../src/ports/platform.ts";
import { remember } from "../memo.ts";
import { createFileReader, isInsideRepository } from "./blobs.ts";
import type { Client } from "./client.ts";
import { absent, lacking, unanswered, unsupported } from "./failure.ts";
import { type Page, readPage } from "./paging.ts";
import { Branch, Project, parsed, TreeEntry } from "./schema.ts";
import { snapshotOfArchive, snapshotOfFiles } from "./snapshot.ts";

const MAX_TREE_PAGES = 10;

export interface GitLabRepository extends Repository {
  /** Asks ahead for the first page of a listing that is likely to be wanted. */
  expectListing(commit: string): void;
}

/** GraphQL knows a project only by its `fullPath`. */
export function createRepository(client: Client, project: string, fullPath: () => Promise<string>): GitLabRepository {
  const repositories = new Repositories(client.options);
  const readFiles = createFileReader(client, project, fullPath);
  const treeRequest = (ref: string, folder: string) => (page: { showExpanded: true }) =>
    repositories.allRepositoryTrees(project, { ref, recursive: true, path: folder || undefined, ...page });
  const firstPage = remember((commit: string, folder: string) =>
    readPage(TreeEntry, treeRequest(commit, folder)).catch(lacking),
  );

  async function listFiles(commit: string, folder: string): Promise<Listing> {
    if (folder && !isInsideRepository(folder)) return { paths: [], partial: false };
    const first = await firstPage(commit, folder);
    // A folder may be missing, but a root that is not listed still has files to be read by name.
    if (!first) return { paths: [], partial: !folder };
    const rest = Array.from({ length: pagesWorthReading(first) - 1 }, (_, index) =>
      readPage(TreeEntry, treeRequest(commit, folder), index + 2).catch(absent),
    );
    const pages = [first, ...(await Promise.all(rest))];
    const files = pages.flatMap((page) => page?.items ?? []).filter(isFile);
    return { paths: files.map(({ path }) => path), partial: pages.at(-1)?.more ?? false };
  }

  async function snapshot(commit: string, wanted: (path: string) => boolean, maxBytes: number): Promise<Snapshot> {
    const options = { sha: commit, includeLfsBlobs: false, asStream: true as const };
    const archive = await repositories.showArchive(project, options).catch(unanswered);
    const unpacked = archive && (await snapshotOfArchive(archive, wanted, maxBytes));
    client.network.signal?.throwIfAborted();
    return unpacked ?? snapshotOfFiles({ listFiles, readFiles }, commit, wanted, maxBytes);
  }

  return { readFiles, listFiles, snapshot, expectListing: (commit) => void firstPage(commit, "") };
}

/** One page of a tree that could not be read to its end anyway. */
function pagesWorthReading({ items, more, totalPages }: Page<{ type: string }>): number {
  // Folders come first, so an uncounted tree that shows no file yet is a large one.
  const count = totalPages ?? (items.some(isFile) ? MAX_TREE_PAGES : Number.POSITIVE_INFINITY);
  return more && count <= MAX_TREE_PAGES ? count : 1;
}

function isFile({ type }: { type: string }): boolean {
  return type === "blob";
}

export async function branchTip(client: Client, project: string, branch: string): Promise<string> {
  return (await parsed(Branch, new Branches(client.options).show(project, branch))).commit.id;
}

export async function repositoryNamed(client: Client, name: string): ReturnType<Host["repositoryNamed"]> {
  const project = await parsed(Project, new Projects(client.options).show(name));
  if (!project.default_branch) throw new HostError("not-found", `The project ${name} is empty. Push a branch to it.`);
  return {
    repository: createRepository(client, project.id, async () => project.path_with_namespace),
    commit: (await branchTip(client, project.id, project.default_branch).catch(unsupported)) ?? project.default_branch,
  };
}
