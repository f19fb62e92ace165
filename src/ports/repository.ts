import type { FileContent } from "../domain/content.ts";

/** The reading half of an adapter. Paths start at the repository's root and have no leading slash. */
export interface Repository {
  /** A path that does not exist is left out; a failed request throws. A symbolic link reads as its target's name. */
  readFiles(commit: string, paths: readonly string[]): Promise<Map<string, FileContent>>;
  /** The files at any depth under `folder` ("" for the root), in a few requests at most. A missing folder is empty. */
  listFiles(commit: string, folder: string): Promise<Listing>;
  /** The text files that `wanted` accepts, until they hold `maxBytes`. */
  snapshot(commit: string, wanted: (path: string) => boolean, maxBytes: number): Promise<Snapshot>;
  /**
   * Every file that `wanted` accepts, holding few at a time. It throws a `refused` error after the last file that it could
   * get, if there are more. Without this method, search covers one `snapshot`.
   */
  streamFiles?(commit: string, wanted: (path: string) => boolean): AsyncIterable<[path: string, content: FileContent]>;
  /** The latest commits that changed a file, among `commit` and its ancestors, newest first. Renames are not followed. */
  history?(commit: string, path: string, limit: number): Promise<Commit[]>;
  /** Where reviews share memory: takes more of it or, if negative, gives some back. Throws when it does not fit. */
  reserveMemory?(bytes: number): void;
}

export interface Commit {
  id: string;
  /** The first parent. Null for the first commit. */
  parent: string | null;
  /** In ISO 8601. */
  date: string;
  message: string;
}

export interface Listing {
  paths: string[];
  /** True when there are more files than these. */
  partial: boolean;
}

export interface Snapshot {
  files: Map<string, string>;
  partial: boolean;
}
