import { diffOf, filesOf, treeOf } from "../gitlab/git.ts";
import type { Iteration, PullRequest, Server } from "./state.ts";

/** The files of an iteration against its merge base. Each keeps its tracking id from one iteration to the next. */
export function changesOf(server: Server, { trackedPaths }: PullRequest, { base, head }: Iteration) {
  const [{ git }] = server.repos;
  const [before, after] = [treeOf(git, base), treeOf(git, head)];
  // The host's list is in no order, so neither is this one.
  return diffOf(git, base, head)
    .toReversed()
    .map(({ oldPath, newPath: path, status }) => ({
      path,
      oldPath,
      trackingId: trackedPaths.indexOf(path) + 1 || trackedPaths.push(path),
      oldItem: status === "A" ? undefined : before.get(oldPath),
      newItem: status === "D" ? undefined : after.get(path),
    }));
}

export function changeEntries(server: Server, pullRequest: PullRequest, iteration: Iteration): object[] {
  const changes = changesOf(server, pullRequest, iteration);
  // Loads the blobs that are about to be asked for, in one git process for each side.
  const paths = changes.flatMap(({ path, oldPath }) => [path, oldPath]);
  for (const commit of [iteration.base, iteration.head]) filesOf(server.repos[0].git, commit, paths);
  const entries = changes.flatMap((change) => entriesOf(server, change));
  const folder = { changeType: "edit", item: { path: "/", isFolder: true, gitObjectType: "tree" } };
  return server.quirks.typedEntries ? [folder, ...entries] : entries;
}

function entriesOf({ quirks }: Server, change: ReturnType<typeof changesOf>[number]): object[] {
  const { path, oldPath, trackingId, oldItem, newItem } = change;
  const item = {
    path: `/${path}`,
    objectId: newItem?.id.toUpperCase(),
    originalObjectId: oldItem?.id.toUpperCase(),
    ...(quirks.typedEntries && { gitObjectType: (newItem ?? oldItem).type }),
  };
  const entry = { changeId: trackingId, changeTrackingId: trackingId, item };
  if (!oldItem) return [{ ...entry, changeType: "add" }];
  if (!newItem) {
    const shown = { kept: item.path, empty: "" }[quirks.deletedPath] ?? null;
    return [
      { ...entry, changeType: "delete", item: { ...item, path: shown }, originalPath: shown ? undefined : item.path },
    ];
  }
  if (path === oldPath) return [{ ...entry, changeType: "edit" }];
  const changeType = oldItem.id === newItem.id ? "rename" : "edit, rename";
  if (!quirks.renameTwins) return [{ ...entry, changeType, originalPath: `/${oldPath}` }];
  return [
    { ...entry, changeType, sourceServerItem: `/${oldPath}` },
    { changeType: "delete, sourceRename", item: { path: `/${oldPath}`, originalObjectId: item.originalObjectId } },
  ];
}
