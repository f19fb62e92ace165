import type { FileChange } from "../../domain/change.ts";
import { extensionOf, folderOf, isLockFile, isVendored } from "../../domain/paths.ts";
import type { Warning } from "../../domain/result.ts";
import type { Checkpoints } from "../../ports/store.ts";
import type { Workspace } from "../input/workspace.ts";

const SNAPSHOT_BYTES = 8 * 1024 * 1024;
const SAME_LANGUAGE = 2;

export interface IndexOptions {
  /** Told once what search does not cover, if anything. */
  warn?(warning: Warning): void;
  checkpoints?: Checkpoints;
}

export interface SearchIndex {
  partial: boolean;
  /** The files that may hold the text, nearest to the change first. */
  candidates(query: string, wholeWord: boolean): string[];
  read(paths: string[]): AsyncIterable<[path: string, text: string]>;
}

export async function buildIndex(
  { repository, head }: Workspace,
  changed: readonly FileChange[],
  wanted: (path: string) => boolean,
  { warn }: IndexOptions,
): Promise<SearchIndex> {
  let [files, partial] = [new Map<string, string>(), false];
  if (repository.streamFiles) {
    for await (const [path, content] of repository.streamFiles(head.commit, wanted)) {
      if (content.kind === "text") files.set(path, content.text);
    }
  } else ({ files, partial } = await repository.snapshot(head.commit, wanted, SNAPSHOT_BYTES));
  if (partial) warn?.({ file: null, message: `Search covered only ${files.size} files of the repository.` });
  const closeness = closenessTo(changed.map(({ path }) => path));
  const ranked = [...files]
    .map(([path, text]) => ({ path, text, score: closeness(path) }))
    .sort((a, b) => b.score - a.score);
  return {
    partial,
    candidates: (query) =>
      ranked.filter(({ text }) => text.toLowerCase().includes(query.toLowerCase())).map(({ path }) => path),
    async *read(paths) {
      for (const path of paths) yield [path, files.get(path) ?? ""];
    },
  };
}

/** The depth of the folder that a path shares with a changed file, and more if it is in such a file's language. */
function closenessTo(changed: string[]): (path: string) => number {
  const above = (path: string): string[] => (folderOf(path) ? [folderOf(path), ...above(folderOf(path))] : []);
  const [folders, extensions] = [new Set(changed.flatMap(above)), new Set(changed.map(extensionOf))];
  return (path) =>
    isVendored(path) || isLockFile(path)
      ? -1
      : above(path).filter((folder) => folders.has(folder)).length +
        (extensions.has(extensionOf(path)) ? SAME_LANGUAGE : 0);
}
