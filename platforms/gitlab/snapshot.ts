import { Gunzip } from "fflate";
import { decodeContent, MAX_FILE_BYTES } from "../../src/domain/content.ts";
import type { Repository, Snapshot } from "../../src/ports/platform.ts";
import { hasBinaryName } from "./blobs.ts";
import { readTar } from "./tar.ts";

const MAX_COMPRESSED_BYTES = 48 * 1024 * 1024;
const MAX_INFLATED_BYTES = 256 * 1024 * 1024;
/** Deflate expands about a thousand times at most, so one step stays within a few MB. */
const STEP_BYTES = 8 * 1024;
const FILES_AT_ONCE = 100;
const MAX_FILES_WITHOUT_ARCHIVE = 400;

type Wanted = (path: string) => boolean;

/** Reads a tar.gz as it arrives and stops at the first bound. Null when it broke off before giving any file. */
export async function snapshotOfArchive(
  archive: ReadableStream<Uint8Array>,
  wanted: Wanted,
  maxBytes: number,
): Promise<Snapshot | null> {
  const reader = archive.getReader();
  const inflated = inflate(reader);
  const withoutRoot = (path: string) => path.slice(path.indexOf("/") + 1);
  const keep = (path: string, size: number) => size <= MAX_FILE_BYTES && wanted(withoutRoot(path));
  const files = new Map<string, string>();
  let held = 0;
  try {
    for await (const { path, bytes } of readTar(async () => (await inflated.next()).value, keep)) {
      const content = bytes && decodeContent(bytes);
      if (!bytes || content?.kind !== "text") continue;
      held += bytes.length;
      if (held > maxBytes) return { files, partial: true };
      files.set(withoutRoot(path), content.text);
    }
    return { files, partial: false };
  } catch {
    return files.size > 0 ? { files, partial: true } : null;
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

/** For when GitLab gives no archive: gitlab.com allows only five a minute. */
export async function snapshotOfFiles(
  repository: Pick<Repository, "listFiles" | "readFiles">,
  commit: string,
  wanted: Wanted,
  maxBytes: number,
): Promise<Snapshot> {
  const listing = await repository.listFiles(commit, "");
  const paths = listing.paths.filter((path) => !hasBinaryName(path) && wanted(path));
  const files = new Map<string, string>();
  let held = 0;
  for (let start = 0; start < Math.min(paths.length, MAX_FILES_WITHOUT_ARCHIVE); start += FILES_AT_ONCE) {
    for (const [path, content] of await repository.readFiles(commit, paths.slice(start, start + FILES_AT_ONCE))) {
      if (content.kind !== "text") continue;
      held += content.text.length;
      if (held > maxBytes) return { files, partial: true };
      files.set(path, content.text);
    }
  }
  return { files, partial: listing.partial || paths.length > MAX_FILES_WITHOUT_ARCHIVE };
}

async function* inflate(reader: ReadableStreamDefaultReader<Uint8Array>): AsyncGenerator<Uint8Array, undefined> {
  const output: Uint8Array[] = [];
  let [read, written] = [0, 0];
  const gunzip = new Gunzip((bytes) => {
    written += bytes.length;
    output.push(bytes);
  });
  for (let { value } = await reader.read(); value; { value } = await reader.read()) {
    for (let offset = 0; offset < value.length; offset += STEP_BYTES) {
      if (read + offset > MAX_COMPRESSED_BYTES || written > MAX_INFLATED_BYTES) return;
      gunzip.push(value.subarray(offset, offset + STEP_BYTES));
      yield* output.splice(0);
    }
    read += value.length;
  }
}
