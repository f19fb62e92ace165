import { RepositoryFiles } from "@gitbeaker/rest";
import { contentOf, decodeContent, type FileContent, MAX_FILE_BYTES } from "../../src/domain/content.ts";
import { failedWith } from "../../src/ports/platform.ts";
import { chunks } from "../../src/text/chunks.ts";
import { byteLength } from "../../src/text/strings.ts";
import { nullOnHostError } from "../common/failure.ts";
import { hasBinaryName } from "../common/snapshot.ts";
import type { Client } from "./client.ts";
import { nullIfNotFound } from "./failure.ts";
import { blobsSchema } from "./schema.ts";

/** Each path adds to a query's complexity, which GitLab caps. */
export const BATCH = 50;
const QUERY = `query ($fullPath: ID!, $ref: String!, $paths: [String!]!) {
  project(fullPath: $fullPath) { repository { blobs(ref: $ref, paths: $paths) { nodes { path size rawTextBlob } } } }
}`;

/** Reads files in GraphQL batches, and one by one where GraphQL fails or alters them. */
export class Blobs {
  /** How many files took a request of their own. */
  singleReads = 0;
  readonly #client: Client;
  readonly #files: RepositoryFiles;
  readonly #project: string;
  readonly #fullPath: () => Promise<string>;
  #hasGraphql = true;

  constructor(client: Client, project: string, fullPath: () => Promise<string>) {
    this.#client = client;
    this.#files = new RepositoryFiles(client.options);
    this.#project = project;
    this.#fullPath = fullPath;
  }

  async read(commit: string, paths: readonly string[]): Promise<Map<string, FileContent>> {
    const batches = chunks([...new Set(paths)].filter(isInsideRepository), BATCH);
    return new Map((await Promise.all(batches.map((batch) => this.#batch(commit, batch)))).flat());
  }

  async #batch(commit: string, paths: string[]): Promise<[string, FileContent][]> {
    const nodes = await this.#query(commit, paths);
    const given = new Map(nodes?.map((node) => [node.path, exactContent(node)]));
    const existing = nodes ? paths.filter((path) => given.has(path)) : paths;
    const contents = await Promise.all(existing.map((path) => given.get(path) ?? this.#single(commit, path)));
    return existing.flatMap((path, index) => (contents[index] ? [[path, contents[index]]] : []));
  }

  async #query(ref: string, paths: string[]) {
    if (!this.#hasGraphql) return null;
    const reply = await this.#client.graphql(QUERY, { fullPath: await this.#fullPath(), ref, paths }).catch((error) => {
      if (failedWith(error, "throttled")) throw error;
      this.#hasGraphql = false;
      return nullOnHostError(error);
    });
    return blobsSchema.safeParse(reply).data?.data.project.repository.blobs.nodes ?? null;
  }

  async #single(commit: string, path: string): Promise<FileContent | null> {
    this.singleReads++;
    const decode = (bytes: unknown): FileContent =>
      bytes instanceof Uint8Array ? decodeContent(bytes) : { kind: "too-large" };
    return this.#files.showRaw(this.#project, path, commit).then(decode, nullIfNotFound);
  }
}

export function isInsideRepository(path: string): boolean {
  return !path.includes("\0") && path.split("/").every((part) => !["", ".", ".."].includes(part));
}

/** Null when the text may not be the blob's own: GitLab withholds what looks binary and converts other encodings. */
function exactContent(node: { path: string; size?: number | null; rawTextBlob?: string | null }): FileContent | null {
  const { path, size, rawTextBlob: text } = node;
  if (typeof text !== "string" && hasBinaryName(path)) return { kind: "binary" };
  if ((size ?? 0) > MAX_FILE_BYTES) return { kind: "too-large" };
  if (typeof text !== "string" || text.includes("\0") || text.includes("\uFFFD")) return null;
  return typeof size === "number" && size !== byteLength(text) ? null : contentOf(text);
}
