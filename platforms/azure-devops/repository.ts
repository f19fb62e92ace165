import {
  GitObjectType,
  type GitVersionDescriptor,
  GitVersionType,
  VersionControlRecursionType,
} from "azure-devops-node-api/interfaces/GitInterfaces.js";
import * as z from "zod";
import type { FileContent } from "../../src/domain/content.ts";
import { Memo } from "../../src/ports/memo.ts";
import { HostError } from "../../src/ports/platform.ts";
import type { Commit, Listing, Repository, Snapshot } from "../../src/ports/repository.ts";
import { chunks } from "../../src/text/chunks.ts";
import { checkSingleReads, collectSnapshot, hasBinaryName, type StreamedFile } from "../common/snapshot.ts";
import { Blobs, downloadedContent } from "./blobs.ts";
import type { Client, RepositoryRef } from "./client.ts";
import { nullIfUnsupported } from "./failure.ts";
import { commitSchema, downloadSchema, idSchema, itemSchema, jsonOf, refsSchema, repositorySchema } from "./schema.ts";
import { repositoryUrl } from "./urls.ts";

/** Up to this many files are read by path; for more, a listing and one archive are quicker. */
const MAX_READS_BY_PATH = 6;
/** The SDK's methods take long lists of optional arguments. */
const _ = undefined;

const folderSchema = z.object({ isFolder: z.literal(true), path: z.string(), objectId: z.string() });
const wholeCommitSchema = commitSchema.extend({
  parents: z.array(idSchema).catch([]),
  author: z.object({ date: z.coerce.date() }).nullable().catch(null),
});

interface Tree {
  /** Each file's path, and its object id if the server gave one. */
  files: Map<string, string | null>;
  partial: boolean;
}

export class AzureRepository implements Repository {
  readonly blobs: Blobs;
  readonly #client: Client;
  readonly #ref: RepositoryRef;
  readonly #trees = new Memo<Tree>();
  readonly #knownIds = new Map<string, string | null>();

  constructor(client: Client, ref: RepositoryRef) {
    this.#client = client;
    this.#ref = ref;
    this.blobs = new Blobs(client, ref);
  }

  /** Notes a file's object id, or with null that there is no such file, so that reading it needs no look-up. */
  rememberId(commit: string, path: string, id: string | null): void {
    this.#knownIds.set(`${commit}:${path}`, id);
  }

  async readFiles(commit: string, paths: readonly string[]): Promise<Map<string, FileContent>> {
    const files = new Map<string, FileContent>();
    for await (const [path, content] of this.#read(commit, [...new Set(paths)])) files.set(path, content);
    return files;
  }

  async listFiles(commit: string, folder: string): Promise<Listing> {
    const { files, partial } = await this.#tree(commit, folder.split("/").filter(Boolean).join("/"));
    return { paths: [...files.keys()], partial };
  }

  snapshot(commit: string, wanted: (path: string) => boolean, maxBytes: number): Promise<Snapshot> {
    return collectSnapshot(this.streamFiles(commit, wanted), maxBytes);
  }

  async *streamFiles(commit: string, wanted: (path: string) => boolean): AsyncGenerator<StreamedFile> {
    const listing = await this.listFiles(commit, "");
    const paths = listing.paths.filter((path) => !hasBinaryName(path) && wanted(path));
    const before = this.blobs.singleReads;
    let served = 0;
    for await (const file of this.#read(commit, paths)) {
      served++;
      yield file;
      checkSingleReads("Azure DevOps", this.blobs.singleReads - before);
    }
    if (listing.partial) throw new HostError("refused", "Azure DevOps did not list every file.");
    if (served < paths.length) throw new HostError("refused", "Azure DevOps did not serve every file.");
  }

  async history(commit: string, path: string, limit: number): Promise<Commit[]> {
    const { id, project } = this.#ref;
    const criteria = { itemPath: `/${path}`, itemVersion: at(commit), $top: limit };
    const listed = await this.#client.git(z.array(commitSchema), (git) => git.getCommits(id, criteria, project));
    // The list has no parents, and cuts messages short.
    const read = async ({ commitId }: { commitId: string }): Promise<Commit> => {
      const whole = await this.#client.git(wholeCommitSchema, (git) => git.getCommit(commitId, id, project));
      return {
        id: commitId,
        parent: whole.parents[0] ?? null,
        date: whole.author?.date.toISOString() ?? "",
        message: whole.comment,
      };
    };
    return Promise.all(listed.slice(0, limit).map(read));
  }

  /** Null when there is no such file. */
  async readByPath(commit: string, path: string): Promise<FileContent | null> {
    this.blobs.singleReads++;
    const reply = await this.download(commit, path);
    // A folder is answered with its description.
    if (!reply || folderSchema.safeParse(jsonOf(reply.bytes)).data?.path === `/${path}`) return null;
    return downloadedContent(reply.bytes);
  }

  download(commit: string, path: string): Promise<z.infer<typeof downloadSchema> | null> {
    const { id, project } = this.#ref;
    return this.#client
      .git(downloadSchema, (git) => git.getItemContent(id, `/${path}`, project, _, _, _, _, _, at(commit)))
      .catch(nullIfUnsupported);
  }

  async isSubmodule(commit: string, path: string): Promise<boolean> {
    const item = await this.#item(path, at(commit));
    if (item?.gitObjectType) return item.gitObjectType === GitObjectType.Commit;
    const modules = await this.readByPath(commit, ".gitmodules");
    const rows = modules?.kind === "text" ? modules.text.split("\n") : [];
    return rows.some((row) => row.trim().replace(/^path\s*=\s*/, "") === path);
  }

  /** Null when there is no such branch, or the server does not tell. */
  async branchTip(branch: string): Promise<string | null> {
    const { id, project } = this.#ref;
    const refs = await this.#client
      .git(refsSchema, (git) => git.getRefs(id, project, `heads/${branch}`))
      .catch(nullIfUnsupported);
    // The filter matches by prefix.
    return refs?.find(({ name }) => name === `refs/heads/${branch}`)?.objectId ?? null;
  }

  /** The commit at which the default branch's root folder is served. */
  async defaultCommit(): Promise<string | null> {
    return (await this.#item("", _))?.commitId ?? null;
  }

  #item(path: string, version: GitVersionDescriptor | undefined): Promise<z.infer<typeof itemSchema> | null> {
    const { id, project } = this.#ref;
    return this.#client
      .git(itemSchema, (git) => git.getItem(id, `/${path}`, project, _, _, _, _, _, version))
      .catch(nullIfUnsupported);
  }

  async *#read(commit: string, paths: string[]): AsyncGenerator<[string, FileContent]> {
    const { withId, byPath } = await this.#locate(commit, paths);
    const contents = this.blobs.read([...withId.values()]);
    for (const path of withId.keys()) {
      const { value } = await contents.next();
      if (value) yield [path, value];
      else byPath.push(path);
    }
    for (const group of chunks(byPath, 2 * MAX_READS_BY_PATH)) {
      const read = await Promise.all(
        group.map(async (path) => ({ path, content: await this.readByPath(commit, path) })),
      );
      for (const { path, content } of read) if (content) yield [path, content];
    }
  }

