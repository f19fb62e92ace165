import type { FileChange } from "../../change/change.ts";
import { extensionOf, folderOf } from "../../change/kinds.ts";
import { failedWith, type Snapshot } from "../../platform.ts";
import type { Workspace } from "../workspace.ts";

const SNAPSHOT_BYTES = 8 * 1024 * 1024;
const MAX_FILES = 2000;
const MAX_CHANGED_FILES = 50;
/** The nearest files may be larger than those that filled the first snapshot. */
const SECOND_TRY_SHARE = 0.7;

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
  const listed = listing.paths.filter(wanted);
  const take = (accepts: Wanted): Promise<Snapshot> => repository.snapshot(head.commit, accepts, SNAPSHOT_BYTES);
  // A listing that was cut short may lack the change's own folders.
  const folders = listing.partial ? [...new Set(changed.flatMap((path) => folderOf(path) || []))].slice(0, 3) : [];
  const neighbours = (await Promise.all(folders.map((folder) => head.list(folder)))).flatMap(({ paths }) => paths);
  const takeNearest = async (count: number): Promise<Snapshot> => {
    const nearest = new Set(
      nearestFirst([...new Set([...neighbours.filter(wanted), ...listed])], changed).slice(0, count),
    );
    return take((path) => nearest.has(path));
  };
  const isLarge = listed.length > MAX_FILES;
  const first = await (isLarge ? takeNearest(MAX_FILES) : take(wanted));
  if (!first.partial) return { files: first.files, partial: isLarge };
  const fitting = Math.floor(first.files.size * SECOND_TRY_SHARE);
  if (fitting === 0 || listed.length === 0) return first;
  first.files.clear();
  return { files: (await takeNearest(fitting)).files, partial: true };
}

/** By the depth of the folder shared with a changed file. Being in a changed file's language counts as two levels. */
function nearestFirst(paths: string[], changed: string[]): string[] {
  const above = (path: string): string[] => (folderOf(path) ? [folderOf(path), ...above(folderOf(path))] : []);
  const [folders, extensions] = [new Set(changed.flatMap(above)), new Set(changed.map(extensionOf))];
  const closeness = (path: string): number =>
    above(path).filter((folder) => folders.has(folder)).length + (extensions.has(extensionOf(path)) ? 2 : 0);
  return paths
    .map((path) => ({ path, score: closeness(path) }))
    .sort((a, b) => b.score - a.score)
    .map(({ path }) => path);
}
