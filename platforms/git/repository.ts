import type { FileContent } from "../../src/domain/content.ts";
import { Memo } from "../../src/ports/memo.ts";
import type { Commit, Listing, Repository, Snapshot } from "../../src/ports/repository.ts";
import { chunks } from "../../src/text/chunks.ts";
import { collectSnapshot, type StreamedFile } from "../common/snapshot.ts";
import { readContents } from "./contents.ts";
import type { Git } from "./git.ts";
import { EMPTY_COMMIT, isSubmodule, readTree, type Tree, type TreeEntry } from "./trees.ts";

const FILES_AT_ONCE = 500;

/** Reads commits and pseudo-commits. Only a path that git lists can be read: nothing ignored, nothing outside. */
export class LocalRepository implements Repository {
  readonly #git: Git;
  readonly #trees = new Memo<Tree>();

  constructor(git: Git) {
    this.#git = git;
  }

  tree(commit: string): Promise<Tree> {
    return this.#trees.get(commit, () => readTree(this.#git, commit));
  }

  async readFiles(commit: string, paths: readonly string[]): Promise<Map<string, FileContent>> {
    const tree = await this.tree(commit);
    const entries = paths.flatMap((path) => tree.get(path) ?? []).filter((entry) => !isSubmodule(entry));
    const files = await readContents(this.#git, entries, Infinity);
    return new Map([...files].map(([{ path }, content]) => [path, content]));
  }

  async listFiles(commit: string, folder: string): Promise<Listing> {
    const start = folder.replace(/([^/])$/, "$1/");
    const entries = await this.#files(commit, (path) => path.startsWith(start));
    return { paths: entries.map(({ path }) => path).sort(), partial: false };
  }

  snapshot(commit: string, wanted: (path: string) => boolean, maxBytes: number): Promise<Snapshot> {
    return collectSnapshot(this.streamFiles(commit, wanted), maxBytes);
  }

  async *streamFiles(commit: string, wanted: (path: string) => boolean): AsyncGenerator<StreamedFile> {
    const paths = (await this.#files(commit, wanted)).map(({ path }) => path);
    for (const batch of chunks(paths, FILES_AT_ONCE)) yield* await this.readFiles(commit, batch);
  }

  async history(commit: string, path: string, limit: number): Promise<Commit[]> {
    if (commit === EMPTY_COMMIT) return [];
    const options = [`--max-count=${limit}`, "--encoding=UTF-8", "--format=%P%n%aI%n%B%x00", "--end-of-options"];
    const records = await this.#git.records(["rev-list", ...options, commit, "--", `:(top,literal)${path}`]);
    return records.map((record) => {
      const [header = "", parents = "", date = "", ...message] = record.trimStart().split("\n");
      return {
        id: header.slice("commit ".length),
        parent: parents.split(" ")[0] || null,
        date,
        message: message.join("\n"),
      };
    });
  }

  async #files(commit: string, wanted: (path: string) => boolean): Promise<TreeEntry[]> {
    return [...(await this.tree(commit)).values()].filter((entry) => !isSubmodule(entry) && wanted(entry.path));
  }
}
