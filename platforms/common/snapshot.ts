import type { FileContent } from "../../src/domain/content.ts";
import type { Snapshot } from "../../src/ports/repository.ts";

/** Without `bytes`, the length of the text counts as the file's size. */
export type SnapshotFile = [path: string, content: FileContent, bytes?: number];

/** Keeps text files until they exceed `maxBytes`, and reads no further. `partial` says that `source` omits files. */
export async function collectSnapshot(
  source: AsyncIterable<SnapshotFile> | Iterable<SnapshotFile>,
  maxBytes: number,
  partial: boolean,
): Promise<Snapshot> {
  const files = new Map<string, string>();
  let size = 0;
  for await (const [path, content, bytes] of source) {
    if (content.kind !== "text") continue;
    size += bytes ?? content.text.length;
    if (size > maxBytes) return { files, partial: true };
    files.set(path, content.text);
  }
  return { files, partial };
}
