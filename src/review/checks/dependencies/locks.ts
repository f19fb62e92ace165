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

/** The lock file that records this manifest and that the change leaves alone; null when there is none. */
export async function untouchedLock(manifest: string, commits: Commits): Promise<string | null> {
  const { files, target } = commits;
  const names = ecosystemOf(manifest)?.locks ?? [];
  const prefixes = prefixesOf(manifest).slice(0, WORKSPACE_MANIFEST.test(fileName(manifest)) ? undefined : 1);
  const changed = new Set(files.flatMap((file) => [file.path, file.oldPath]));
  const { paths, partial } = await target.list();
  for (const prefix of prefixes) {
    const candidates = names.map((name) => prefix + name);
    if (candidates.some((path) => changed.has(path))) return null;
    const lock =
      candidates.find((path) => paths.includes(path)) ?? (partial ? await firstExisting(candidates, target) : null);
    if (lock) return prefix === prefixes[0] || (await memberMatcher(lock, commits))(manifest) ? lock : null;
  }
  return null;
}

/** For the lock files that leave a workspace's own packages out: Yarn 1's and Go's. */
export async function siblingsOf(manifest: string, lock: string, commits: Commits): Promise<Siblings> {
  const name = fileName(manifest);
  const { paths, partial } = await commits.target.list();
  const all = [...new Set([...commits.files.map(({ path }) => path), ...paths])];
  const isGo = name === "go.mod";
  const goWork = isGo
    ? prefixesOf(manifest)
        .map((prefix) => `${prefix}go.work`)
        .filter((path) => all.includes(path))
    : [];
  const isMember = isGo ? () => goWork.length > 0 : await memberMatcher(lock, commits);
  const root = prefixesOf(lock)[0] + name;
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

async function firstExisting(paths: string[], target: CommitView): Promise<string | null> {
  const contents = await Promise.all(paths.map((path) => target.content(path)));
  return paths.find((_, index) => contents[index]) ?? null;
}

/** Tells whether a manifest below a lock file belongs to its workspace. */
async function memberMatcher(lock: string, commits: Commits): Promise<(manifest: string) => boolean> {
  const root = prefixesOf(lock)[0] ?? "";
  const { definition, members } = WORKSPACES[fileName(lock)] ?? NODE_WORKSPACE;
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

/** By the lock file's name. */
const WORKSPACES: Record<string, Workspace> = {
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
