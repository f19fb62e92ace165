import { unzipSync } from "fflate";
import { decodeContent, type FileContent, MAX_FILE_BYTES } from "../../src/domain/content.ts";
import { failedWith } from "../../src/ports/platform.ts";
import { chunks } from "../../src/text/chunks.ts";
import type { Client, RepositoryRef } from "./client.ts";
import { NoSuchRoute, nullIfUnsupported } from "./failure.ts";
import { downloadSchema } from "./schema.ts";

const BLOBS_PER_ZIP = 200;
const ZIPS_AHEAD = 3;
/** How many blobs are inflated, or fetched singly, at once. With `MAX_FILE_BYTES`, this bounds the memory in use. */
const WINDOW = 12;
/** Each pass over an archive reads its whole directory, so this much is inflated in the first. */
const FIRST_PASS_BYTES = 2 * 1024 * 1024;
const MAX_CACHED_CHARACTERS = 4 * 1024 * 1024;

/** Blobs by object id: in zip archives where the server allows it, else one by one. */
export class Blobs {
  /** How many files took a request of their own. */
  singleReads = 0;
  readonly #client: Client;
  readonly #repository: RepositoryRef;
  readonly #cached = new Map<string, FileContent>();
  #cachedCharacters = 0;
  #servesZips = true;

  constructor(client: Client, repository: RepositoryRef) {
    this.#client = client;
    this.#repository = repository;
  }

  /** Yields one content for each id, in order; null for one that is not served. Stopping early skips later downloads. */
  async *read(ids: string[]): AsyncGenerator<FileContent | null, undefined> {
    const batches = chunks(ids, BLOBS_PER_ZIP);
    const begin = (batch: string[]): Promise<Uint8Array | null> => {
      const zip = this.#zip(batch);
      // A reader that stops early never awaits the archives that were asked for ahead.
      zip.catch(() => null);
      return zip;
    };
    const ahead = batches.slice(0, ZIPS_AHEAD).map(begin);
    for (const [index, batch] of batches.entries()) {
      const zip = (await ahead.shift()) ?? null;
      const next = batches[index + ZIPS_AHEAD];
      if (next) ahead.push(begin(next));
      yield* this.#unpack(batch, zip);
    }
  }

  async *#unpack(ids: string[], zip: Uint8Array | null): AsyncGenerator<FileContent | null, undefined> {
    if (!zip && this.#servesZips && this.#notCached(ids).length > WINDOW) {
      // One huge blob or one submodule makes the whole archive fail, so ask for it again in four parts.
      for (const part of chunks(ids, Math.ceil(ids.length / 4))) yield* this.#unpack(part, await this.#zip(part));
      return;
    }
    const early = extract(zip, this.#notCached(ids), FIRST_PASS_BYTES);
    for (const window of chunks(ids, WINDOW)) {
      const wanted = this.#notCached(window);
      const late = wanted.filter((id) => !early.has(id));
      const found = extract(zip, late);
      await Promise.all(
        wanted.map(async (id) => {
          const content = early.get(id) ?? found.get(id) ?? (await this.#single(id));
          if (content) found.set(id, this.#cache(id, content));
        }),
      );
      for (const id of window) yield found.get(id) ?? this.#cached.get(id) ?? null;
    }
  }

  async #zip(batch: string[]): Promise<Uint8Array | null> {
    const ids = this.#notCached(batch);
    if (ids.length < 2 || !this.#servesZips) return null;
    const { id, project } = this.#repository;
    const request = this.#client
      .git(downloadSchema, (git) => git.getBlobsZip(ids, id, project))
      .catch((error: unknown) => {
        if (!(error instanceof NoSuchRoute || failedWith(error, "unavailable"))) throw error;
        this.#servesZips = false;
      });
    return (await request.catch(nullIfUnsupported))?.bytes ?? null;
  }

  async #single(blobId: string): Promise<FileContent | null> {
    this.singleReads++;
    const { id, project } = this.#repository;
    const reply = await this.#client
      .git(downloadSchema, (git) => git.getBlobContent(id, blobId, project))
      .catch(nullIfUnsupported);
    return reply && downloadedContent(reply.bytes);
  }

  #notCached(ids: string[]): string[] {
    return [...new Set(ids)].filter((id) => !this.#cached.has(id));
  }

  #cache(id: string, content: FileContent): FileContent {
    const size = content.kind === "text" ? content.text.length : 0;
    if (!this.#cached.has(id) && this.#cachedCharacters + size <= MAX_CACHED_CHARACTERS) {
      this.#cached.set(id, content);
      this.#cachedCharacters += size;
    }
    return content;
  }
}

export function downloadedContent(bytes: Uint8Array | null): FileContent {
  return bytes ? decodeContent(bytes) : { kind: "too-large" };
}

/** Inflates only the wanted entries, each into a buffer of its declared size. A broken archive holds nothing. */
function extract(zip: Uint8Array | null, wanted: string[], maxBytes = Infinity): Map<string, FileContent> {
  if (!zip || wanted.length === 0) return new Map();
  const idOf = (name: string): string => /[0-9a-f]{40}/i.exec(name)?.[0].toLowerCase() ?? "";
  const contents = new Map<string, FileContent>();
  const pending = new Set(wanted);
  let bytesLeft = maxBytes;
  try {
    const entries = unzipSync(zip, {
      filter({ name, size, originalSize }) {
        if (!pending.delete(idOf(name))) return false;
        if (originalSize > MAX_FILE_BYTES) contents.set(idOf(name), { kind: "too-large" });
        bytesLeft -= Math.max(size, originalSize);
        return bytesLeft >= 0 && originalSize <= MAX_FILE_BYTES && size <= 2 * MAX_FILE_BYTES;
      },
    });
    for (const [name, bytes] of Object.entries(entries)) contents.set(idOf(name), decodeContent(bytes));
    return contents;
  } catch {
    return new Map();
  }
}
