import type { FileContent } from "../../src/domain/content.ts";
import type { Listing, Repository, Snapshot } from "../../src/ports/repository.ts";
import { collectSnapshot, type SnapshotFile } from "../common/snapshot.ts";
import { readContents } from "./contents.ts";
import type { Git } from "./git.ts";
import { isSubmodule, readTree, type Tree, type TreeEntry } from "./trees.ts";

/** A file's size does not tell whether it is text, so a snapshot reads this many times what it may keep. */
const SNAPSHOT_SLACK = 4;

/** Reads commits and pseudo-commits. Only a path that git lists can be read: nothing ignored, nothing outside. */
export class LocalRepository implements Repository {
  readonly #git: Git;
  readonly #trees = new Map<string, Promise<Tree>>();

  constructor(git: Git) {
    this.#git = git;
  }

  tree(commit: string): Promise<Tree> {
    const tree = this.#trees.get(commit) ?? readTree(this.#git, commit);
    this.#trees.set(commit, tree);
    return tree;
  }

  async readFiles(commit: string, paths: readonly string[]): Promise<Map<string, FileContent>> {
    const tree = await this.tree(commit);
    const entries = paths.flatMap((path) => tree.get(path) ?? []).filter((entry) => !isSubmodule(entry));
    const { files } = await readContents(this.#git, entries, Infinity);
    return new Map([...files].map(([{ path }, content]) => [path, content]));
  }

  async listFiles(commit: string, folder: string): Promise<Listing> {
    const start = folder.replace(/([^/])$/, "$1/");
    const entries = await this.#files(commit, (path) => path.startsWith(start));
    return { paths: entries.map(({ path }) => path).sort(), partial: false };
  }

  async snapshot(commit: string, wanted: (path: string) => boolean, maxBytes: number): Promise<Snapshot> {
    const entries = await this.#files(commit, wanted);
    const contents = await readContents(this.#git, entries, maxBytes * SNAPSHOT_SLACK);
    const texts = entries.flatMap((entry): SnapshotFile[] => {
      const content = contents.files.get(entry);
      return content?.kind === "text" ? [[entry.path, content, Buffer.byteLength(content.text)]] : [];
    });
    return collectSnapshot(texts, maxBytes, contents.partial);
  }

  async #files(commit: string, wanted: (path: string) => boolean): Promise<TreeEntry[]> {
    return [...(await this.tree(commit)).values()].filter((entry) => !isSubmodule(entry) && wanted(entry.path));
  }
}
