import { Gunzip } from "fflate";
import { decodeContent, MAX_FILE_BYTES } from "../../src/domain/content.ts";
import type { StreamedFile } from "../common/snapshot.ts";

/** Past this, reading the text files by path is quicker than inflating what lies between them. */
const MAX_INFLATED_BYTES = 1024 * 1024 * 1024;
/** Deflate expands about a thousand times at most, so one step stays within a few MB. */
const STEP_BYTES = 8 * 1024;

/** The wanted files of a tar.gz, as it arrives. Throws if it breaks off. */
export async function* filesOfArchive(
  archive: ReadableStream<Uint8Array>,
  wanted: (path: string) => boolean,
): AsyncGenerator<StreamedFile> {
  const reader = archive.getReader();
  const inflated = inflate(reader);
  const withoutRoot = (path: string) => path.slice(path.indexOf("/") + 1);
  const keep = (path: string, size: number) => size <= MAX_FILE_BYTES && wanted(withoutRoot(path));
  try {
    for await (const { path, bytes } of readTar(async () => (await inflated.next()).value, keep)) {
      if (bytes) yield [withoutRoot(path), decodeContent(bytes)];
      else if (wanted(withoutRoot(path))) yield [withoutRoot(path), { kind: "too-large" }];
    }
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

async function* inflate(reader: ReadableStreamDefaultReader<Uint8Array>): AsyncGenerator<Uint8Array, undefined> {
  const output: Uint8Array[] = [];
  let written = 0;
  const gunzip = new Gunzip((bytes) => {
    written += bytes.length;
    output.push(bytes);
  });
  for (let { value } = await reader.read(); value; { value } = await reader.read()) {
    for (let offset = 0; offset < value.length; offset += STEP_BYTES) {
      if (written > MAX_INFLATED_BYTES) return;
      gunzip.push(value.subarray(offset, offset + STEP_BYTES));
      yield* output.splice(0);
    }
  }
}

const BLOCK = 512;

interface TarFile {
  path: string;
  /** Null for a file that was skipped. */
  bytes: Uint8Array | null;
}

/** The regular files of a tar stream as git writes it, holding one at a time. Throws when the stream ends early. */
async function* readTar(
  next: () => Promise<Uint8Array | undefined>,
  keep: (path: string, size: number) => boolean,
): AsyncGenerator<TarFile> {
  const advance = byteReader(next);
  const take = async (length: number) => {
    const bytes = new Uint8Array(length);
    await advance(length, bytes);
    return bytes;
  };
  let longPath: string | undefined;
  for (let header = await take(BLOCK); header[0] !== 0; header = await take(BLOCK)) {
    const size = Number.parseInt(field(header, 124, 12), 8);
    if (!(size >= 0)) throw new Error("The archive is not a tar file");
    const type = field(header, 156, 1) || "0";
    const path = longPath ?? [field(header, 345, 155), field(header, 0, 100)].filter(Boolean).join("/");
    const isRead = type === "0" ? keep(path, size) : type === "x" && size < 64 * 1024;
    const bytes = isRead ? await take(size) : null;
    await advance((isRead ? 0 : size) + ((BLOCK - (size % BLOCK)) % BLOCK));
    // An extended header carries the path of the entry after it.
    longPath = type === "x" && bytes ? /(?:^|\n)\d+ path=([^\n]*)/.exec(field(bytes, 0, size))?.[1] : undefined;
    if (type === "0") yield { path, bytes };
  }
}

function field(bytes: Uint8Array, offset: number, length: number): string {
  const value = bytes.subarray(offset, offset + length);
  const end = value.indexOf(0);
  return new TextDecoder().decode(end < 0 ? value : value.subarray(0, end));
}

/** Returns a function that consumes `length` bytes, and copies them to `into` if that is given. */
function byteReader(next: () => Promise<Uint8Array | undefined>) {
  let chunk: Uint8Array = new Uint8Array(0);
  return async (length: number, into?: Uint8Array): Promise<void> => {
    for (let done = 0; done < length; ) {
      const available = chunk.length > 0 ? chunk : await next();
      if (!available) throw new Error("The archive ends early");
      const part = available.subarray(0, length - done);
      into?.set(part, done);
      done += part.length;
      chunk = available.subarray(part.length);
    }
  };
}
