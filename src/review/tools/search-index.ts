import pLimit from "p-limit";
import type { FileChange } from "../../domain/change.ts";
import { extensionOf, folderOf, isLockFile, isVendored } from "../../domain/paths.ts";
import type { Warning } from "../../domain/result.ts";
import { type Checkpoints, step } from "../../ports/store.ts";
import { chunks } from "../../text/chunks.ts";
import type { Workspace } from "../input/workspace.ts";
import { named, refusalOf, visitTextFiles } from "./coverage.ts";
import { buildFilter, filterTest } from "./filter.ts";

const MB = 1024 * 1024;
/** A repository with no more text than this keeps it, and its searches make no request. */
const MAX_KEPT_CHARACTERS = 4 * MB;
/** What the replies and files in hand take at most, in a large repository. */
const WORKING_BYTES = 12 * MB;
const ENTRY_BYTES = 250;
const PAGE_BYTES = MB / 4;
const BATCH = { files: 100, characters: MB };
const BATCHES_AT_ONCE = 3;
/** One search reads no more than this. */
const SEARCH = { files: 2000, characters: 64 * MB };
const SAME_LANGUAGE = 2;

export interface IndexOptions {
  /** Told what search does not cover, if anything. */
  warn?(warning: Warning): void;
  /** With these, a later attempt at the job does not read the repository again. */
  checkpoints?: Checkpoints;
}

export interface IndexedFile {
  path: string;
  characters: number;
  filter: Uint8Array;
}

export interface SearchIndex {
  /** True once some file is known to be out of reach. */
  partial: boolean;
  /** The files that may hold the text, nearest to the change first. */
  candidates(query: string, wholeWord: boolean): IndexedFile[];
  /** Their texts in order, as far as one search may read. A file that the host does not serve is empty. */
  read(files: IndexedFile[]): AsyncIterable<[path: string, text: string]>;
}

/** Some files and their filters, which follow one another in `filters`, in base64. */
interface Page {
  files: [path: string, characters: number, filterBytes: number][];
  filters: string;
}

/** Reads the head once and keeps a small filter for each file, so that a search reads only the files that may match. */
export async function buildIndex(
  workspace: Workspace,
  changed: readonly FileChange[],
  wanted: (path: string) => boolean,
  { warn, checkpoints = new Map() }: IndexOptions,
): Promise<SearchIndex> {
  const { repository, head } = workspace;
  const changedPaths = changed.map(({ path }) => path);
  // A change to the filter or to a page needs a new number here.
  const key = `search:2:${head.commit}`;
  let kept: Map<string, string> | null = null;
  let reserved = 0;
  const reserve = (bytes: number): void => {
    repository.reserveMemory?.(bytes - reserved);
    reserved = bytes;
  };
  // Pages go straight to the checkpoints, so a job that then has to wait for memory loses no work.
  const { pages, characters, gaps } = await step(checkpoints, key, async () => {
    const writer = new PageWriter(checkpoints, key);
    let characters = 0;
    kept = new Map();
    const gaps = await visitTextFiles(workspace, changedPaths, wanted, (path, text) => {
      characters += text.length;
      if (characters > MAX_KEPT_CHARACTERS) kept = null;
      if (reserved < Math.min(characters, WORKING_BYTES)) reserve(Math.min(characters + PAGE_BYTES, WORKING_BYTES));
      kept?.set(path, text);
      writer.add({ path, characters: text.length, filter: buildFilter(text) });
    });
    return { pages: writer.flush(), characters, gaps };
  });
  reserve(pages.reduce((sum, bytes) => sum + bytes, Math.min(characters, WORKING_BYTES)));
  const closeness = closenessTo(changedPaths);
  const files = pages
    .flatMap((_, number) => readPage(checkpoints.get(`${key}:${number}`) as Page | undefined))
    .map((file) => ({ file, score: closeness(file.path) }))
    .sort((a, b) => b.score - a.score || (a.file.path < b.file.path ? -1 : 1))
    .map(({ file }) => file);
  for (const message of gaps) warn?.({ file: null, message });

  const limit = pLimit(BATCHES_AT_ONCE);
  let hasWarned = false;
  const fetchTexts = async (paths: string[]): Promise<Map<string, string>> => {
    const contents = await limit(() => repository.readFiles(head.commit, paths)).catch(refusalOf);
    const served = typeof contents === "string" ? [] : [...contents];
    const texts = new Map(served.flatMap(([path, content]) => (content.kind === "text" ? [[path, content.text]] : [])));
    const missing = paths.filter((path) => !texts.has(path));
    if (missing.length > 0 && !hasWarned) {
      index.partial = hasWarned = true;
      warn?.({
        file: null,
        message: `Search did not cover files that the host did not serve, such as ${named(missing)}.`,
      });
    }
    return texts;
  };
  const index: SearchIndex = {
    partial: gaps.length > 0,
    candidates(query, wholeWord) {
      const mayHold = filterTest(query, wholeWord);
      return files.filter(({ filter }) => mayHold(filter));
    },
    async *read(candidates) {
      for (const batch of batches(batches(candidates, SEARCH)[0] ?? [], BATCH)) {
        const texts = kept ?? (await fetchTexts(batch.map(({ path }) => path)));
        for (const { path } of batch) yield [path, texts.get(path) ?? ""];
        // Many searches wait for their next batch at once, and none should still hold its last.
        if (!kept) texts.clear();
      }
    },
  };
  return index;
}

class PageWriter {
  readonly #checkpoints: Checkpoints;
  readonly #key: string;
  readonly #sizes: number[] = [];
  #files: IndexedFile[] = [];
  #bytes = 0;

  constructor(checkpoints: Checkpoints, key: string) {
    this.#checkpoints = checkpoints;
    this.#key = key;
  }

  add(file: IndexedFile): void {
    this.#files.push(file);
    this.#bytes += file.filter.length + ENTRY_BYTES;
    if (this.#bytes >= PAGE_BYTES) this.flush();
  }

  /** Stores what was added. Returns the memory that each page so far takes when it is read. */
  flush(): number[] {
    const pieces = this.#files.flatMap(({ filter }) => chunks(filter, 4096));
    const page: Page = {
      files: this.#files.map(({ path, characters, filter }) => [path, characters, filter.length]),
      filters: btoa(pieces.map((bytes) => Reflect.apply(String.fromCharCode, null, bytes)).join("")),
    };
    this.#checkpoints.set(`${this.#key}:${this.#sizes.length}`, page);
    this.#sizes.push(this.#bytes);
    [this.#files, this.#bytes] = [[], 0];
    return this.#sizes;
  }
}

function readPage(page: Page | undefined): IndexedFile[] {
  if (!page) throw new Error("A checkpoint of the search index is missing.");
  const binary = atob(page.filters);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  let end = 0;
  return page.files.map(([path, characters, length]) => {
    end += length;
    return { path, characters, filter: bytes.subarray(end - length, end) };
  });
}

/** Consecutive groups that keep within both bounds, but for a single file that is larger. */
function batches(files: IndexedFile[], most: { files: number; characters: number }): IndexedFile[][] {
  const groups: IndexedFile[][] = [];
  let characters = 0;
  for (const file of files) {
    const group = groups.at(-1);
    characters += file.characters;
    if (group && group.length < most.files && characters <= most.characters) group.push(file);
    else {
      groups.push([file]);
      characters = file.characters;
    }
  }
  return groups;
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
