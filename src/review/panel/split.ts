import { diffLines } from "../../domain/change.ts";
import { folderOf, isConfiguration } from "../../domain/paths.ts";
import { type ShownFile, shownLines } from "../prompt/diff.ts";

const PART_LINES = 5000;
const PART_CHARACTERS = 400_000;
const GROUP_OVER_LINES = 2000;
const GROUP_FILES = 15;
const GROUP_LINES = 500;
export const MAX_GROUPS = 8;

/** The pieces in which every reviewer reads a large change. Configuration is kept apart from source. */
export function splitIntoParts(files: ShownFile[]): ShownFile[][] {
  const weight = (shown: ShownFile): number =>
    Math.max(shownLines(shown) / PART_LINES, charactersOf(shown) / PART_CHARACTERS);
  if (linesOf(files) <= PART_LINES && total(files, charactersOf) <= PART_CHARACTERS) return [files];
  const kinds = [false, true].map((wanted) => files.filter(({ file }) => isConfiguration(file.path) === wanted));
  return kinds.flatMap((kind) => fill(byFolder(kind).flat(), weight, 1 + 1e-9));
}

/**
 * Splits one reviewer's files into groups of similar size. A folder stays together unless it is too large for a group.
 */
export function splitIntoGroups(files: ShownFile[], maxGroups: number): ShownFile[][] {
  const lines = linesOf(files);
  if (lines <= GROUP_OVER_LINES && files.length <= GROUP_FILES) return [files];
  const wanted = Math.max(Math.round(lines / GROUP_LINES), Math.ceil(files.length / GROUP_FILES));
  const groups = Array.from({ length: Math.min(wanted, maxGroups) }, (): ShownFile[] => []);
  const weight = (shown: ShownFile): number => shownLines(shown) + 1;
  const share = Math.ceil(total(files, weight) / groups.length);
  const fits = (folder: ShownFile[]): boolean => folder.length <= GROUP_FILES && linesOf(folder) <= GROUP_LINES;
  const pieces = byFolder(files).flatMap((folder) => (fits(folder) ? [folder] : fill(folder, weight, share)));
  const loads = groups.map(() => 0);
  for (const piece of pieces.sort((a, b) => total(b, weight) - total(a, weight))) {
    const lightest = loads.indexOf(Math.min(...loads));
    groups[lightest]?.push(...piece);
    loads[lightest] = (loads[lightest] ?? 0) + total(piece, weight);
  }
  return groups.filter((group) => group.length > 0);
}

/** Consecutive runs, each within `limit` unless it is a single file. */
export function fill<Item>(items: Item[], weight: (item: Item) => number, limit: number): Item[][] {
  const runs: Item[][] = [];
  let load = Infinity;
  for (const item of items) {
    const own = weight(item);
    if (load + own > limit) {
      runs.push([]);
      load = 0;
    }
    runs.at(-1)?.push(item);
    load += own;
  }
  return runs;
}

export function charactersOf({ file, shortened }: ShownFile): number {
  const lines = shortened ? diffLines(file).slice(0, 100) : diffLines(file);
  return lines.reduce((sum, { text }) => sum + text.length + 8, file.path.length);
}

export function total(files: ShownFile[], weight: (shown: ShownFile) => number): number {
  return files.reduce((sum, shown) => sum + weight(shown), 0);
}

export function groupBy(files: ShownFile[], keyOf: (path: string) => string): ShownFile[][] {
  const groups = new Map<string, ShownFile[]>();
  for (const shown of files) {
    const key = keyOf(shown.file.path);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(shown);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}

function byFolder(files: ShownFile[]): ShownFile[][] {
  return groupBy(files, folderOf);
}

function linesOf(files: ShownFile[]): number {
  return total(files, shownLines);
}
