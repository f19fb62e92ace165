import type { FileContent } from "../domain/content.ts";
import { Memo } from "./memo.ts";
import type { Listing, Repository } from "./repository.ts";

/** A repository at one commit. Everyone who reads through it shares each request. */
export class CommitView {
  readonly commit: string;
  readonly #repository: Repository;
  readonly #contents = new Memo<FileContent | undefined>();
  readonly #listings = new Memo<Listing>();
  #batch: { paths: string[]; result: Promise<Map<string, FileContent>> } | null = null;

  constructor(repository: Repository, commit: string) {
    this.#repository = repository;
    this.commit = commit;
  }

  /** Undefined when there is no such file. Reads begun before the next timer tick travel in one request. */
  content(path: string): Promise<FileContent | undefined> {
    return this.#contents.get(path, () => this.#join(path).then((files) => files.get(path)));
  }

  /** The text of those paths that are text files. */
  async texts(paths: Iterable<string>): Promise<Map<string, string>> {
    const entries = await Promise.all([...paths].map(async (path) => [path, await this.content(path)] as const));
    return new Map(entries.flatMap(([path, content]) => (content?.kind === "text" ? [[path, content.text]] : [])));
  }

  /** The files at any depth under a folder. */
  async list(folder = ""): Promise<Listing> {
    const root = await this.#listing("");
    if (!folder) return root;
    if (root.partial) return this.#listing(folder);
    return { paths: root.paths.filter((path) => path.startsWith(`${folder}/`)), partial: false };
  }

  /**
   * Reads the files that may exist under these names, keyed by their real paths. Names match in any letter case
   * where the repository is small enough to be listed.
   */
  async find(names: Iterable<string>): Promise<Map<string, string>> {
    const { paths, partial } = await this.list();
    const candidates = [...names];
    const wanted = new Set(candidates.map((name) => name.toLowerCase()));
    const listed = paths.filter((path) => wanted.has(path.toLowerCase()));
    return this.texts(new Set(partial ? [...listed, ...candidates] : listed));
  }

  #listing(folder: string): Promise<Listing> {
    return this.#listings.get(folder, () => this.#repository.listFiles(this.commit, folder));
  }

  #join(path: string): Promise<Map<string, FileContent>> {
    if (!this.#batch) {
      const paths: string[] = [];
      const result = new Promise((resolve) => setTimeout(resolve)).then(() => {
        this.#batch = null;
        return this.#repository.readFiles(this.commit, paths);
      });
      this.#batch = { paths, result };
    }
    this.#batch.paths.push(path);
    return this.#batch.result;
  }
}
