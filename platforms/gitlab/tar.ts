const BLOCK = 512;

export interface TarFile {
  path: string;
  /** Null for a file that was passed over. */
  bytes: Uint8Array | null;
}

/** The regular files of a tar stream as git writes it, holding one at a time. Throws when the stream ends early. */
export async function* readTar(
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

/** Gives a function that moves on by `length` bytes, and copies them if there is somewhere to. */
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