  /** Sorts paths by how they can be read, and leaves out those that are known not to exist. */
  async #locate(commit: string, paths: string[]): Promise<{ withId: Map<string, string>; byPath: string[] }> {
    const unknown = paths.filter((path) => !this.#knownIds.has(`${commit}:${path}`)).length;
    const isWorthListing = unknown > (this.#trees.peek(`${commit}:`) ? 0 : MAX_READS_BY_PATH);
    const tree = isWorthListing ? await this.#tree(commit, "") : null;
    const withId = new Map<string, string>();
    const byPath: string[] = [];
    for (const path of paths) {
      const known = this.#knownIds.get(`${commit}:${path}`);
      const id = known ?? tree?.files.get(path);
      if (id) withId.set(path, id);
      else if (known === undefined && (!tree || tree.partial || tree.files.has(path))) byPath.push(path);
    }
    return { withId, byPath };
  }

  #tree(commit: string, folder: string): Promise<Tree> {
    return this.#trees.get(`${commit}:${folder}`, async () => {
      const { id, project } = this.#ref;
      const list = (depth: VersionControlRecursionType) =>
        this.#client
          .git(z.array(itemSchema).nullable().catch(null), (git) =>
            git.getItems(id, project, `/${folder}`, depth, _, _, _, _, at(commit)),
          )
          .catch(nullIfUnsupported);
      const items =
        (await list(VersionControlRecursionType.Full)) ?? (await list(VersionControlRecursionType.OneLevel));
      // The root always exists, so a server that will not list it leaves its files unknown.
      return items ? treeOf(items, folder) : { files: new Map(), partial: folder === "" };
    });
  }
}

function at(commit: string): GitVersionDescriptor {
  return { version: commit, versionType: GitVersionType.Commit };
}

function treeOf(items: z.infer<typeof itemSchema>[], root: string): Tree {
  const files = new Map<string, string | null>();
  const folders: string[] = [];
  const parents = new Set<string>();
  for (const { objectId, isFolder, gitObjectType, path: rooted } of items) {
    const path = rooted.replace(/^\//, "");
    if (path === root) continue;
    parents.add(path.slice(0, Math.max(path.lastIndexOf("/"), 0)));
    if (gitObjectType === GitObjectType.Commit) continue;
    if (isFolder || gitObjectType === GitObjectType.Tree) folders.push(path);
    else files.set(path, objectId);
  }
  // Git has no empty folders: one without entries was not descended into.
  return { files, partial: folders.some((folder) => !parents.has(folder)) };
}

/** A webhook names a repository by its id, and a person as `Project/Repository`. */
export function refOf(repository: string): RepositoryRef {
  const [id = "", project] = repository.split("/").filter(Boolean).reverse();
  return { id, project };
}

export async function repositoryNamed(
  client: Client,
  name: string,
): Promise<{ repository: Repository; commit: string; url: string }> {
  const { id, project = id } = refOf(name.trim());
  const found = await client.git(repositorySchema, (git) => git.getRepository(id, project));
  const repository = new AzureRepository(client, { id: found.id });
  const commit = (await repository.branchTip(branchName(found.defaultBranch))) ?? (await repository.defaultCommit());
  if (!commit) throw new HostError("not-found", `The repository ${name} has no default branch. Push one.`);
  return { repository, commit, url: repositoryUrl(client.baseUrl, found.project.name, found.name) };
}

export function branchName(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}
