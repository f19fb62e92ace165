import { RepositoryFiles } from "@gitbeaker/rest";
import { contentOf, decodeContent, type FileContent, MAX_FILE_BYTES } from "../../src/domain/content.ts";
import { failedWith, type Repository } from "../../src/ports/platform.ts";
import type { Client } from "./client.ts";
import { absent, unanswered } from "./failure.ts";
import { Blobs } from "./schema.ts";

/** Each path adds to a query's complexity, which GitLab caps. */
const BATCH = 50;
const QUERY = `query ($fullPath: ID!, $ref: String!, $paths: [String!]!) {
  project(fullPath: $fullPath) { repository { blobs(ref: $ref, paths: $paths) { nodes { path size rawTextBlob } } } }
}`;
const NEVER_TEXT =
  /\.(png|jpe?g|gif|webp|avif|ico|icns|bmp|tiff?|pdf|zip|gz|tgz|xz|bz2|7z|jar|class|dll|exe|so|dylib|wasm|woff2?|ttf|otf|eot|mp[34]|mov|webm|wav|ogg|docx|xlsx|pptx)$/i;

/** Whether a file that GitLab calls binary is worth no second look. Any other may be UTF-16 text. */
export function hasBinaryName(path: string): boolean {
  return NEVER_TEXT.test(path);
}

/** Reads files in GraphQL batches, and one by one where GraphQL fails or alters them. */
export function createFileReader(
  client: Client,
  project: string,
  fullPath: () => Promise<string>,
): Repository["readFiles"] {
  const files = new RepositoryFiles(client.options);
  let hasGraphql = true;

  async function queryBlobs(ref: string, paths: string[]) {
    if (!hasGraphql) return null;
    const reply = await client.graphql(QUERY, { fullPath: await fullPath(), ref, paths }).catch((error) => {
      if (failedWith(error, "throttled")) throw error;
      hasGraphql = false;
      return unanswered(error);
    });
    return Blobs.safeParse(reply).data?.data.project.repository.blobs.nodes ?? null;
  }

  async function readRaw(commit: string, path: string): Promise<FileContent | null> {
    const decode = (bytes: unknown): FileContent =>
      bytes instanceof Uint8Array ? decodeContent(bytes) : { kind: "too-large" };
    return files.showRaw(project, path, commit).then(decode, absent);
  }

  async function readBatch(commit: string, paths: string[]): Promise<[string, FileContent][]> {
    const nodes = await queryBlobs(commit, paths);
    const given = new Map(nodes?.map((node) => [node.path, faithfulContent(node)]));
    const existing = nodes ? paths.filter((path) => given.has(path)) : paths;
    const contents = await Promise.all(existing.map((path) => given.get(path) ?? readRaw(commit, path)));
    return existing.flatMap((path, index) => (contents[index] ? [[path, contents[index]]] : []));
  }

  return async (commit, paths) => {
    const wanted = [...new Set(paths)].filter(isInsideRepository);
    const batches = Array.from({ length: Math.ceil(wanted.length / BATCH) }, (_, index) =>
      readBatch(commit, wanted.slice(index * BATCH, (index + 1) * BATCH)),
    );
    return new Map((await Promise.all(batches)).flat());
  };
}

export function isInsideRepository(path: string): boolean {
  return !path.includes("\0") && path.split("/").every((part) => !["", ".", ".."].includes(part));
}

/** Null when the text may not be the blob's own: GitLab withholds what looks binary and converts other encodings. */
function faithfulContent(node: {
  path: string;
  size?: number | null;
  rawTextBlob?: string | null;
}): FileContent | null {
  const { path, size, rawTextBlob: text } = node;
  if (typeof text !== "string" && hasBinaryName(path)) return { kind: "binary" };
  if ((size ?? 0) > MAX_FILE_BYTES) return { kind: "too-large" };
  if (typeof text !== "string" || text.includes("\0") || text.includes("\uFFFD")) return null;
  return typeof size === "number" && size !== new TextEncoder().encode(text).length ? null : contentOf(text);
}
