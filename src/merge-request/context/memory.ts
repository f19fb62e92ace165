import { type Change, diffLines } from "../../domain/change.ts";
import type { Repository } from "../../ports/platform.ts";
import type { Services } from "./services.ts";

/** A diff is held as lines, as prompt text, as that text's JSON, and in the requests under way. */
const BYTES_PER_CHARACTER = 5;
const BYTES_PER_LINE = 120;

/** An estimate of the memory that reviewing a change takes. */
export function estimateMemory({ files }: Change): number {
  const lineBytes = (sum: number, { text }: { text: string }): number =>
    sum + text.length * BYTES_PER_CHARACTER + BYTES_PER_LINE;
  return files.reduce((sum, file) => diffLines(file).reduce(lineBytes, sum), 0);
}

/** Asks for room before a snapshot is read, and gives back what it did not need. */
export function admitting(repository: Repository, { admit }: Services): Repository {
  return {
    readFiles: (commit, paths) => repository.readFiles(commit, paths),
    listFiles: (commit, folder) => repository.listFiles(commit, folder),
    async snapshot(commit, wanted, maxBytes) {
      admit?.(maxBytes);
      const snapshot = await repository.snapshot(commit, wanted, maxBytes);
      admit?.([...snapshot.files.values()].reduce((sum, text) => sum + text.length, -maxBytes));
      return snapshot;
    },
  };
}
