import type { FileChange } from "../../domain/change.ts";
import { fileName, folderOf } from "../../domain/paths.ts";
import { type Check, type CheckContext, type Hit, hitAt, listed } from "./check.ts";
import { attempt } from "./dependencies/documents.ts";
import { LOCK_READERS, type Lock } from "./dependencies/lock-formats.ts";
import { lernaSiblingsOf, siblingsOf, untouchedLocks } from "./dependencies/locks.ts";
import {
  dependencySpot,
  difference,
  ecosystemOf,
  editedManifests,
  type ManifestChange,
  manifestChange,
  prefixesOf,
} from "./dependencies/manifests.ts";
import type { Dependency } from "./dependencies/parsers.ts";

/** `sure`: the lock file must change. `unsure`: only the package manager can tell. */
type Kind = "sure" | "unsure" | "range";

interface Drift {
  file: FileChange;
  lock: string;
  name: string;
  kind: Kind;
}

interface LockFile {
  path: string;
  lock: Lock | null;
  /** Why `lock` is null. */
  cause?: string;
}

/** These do not copy each manifest's list, so without their text nothing is sure. */
const NEEDS_READING = /^(yarn\.lock|go\.sum|Gemfile\.lock)$/;
/** Here several manifests feed one list of the lock file, so a dependency can move between them. */
const SHARED_LIST = /^(Gemfile\.lock|packages\.lock\.json)$/;

export const lockfile: Check = {
  level: "block",
  async run(context) {
    const manifests = editedManifests(context);
    const drifts = (await Promise.all(manifests.map((file) => driftOf(file, manifests, context)))).flat();
    return [
      ...hitOf(drifts, "sure", "Dependencies were added or removed"),
      ...hitOf(drifts, "unsure", "Dependencies that the lock file may have to record were added or removed"),
      ...hitOf(drifts, "range", "Version ranges changed"),
    ];
  },
};

async function driftOf(file: FileChange, manifests: FileChange[], context: CheckContext): Promise<Drift[]> {
  const paths = await untouchedLocks(file.path, context);
  const change = paths.length > 0 && (await manifestChange(file, context));
  if (!change) return [];
  const isLocked = ({ unlocked }: Dependency): boolean => !unlocked;
  const { added, removed } = difference(change.before.filter(isLocked), change.after.filter(isLocked));
  const reranged = difference(change.before, change.after).reranged.filter((one) => isLocked(one) || one.central);
  if (added.length + removed.length + reranged.length === 0) return [];

  const locks = await Promise.all(paths.map((one) => readLock(one, change, context)));
  // Of several lock files, the one in use is taken to be the one that agrees best with the manifest.
  const agreement = ({ lock }: LockFile): number =>
    lock ? 2 * change.after.filter(lock.holds).length - removed.filter(lock.holds).length : -Infinity;
  const { path, lock, cause } = locks.reduce((best, next) => (agreement(next) > agreement(best) ? next : best));
  if (!lock) {
    context.warn({ file: path, message: `This lock file ${cause}, so \`lockfile\` judged by the manifest alone.` });
  }
  const siblings =
    (await lernaSiblingsOf(file.path, path, context)) ??
    (lock?.pooled ? await siblingsOf(file.path, path, context) : null);
  const others = SHARED_LIST.test(fileName(path))
    ? await Promise.all(manifests.map((one) => manifestChange(one, context)))
    : [change];
  const remaining = new Set(others.flatMap((one) => one?.after.filter(isLocked).map(lockedName) ?? []));
  const isOwn = ({ name, local }: Dependency): boolean => Boolean(siblings && (local || siblings.names.has(name)));
  const certainty = ({ conditional }: Dependency): Kind =>
    conditional || siblings?.complete === false || (!lock && NEEDS_READING.test(fileName(path))) ? "unsure" : "sure";
  const isComputed = ecosystemOf(file.path)?.computed?.test(change.text);
  // Some package managers install and record a peer.
  const stillDeclared = new Set(change.after.flatMap(({ name, central }) => (central ? [] : name)));

  function ofAdded(dependency: Dependency): Kind | null {
    if (lock?.holds(dependency)) return lock.hashed ? "unsure" : null;
    // An inherited dependency may have another name at the workspace's root.
    return dependency.inherited && removed.length > 0 ? "unsure" : certainty(dependency);
  }
  function ofRemoved(dependency: Dependency): Kind | null {
    const { name, range } = dependency;
    if (lock && (!lock.holds(dependency) || lock.mayKeep?.(dependency))) return null;
    if (remaining.has(lockedName(dependency))) return null;
    if (siblings?.dependencies.some((one) => isLocked(one) && one.name === name && one.range === range)) return null;
    if (isComputed || stillDeclared.has(name)) return "unsure";
    return added.some(({ inherited }) => inherited) ? "unsure" : certainty(dependency);
  }
  const drifts = (dependencies: Dependency[], kindOf: (dependency: Dependency) => Kind | null): Drift[] =>
    dependencies.flatMap((dependency) => {
      const kind = isOwn(dependency) ? null : kindOf(dependency);
      return kind ? [{ file, lock: path, name: dependency.name, kind }] : [];
    });
  return [
    ...drifts(added, ofAdded),
    ...drifts(removed, ofRemoved),
    ...drifts(reranged, (dependency) => (lock?.fits?.(dependency) ? null : "range")),
  ];
}

async function readLock(path: string, { file, text }: ManifestChange, context: CheckContext): Promise<LockFile> {
  const content = await context.target.content(path);
  const folder = folderOf(file.path).slice(prefixesOf(path)[0]?.length);
  const lock =
    content?.kind === "text" && attempt(() => LOCK_READERS[fileName(path)]?.(content.text, { folder, text }));
  if (lock) return { path, lock };
  return { path, lock: null, cause: content?.kind === "too-large" ? "is over 1 MB" : "cannot be parsed" };
}

function lockedName({ name, lockedAs = name }: Dependency): string {
  return lockedAs;
}

function hitOf(all: Drift[], kind: Kind, what: string): Hit[] {
  const drifts = all.filter((drift) => drift.kind === kind);
  const locks = listed(drifts.map(({ lock }) => lock));
  return hitAt(
    drifts.map(({ file, name }, index) => dependencySpot(file, name, index)),
    {
      level: kind === "sure" ? "block" : "flag",
      message: `${what} (${listed(drifts.map(({ name }) => name))}) and ${locks} did not change`,
      fix: `Run the package manager's install command and commit ${locks}.`,
    },
  );
}
