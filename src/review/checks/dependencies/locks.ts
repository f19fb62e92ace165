import type { FileChange } from "../../../domain/change.ts";
import { fileName, folderOf, isVendored } from "../../../domain/paths.ts";
import type { CommitView } from "../../../ports/commit-view.ts";
import { globMatcher } from "../../../text/glob.ts";
import { attempt, field, json, stringAt, stringsAt, toml, yaml } from "./documents.ts";
import { ecosystemOf, MAX_MANIFESTS, prefixesOf } from "./manifests.ts";
import { type Dependency, packageJson } from "./parsers.ts";

/** The manifests that can share one lock file with others, at the root of a workspace. */
const WORKSPACE_MANIFEST = /^(package\.json|cargo\.toml|pyproject\.toml)$/i;

interface Commits {
  files: FileChange[];
  head: CommitView;
  target: CommitView;
}

/** The other packages of a manifest's workspace. */
export interface Siblings {
  names: Set<string | undefined>;
  dependencies: Dependency[];
  /** False when there are more than were read. */
  complete: boolean;
}

/** The lock files that may record this manifest, nearest first. None if the change updates any one of them. */
export async function untouchedLocks(manifest: string, commits: Commits): Promise<string[]> {
  const { files, target } = commits;
  const { locks = [], otherLocks = [] } = ecosystemOf(manifest) ?? {};
  const prefixes = prefixesOf(manifest).slice(0, WORKSPACE_MANIFEST.test(fileName(manifest)) ? undefined : 1);
  const pathsOf = (names: string[]): string[] => prefixes.flatMap((prefix) => names.map((name) => prefix + name));
  const recording = async (lock: string): Promise<string[]> =>
    folderOf(lock) === folderOf(manifest) || (await memberMatcher(lock, commits))(manifest) ? [lock] : [];
  const isUpdated = (lock: string): boolean => files.some(({ path, status }) => path === lock && status !== "deleted");
  const updated = await Promise.all(
    pathsOf([...locks, ...otherLocks])
      .filter(isUpdated)
      .map(recording),
  );
  if (updated.flat().length > 0) return [];
  const untouched = pathsOf(locks).filter((lock) => !files.some(({ oldPath }) => oldPath === lock));
  const { paths, partial } = await target.list();
  const exists = async (lock: string) => paths.includes(lock) || (partial && (await target.content(lock)));
  return (await Promise.all(untouched.map(async (lock) => ((await exists(lock)) ? recording(lock) : [])))).flat();
}

/** The packages that Lerna links to a manifest with a lock file of its own, which leaves them out. */
export async function lernaSiblingsOf(manifest: string, lock: string, commits: Commits): Promise<Siblings | null> {
  if (fileName(manifest) !== "package.json" || folderOf(lock) !== folderOf(manifest)) return null;
  const { paths, partial } = await commits.target.list();
  const above = prefixesOf(manifest).slice(1);
  const candidates = above.map((prefix) => prefix + LERNA.definition).filter((path) => partial || paths.includes(path));
  const [definition] = (await commits.target.texts(candidates)).keys();
  if (!definition || !(await memberMatcher(definition, commits))(manifest)) return null;
  return { ...(await siblingsOf(manifest, definition, commits)), dependencies: [] };
}

