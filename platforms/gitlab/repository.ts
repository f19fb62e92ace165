import { Branches, Projects, Repositories } from "@gitbeaker/rest";
import type { FileContent } from "../../src/domain/content.ts";
import { type Host, HostError } from "../../src/ports/platform.ts";
import type { Listing, Repository, Snapshot } from "../../src/ports/repository.ts";
import { chunks } from "../../src/text/chunks.ts";
import { nullOnHostError, nullUnlessBlocked } from "../common/failure.ts";
import { remember } from "../common/memo.ts";
import { collectSnapshot } from "../common/snapshot.ts";
import { snapshotOfArchive } from "./archive.ts";
import { Blobs, hasBinaryName, isInsideRepository } from "./blobs.ts";
import { type Client, type Page, readPage } from "./client.ts";
import { nullIfNotFound, nullIfUnsupported } from "./failure.ts";
import { branchSchema, parseReply, projectSchema, treeEntrySchema } from "./schema.ts";

const MAX_TREE_PAGES = 10;
const FILES_AT_ONCE = 100;
const MAX_FILES_WITHOUT_ARCHIVE = 400;

export class GitLabRepository implements Repository {
  readonly #client: Client;
  readonly #api: Repositories;
  readonly #project: string;
  readonly #blobs: Blobs;
  readonly #firstPage = remember((commit: string, folder: string) =>
    this.#treePage(commit, folder, 1).catch(nullIfUnsupported),
  );

  /** GraphQL knows a project only by its `fullPath`. */
  constructor(client: Client, project: string, fullPath: () => Promise<string>) {
    this.#client = client;
    this.#api = new Repositories(client.options);
    this.#project = project;
    this.#blobs = new Blobs(client, project, fullPath);
  }

  readFiles(commit: string, paths: readonly string[]): Promise<Map<string, FileContent>> {
    return this.#blobs.read(commit, paths);
  }

  async listFiles(commit: string, folder: string): Promise<Listing> {
    if (folder && !isInsideRepository(folder)) return { paths: [], partial: false };
    const first = await this.#firstPage(commit, folder);
    // A folder may be missing. The root always exists, so without a listing its files are unknown.
    if (!first) return { paths: [], partial: !folder };
    const rest = Array.from({ length: pagesWorthReading(first) - 1 }, (_, index) =>
      this.#treePage(commit, folder, index + 2).catch(nullIfNotFound),
    );
    const pages = [first, ...(await Promise.all(rest))];
    const files = pages.flatMap((page) => page?.items ?? []).filter(isFile);
    return { paths: files.map(({ path }) => path), partial: pages.at(-1)?.more ?? false };
  }

  async snapshot(commit: string, wanted: (path: string) => boolean, maxBytes: number): Promise<Snapshot> {
    const options = { sha: commit, includeLfsBlobs: false, asStream: true as const };
    const archive = await this.#api.showArchive(this.#project, options).catch(nullOnHostError);
    const unpacked = archive && (await snapshotOfArchive(archive, wanted, maxBytes));
    this.#client.network.signal?.throwIfAborted();
    if (unpacked) return unpacked;
    // gitlab.com serves only five archives a minute. Without one, the files are read by path.
    const listing = await this.listFiles(commit, "");
    const paths = listing.paths.filter((path) => !hasBinaryName(path) && wanted(path));
    const partial = listing.partial || paths.length > MAX_FILES_WITHOUT_ARCHIVE;
    return collectSnapshot(this.#read(commit, paths.slice(0, MAX_FILES_WITHOUT_ARCHIVE)), maxBytes, partial);
  }

  /** Requests the first page of the root's listing before it is needed. */
  prefetchListing(commit: string): void {
    void this.#firstPage(commit, "");
  }

  async *#read(commit: string, paths: string[]): AsyncGenerator<[string, FileContent]> {
    for (const batch of chunks(paths, FILES_AT_ONCE)) yield* await this.readFiles(commit, batch);
  }

  #treePage(ref: string, folder: string, number: number): Promise<Page<{ path: string; type: string }>> {
    const options = { ref, recursive: true, path: folder || undefined };
    const request = (page: { showExpanded: true }) =>
      this.#api.allRepositoryTrees(this.#project, { ...options, ...page });
    return readPage(treeEntrySchema, request, number);
  }
}

/** All pages, or only the first when the tree has more than `MAX_TREE_PAGES`. */
function pagesWorthReading({ items, more, totalPages }: Page<{ type: string }>): number {
  // Folders come first, so an uncounted tree that shows no file yet is a large one.
  const count = totalPages ?? (items.some(isFile) ? MAX_TREE_PAGES : Number.POSITIVE_INFINITY);
  return more && count <= MAX_TREE_PAGES ? count : 1;
}

function isFile({ type }: { type: string }): boolean {
  return type === "blob";
}

export async function branchTip(client: Client, project: string, branch: string): Promise<string> {
  return (await parseReply(branchSchema, new Branches(client.options).show(project, branch))).commit.id;
}

export async function repositoryNamed(client: Client, name: string): ReturnType<Host["repositoryNamed"]> {
  const project = await parseReply(projectSchema, new Projects(client.options).show(name));
  if (!project.default_branch) throw new HostError("not-found", `The project ${name} is empty. Push a branch to it.`);
  return {
    repository: new GitLabRepository(client, project.id, async () => project.path_with_namespace),
    commit:
      (await branchTip(client, project.id, project.default_branch).catch(nullUnlessBlocked)) ?? project.default_branch,
  };
}
