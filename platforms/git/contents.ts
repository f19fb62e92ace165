import pLimit from "p-limit";
import { decodeContent, type FileContent, MAX_FILE_BYTES } from "../../src/domain/content.ts";
import { HostError } from "../../src/ports/platform.ts";
import { readFromDisk, sizeOnDisk } from "./disk.ts";
import { type Git, PARTIAL_CLONE_FIX } from "./git.ts";
import type { TreeEntry } from "./trees.ts";

const OPEN_FILES = 16;

/** Reads any number of files with a few git processes. Those past `maxBytes` are `too-large`; vanished ones are left out. */
export async function readContents(
  git: Git,
  entries: TreeEntry[],
  maxBytes: number,
): Promise<Map<TreeEntry, FileContent>> {
  const limit = pLimit(OPEN_FILES);
  const [blobSizes, filtered] = await Promise.all([sizesOf(git, entries), filteredOnDisk(git, entries)]);
  const sizes = await limit.map(entries, ({ id, path }) => (id ? blobSizes.get(id) : sizeOnDisk(git.folder, path)));
  const contents = new Map<TreeEntry, FileContent>();
  const wanted: TreeEntry[] = [];
  let bytesLeft = maxBytes;
  for (const [index, entry] of entries.entries()) {
    const [size, kind] = [sizes[index], entry.id ? undefined : filtered.get(entry.path)];
    if (typeof size !== "number") continue;
    if (kind || size > Math.min(bytesLeft, MAX_FILE_BYTES)) {
      contents.set(entry, { kind: kind ?? "too-large" });
    } else {
      bytesLeft -= size;
      wanted.push(entry);
    }
  }
  const blobs = await readBlobs(git, wanted);
  await limit.map(wanted, async (entry) => {
    const blob = entry.id ? blobs.get(entry.id) : undefined;
    contents.set(entry, decodeContent(blob ?? (await readFromDisk(git.folder, entry.path))));
  });
  return contents;
}

function idLines(entries: TreeEntry[]): string {
  return [...new Set(entries.flatMap(({ id }) => (id ? [`${id}\n`] : [])))].join("");
}

async function sizesOf(git: Git, entries: TreeEntry[]): Promise<Map<string, number>> {
  const [check, ids] = [["cat-file", "--batch-check", "--buffer"], idLines(entries)];
  if (!ids) return new Map();
  let { ok, output } = await git.attempt(check, ids, { GIT_NO_LAZY_FETCH: "1" });
  if (!ok || output.includes(" missing\n")) {
    await fetchBlobs(git, ids);
    output = await git.bytes(check, ids);
  }
  return new Map(output.toString().split("\n").slice(0, -1).map(parseHeader));
}

/** Fetches what a partial clone lacks as git itself does, but in one request. Left alone, git makes one for each blob. */
async function fetchBlobs(git: Git, ids: string): Promise<void> {
  const setting = await git.outputOrNull("config", "--get-regexp", "^remote\\..*\\.promisor$", "true");
  const remote = /^remote\.(.+)\.promisor /.exec(setting ?? "")?.[1];
  if (!remote || process.env.GIT_NO_LAZY_FETCH === "1") return;
  const options = [
    "--no-tags",
    "--no-write-fetch-head",
    "--no-auto-gc",
    "--recurse-submodules=no",
    "--filter=blob:none",
  ];
  await git.attempt(["-c", "fetch.negotiationAlgorithm=noop", "fetch", ...options, "--stdin", "--", remote], ids);
}

async function readBlobs(git: Git, entries: TreeEntry[]): Promise<Map<string, Buffer>> {
  const ids = idLines(entries);
  const output = ids ? await git.bytes(["cat-file", "--batch", "--buffer"], ids) : Buffer.of();
  const blobs = new Map<string, Buffer>();
  for (let offset = 0; offset < output.length; ) {
    const start = output.indexOf("\n", offset) + 1;
    const [id, size] = parseHeader(output.toString("utf8", offset, start - 1));
    blobs.set(id, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  return blobs;
}

function parseHeader(header: string): [string, number] {
  const [id = "", , size] = header.split(" ");
  if (size !== undefined) return [id, Number(size)];
  throw new HostError("misconfigured", `The git object ${id} is missing. ${PARTIAL_CLONE_FIX}`);
}

/** Files that git commits as an LFS pointer or encrypted. Their plain content on disk must not be read. */
async function filteredOnDisk(git: Git, entries: TreeEntry[]): Promise<Map<string, "lfs" | "binary">> {
  const paths = entries.flatMap(({ id, path }) => (id ? [] : [`${path}\0`])).join("");
  const fields = paths ? await git.records(["check-attr", "-z", "--stdin", "filter"], paths) : [];
  const kinds = new Map<string, "lfs" | "binary">();
  for (let index = 0; index < fields.length; index += 3) {
    const [path = "", , filter = ""] = fields.slice(index, index + 3);
    if (filter === "lfs") kinds.set(path, "lfs");
    else if (/crypt|secret|sops|vault/i.test(filter)) kinds.set(path, "binary");
  }
  return kinds;
}
