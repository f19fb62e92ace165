import type { FileChange } from "../../domain/change.ts";
import { extensionOf, folderOf } from "../../domain/paths.ts";
import { failedWith } from "../../ports/platform.ts";
import type { Snapshot } from "../../ports/repository.ts";
import type { Workspace } from "../input/workspace.ts";

const SNAPSHOT_BYTES = 8 * 1024 * 1024;
const MAX_FILES = 2000;
const MAX_CHANGED_FILES = 50;
/** The nearest files may be larger than those that filled the first snapshot. */
const SECOND_TRY_SHARE = 0.7;
const SAME_LANGUAGE = 2;

type Wanted = (path: string) => boolean;

/** The text that `search` covers. Of a repository that does not fit, it is the part nearest to the change. */
export async function searchableText(
  workspace: Workspace,
  changed: readonly FileChange[],
  wanted: Wanted,
): Promise<Snapshot> {
  const paths = changed.filter((file) => file.status !== "deleted" && !file.opaque).map(({ path }) => path);
  const snapshot = await nearestSnapshot(workspace, paths, wanted).catch((error): Snapshot => {
    if (!failedWith(error, "not-found", "forbidden", "refused")) throw error;
    return { files: new Map(), partial: true };
  });
  if (!snapshot.partial) return snapshot;
  const missing = paths.filter((path) => wanted(path) && !snapshot.files.has(path)).slice(0, MAX_CHANGED_FILES);
  return { files: new Map([...(await workspace.head.texts(missing)), ...snapshot.files]), partial: true };
}

async function nearestSnapshot({ repository, head }: Workspace, changed: string[], wanted: Wanted): Promise<Snapshot> {
  const listing = await head.list();
  const closeness = closenessTo(changed);
  const ranked = listing.paths
    .filter(wanted)
    .map((path) => ({ path, score: closeness(path) }))
    .sort((a, b) => b.score - a.score);
  const nearest = (count: number): Wanted => {
    const paths = new Set(ranked.slice(0, count).map(({ path }) => path));
    return (path) => paths.has(path);
  };
  const take = (accepts: Wanted): Promise<Snapshot> => repository.snapshot(head.commit, accepts, SNAPSHOT_BYTES);
  const isLarge = !listing.partial && ranked.length > MAX_FILES;
  const first = await take(isLarge ? nearest(MAX_FILES) : wanted);
  if (!first.partial || first.files.size === 0) return { files: first.files, partial: isLarge || first.partial };
  const fitting = Math.ceil(first.files.size * SECOND_TRY_SHARE);
  first.files.clear();
  // Without a whole listing nothing can be ranked, so the cut is at the change's language and top folders.
  const bar = Math.min(SAME_LANGUAGE + 1, ...changed.map(closeness));
  const second = await take(listing.partial ? (path) => wanted(path) && closeness(path) >= bar : nearest(fitting));
  return { files: second.files, partial: true };
}

/** The depth of the folder that a path shares with a changed file, and more if it is in such a file's language. */
function closenessTo(changed: string[]): (path: string) => number {
  const above = (path: string): string[] => (folderOf(path) ? [folderOf(path), ...above(folderOf(path))] : []);
  const [folders, extensions] = [new Set(changed.flatMap(above)), new Set(changed.map(extensionOf))];
  return (path) =>
    above(path).filter((folder) => folders.has(folder)).length +
    (extensions.has(extensionOf(path)) ? SAME_LANGUAGE : 0);
}
