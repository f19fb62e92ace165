import type { FileContent } from "../../src/domain/content.ts";
import { failedWith, HostError } from "../../src/ports/platform.ts";
import type { Snapshot } from "../../src/ports/repository.ts";
import { byteLength } from "../../src/text/strings.ts";

export type StreamedFile = [path: string, content: FileContent];

/** Where a host serves no batches, a stream reads this many files with a request each. */
const MAX_SINGLE_READS = 2000;
const NEVER_TEXT =
  /\.(png|jpe?g|gif|webp|avif|ico|icns|bmp|tiff?|pdf|zip|gz|tgz|xz|bz2|7z|jar|class|dll|exe|so|dylib|wasm|woff2?|ttf|otf|eot|mp[34]|mov|webm|wav|ogg|docx|xlsx|pptx)$/i;

/** Whether the extension is that of a binary format. */
export function hasBinaryName(path: string): boolean {
  return NEVER_TEXT.test(path);
}

export function checkSingleReads(host: string, reads: number): void {
  if (reads > MAX_SINGLE_READS) throw new HostError("refused", `${host} serves its files only one at a time.`);
}

/** Keeps text files until they exceed `maxBytes`, and reads no further. */
export async function collectSnapshot(source: AsyncIterable<StreamedFile>, maxBytes: number): Promise<Snapshot> {
  const files = new Map<string, string>();
  let size = 0;
  try {
    for await (const [path, content] of source) {
      if (content.kind !== "text") continue;
      size += byteLength(content.text);
      if (size > maxBytes) return { files, partial: true };
      files.set(path, content.text);
    }
  } catch (error) {
    if (failedWith(error, "refused")) return { files, partial: true };
    throw error;
  }
  return { files, partial: false };
}