/** For the lock files that leave a workspace's own packages out: Yarn 1's and Go's. `rootFile` is at its root. */
export async function siblingsOf(manifest: string, rootFile: string, commits: Commits): Promise<Siblings> {
  const name = fileName(manifest);
  const { paths, partial } = await commits.target.list();
  const all = [...new Set([...commits.files.map(({ path }) => path), ...paths])];
  const isGo = name === "go.mod";
  const goWork = isGo
    ? prefixesOf(manifest)
        .map((prefix) => `${prefix}go.work`)
        .filter((path) => all.includes(path))
    : [];
  const isMember = isGo ? () => goWork.length > 0 : await memberMatcher(rootFile, commits);
  const root = prefixesOf(rootFile)[0] + name;
  const others = all.filter(
    (path) => fileName(path) === name && path !== manifest && !isVendored(path) && (path === root || isMember(path)),
  );
  const texts = [...(await merged([...goWork, ...others.slice(0, MAX_MANIFESTS)], commits)).values()];
  const nameIn = (text: string): string | undefined =>
    isGo
      ? /^module\s+"?([^\s"]+)/m.exec(text)?.[1]
      : stringAt(
          attempt(() => json(text)),
          "name",
        );
  return {
    names: new Set([...texts.map(nameIn), ...(isGo ? texts.flatMap(replacedIn) : [])]),
    dependencies: isGo ? [] : texts.flatMap((text) => attempt(() => packageJson(text)) ?? []),
    complete: !partial && others.length <= MAX_MANIFESTS,
  };
}

/** A replacement in a `go.work`, or in one of its modules, holds for all of them. */
function replacedIn(text: string): (string | undefined)[] {
  return [...text.matchAll(/^[ \t]*(?:replace )?(\S+)(?: v\S+)? +=>/gm)].map(([, name]) => name);
}

/** These files as they will be once the change is merged. */
async function merged(paths: string[], { files, head, target }: Commits): Promise<Map<string, string>> {
  const isChanged = (path: string): boolean => files.some((file) => file.path === path);
  const [changed, others] = await Promise.all([
    head.texts(paths.filter(isChanged)),
    target.texts(paths.filter((path) => !isChanged(path))),
  ]);
  return new Map([...changed, ...others]);
}

/** Tells whether a manifest belongs to the workspace that has this lock file, or lerna.json, at its root. */
async function memberMatcher(rootFile: string, commits: Commits): Promise<(manifest: string) => boolean> {
  const root = prefixesOf(rootFile)[0] ?? "";
  const { definition, members } = WORKSPACES[fileName(rootFile)] ?? NODE_WORKSPACE;
  const [text = ""] = (await merged([root + definition], commits)).values();
  const globs = (attempt(() => members(text)) ?? []).map((glob) => glob.replace(/\/$/, ""));
  if (globs.every((glob) => glob.startsWith("!"))) return () => false;
  const matches = globMatcher(globs, { anchored: true });
  // A glob names the members' own folders, but the matcher also takes whatever lies below one.
  const depths = new Set(globs.map((glob) => glob.replace(/^\.\//, "").split("/").length));
  const isDeep = globs.some((glob) => glob.includes("**"));
  return (manifest) => {
    const folder = folderOf(manifest).slice(root.length);
    return (
      manifest.startsWith(root) && folder !== "" && matches(folder) && (isDeep || depths.has(folder.split("/").length))
    );
  };
}

interface Workspace {
  definition: string;
  members(text: string): string[];
}

const NODE_WORKSPACE: Workspace = {
  definition: "package.json",
  members: (text) => [...stringsAt(json(text), "workspaces"), ...stringsAt(json(text), "workspaces", "packages")],
};

const LERNA: Workspace = {
  definition: "lerna.json",
  members: (text) => (field(json(text), "packages") ? stringsAt(json(text), "packages") : ["packages/*"]),
};

/** By the name of the file at the root. */
const WORKSPACES: Record<string, Workspace> = {
  [LERNA.definition]: LERNA,
  "pnpm-lock.yaml": { definition: "pnpm-workspace.yaml", members: (text) => stringsAt(yaml(text), "packages") },
  "Cargo.lock": { definition: "Cargo.toml", members: (text) => tomlMembers(field(toml(text), "workspace")) },
  "uv.lock": {
    definition: "pyproject.toml",
    members: (text) => tomlMembers(field(toml(text), "tool", "uv", "workspace")),
  },
};

function tomlMembers(workspace: unknown): string[] {
  return [...stringsAt(workspace, "members"), ...stringsAt(workspace, "exclude").map((glob) => `!${glob}`)];
}
