import { Branches, Commits, Projects, Repositories } from "@gitbeaker/rest";
import * as z from "zod";
import type { FileContent } from "../../src/domain/content.ts";
import { fileName, folderOf } from "../../src/domain/paths.ts";
import { remember } from "../../src/ports/memo.ts";
import { HostError } from "../../src/ports/platform.ts";
import type { Commit, Listing, Repository, Snapshot } from "../../src/ports/repository.ts";
import { chunks } from "../../src/text/chunks.ts";
import { nullOnHostError, nullUnlessBlocked } from "../common/failure.ts";
import { checkSingleReads, collectSnapshot, hasBinaryName, type StreamedFile } from "../common/snapshot.ts";
import { filesOfArchive } from "./archive.ts";
import { BATCH, Blobs, isInsideRepository } from "./blobs.ts";
import { type Client, type Page, readPage } from "./client.ts";
import { nullIfNotFound, nullIfUnsupported } from "./failure.ts";
import { branchSchema, parseReply, projectSchema, treeEntrySchema } from "./schema.ts";

const MAX_TREE_PAGES = 10;
const FILES_AT_ONCE = 100;
const MAX_STREAMED_PAGES = 400;
const PAGES_AT_ONCE = 5;
const ATTRIBUTES = ".gitattributes";

const commitSchema = z.object({
  id: z.string(),
  parent_ids: z.array(z.string()).catch([]),
  authored_date: z.string().catch(""),
  message: z.string().catch(""),
});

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

  snapshot(commit: string, wanted: (path: string) => boolean, maxBytes: number): Promise<Snapshot> {
    return collectSnapshot(this.streamFiles(commit, wanted), maxBytes);
  }

  /** From one archive. What that lacks is read by path: gitlab.com serves only five archives a minute. */
  async *streamFiles(commit: string, wanted: (path: string) => boolean): AsyncGenerator<StreamedFile> {
    const options = { sha: commit, includeLfsBlobs: false, asStream: true as const };
    const archive = await this.#api.showArchive(this.#project, options).catch(nullOnHostError);
    const isMissing = (path: string): boolean => !seen.has(path) && !hasBinaryName(path) && wanted(path);
    const seen = new Set<string>();
    let isWhole = Boolean(archive);
    try {
      for await (const file of archive
        ? filesOfArchive(archive, (path) => isMissing(path) || isAttributes(path))
        : []) {
        if (isAttributes(file[0]) && hidesFiles(file[1])) isWhole = false;
        if (isMissing(file[0])) yield file;
        seen.add(file[0]);
      }
    } catch {
      isWhole = false;
    }
    this.#client.network.signal?.throwIfAborted();
    if (isWhole && ![...(await this.readFiles(commit, unseenAttributes(seen))).values()].some(hidesFiles)) return;
    const before = this.#blobs.singleReads;
    for await (const paths of this.#allPaths(commit)) {
      for (const batch of chunks(paths.filter(isMissing), FILES_AT_ONCE)) {
        checkSingleReads("GitLab", this.#blobs.singleReads - before);
        yield* await this.readFiles(commit, batch);
      }
    }
  }

  async history(commit: string, path: string, limit: number): Promise<Commit[]> {
    const options = { refName: commit, path, follow: false };
    const request = (page: { showExpanded: true }) =>
      new Commits(this.#client.options).all(this.#project, { ...options, ...page });
    const { items } = await readPage(commitSchema, request, 1, limit);
    return items.map(({ id, parent_ids, authored_date, message }) => ({
      id,
      parent: parent_ids[0] ?? null,
      date: authored_date,
      message,
    }));
  }

  /** Requests the first page of the root's listing before it is needed. */
  prefetchListing(commit: string): void {
    void this.#firstPage(commit, "");
  }

  /** The paths of the whole tree, a few pages at a time. */
  async *#allPaths(commit: string): AsyncGenerator<string[]> {
    const first = await this.#firstPage(commit, "");
    if (!first) throw new HostError("refused", "GitLab served neither a whole archive nor a list of files.");
    let pages = [first];
    for (let next = 2; ; next += pages.length) {
      yield pages.flatMap(({ items }) => items.filter(isFile)).map(({ path }) => path);
      if (!pages.every(({ more }) => more)) return;
      if (next > MAX_STREAMED_PAGES)
        throw new HostError("refused", "GitLab served no whole archive, and the list of files is too long.");
      const length = Math.min(PAGES_AT_ONCE, (first.totalPages ?? Infinity) - next + 1);
      pages = await Promise.all(Array.from({ length }, (_, index) => this.#treePage(commit, "", next + index)));
    }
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

function isAttributes(path: string): boolean {
  return fileName(path) === ATTRIBUTES;
}

/** Attributes often keep themselves out of the archive. These are the places to look, the highest folders first. */
function unseenAttributes(seen: Set<string>): string[] {
  const folders = new Set([""]);
  for (const path of seen) {
    for (let folder = folderOf(path); !folders.has(folder); folder = folderOf(folder)) folders.add(folder);
  }
  return [...folders]
    .map((folder) => (folder ? `${folder}/${ATTRIBUTES}` : ATTRIBUTES))
    .filter((path) => !seen.has(path))
    .sort((a, b) => a.split("/").length - b.split("/").length)
    .slice(0, BATCH);
}

/** Git leaves the files that are marked `export-ignore` out of an archive. */
function hidesFiles(attributes: FileContent): boolean {
  return attributes.kind === "text" && /^[^#\n]*[ \t]export-ignore\b/m.test(attributes.text);
}

function isFile({ type }: { type: string }): boolean {
  return type === "blob";
}

export async function branchTip(client: Client, project: string, branch: string): Promise<string> {
  return (await parseReply(branchSchema, new Branches(client.options).show(project, branch))).commit.id;
}

export async function repositoryNamed(
  client: Client,
  name: string,
): Promise<{ repository: Repository; commit: string; url: string }> {
  const project = await parseReply(projectSchema, new Projects(client.options).show(name));
  if (!project.default_branch) throw new HostError("not-found", `The project ${name} is empty. Push a branch to it.`);
  return {
    repository: new GitLabRepository(client, project.id, async () => project.path_with_namespace),
    url: `${client.baseUrl}/${project.path_with_namespace}`,
    commit:
      (await branchTip(client, project.id, project.default_branch).catch(nullUnlessBlocked)) ?? project.default_branch,
  };
}
