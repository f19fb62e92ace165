import type { FileChange } from "../../../domain/change.ts";
import { fileName, folderOf } from "../../../domain/paths.ts";
import type { CommitView } from "../../../ports/commit-view.ts";
import { globMatcher } from "../../../text/glob.ts";
import { splitLines } from "../../../text/strings.ts";
import { ecosystemOf, prefixesOf } from "./manifests.ts";
import { jsonField } from "./parsers.ts";
import { stringsIn, tomlEntries } from "./toml.ts";

/** The manifests that can share one lock file with others, at the root of a workspace. */
const WORKSPACE_MANIFEST = /^(package\.json|cargo\.toml|pyproject\.toml)$/i;

/** The lock file that records this manifest and that the change leaves alone; null when there is none. */
export async function untouchedLock(
  manifest: string,
  { files, target }: { files: FileChange[]; target: CommitView },
): Promise<string | null> {
  const names = ecosystemOf(manifest)?.locks ?? [];
  const prefixes = prefixesOf(manifest).slice(0, WORKSPACE_MANIFEST.test(fileName(manifest)) ? undefined : 1);
  const changed = new Set(files.flatMap((file) => [file.path, file.oldPath]));
  const { paths, partial } = await target.list();
  for (const prefix of prefixes) {
    const candidates = names.map((name) => prefix + name);
    if (candidates.some((path) => changed.has(path))) return null;
    const lock =
      candidates.find((path) => paths.includes(path)) ?? (partial ? await firstExisting(candidates, target) : null);
    if (lock) return prefix === prefixes[0] || (await isMember(manifest, prefix, target)) ? lock : null;
  }
  return null;
}

async function firstExisting(paths: string[], target: CommitView): Promise<string | null> {
  const contents = await Promise.all(paths.map((path) => target.content(path)));
  return paths.find((_, index) => contents[index]) ?? null;
}

async function isMember(manifest: string, root: string, target: CommitView): Promise<boolean> {
  const name = fileName(manifest);
  const definitions = await target.find(
    name === "package.json" ? [root + name, `${root}pnpm-workspace.yaml`] : [root + name],
  );
  const globs = [...definitions].flatMap(([path, text]) => membersIn(path, text));
  return (
    globs.some((glob) => !glob.startsWith("!")) &&
    globMatcher(globs, { anchored: true })(folderOf(manifest).slice(root.length))
  );
}

function membersIn(path: string, text: string): string[] {
  if (path.endsWith(".toml")) {
    const workspace = tomlEntries(text).filter(({ table }) => table === "workspace" || table === "tool.uv.workspace");
    const globsOf = (key: string): string[] => stringsIn(workspace.find((entry) => entry.key === key)?.value ?? "");
    return [...globsOf("members"), ...globsOf("exclude").map((glob) => `!${glob}`)];
  }
  const globs = path.endsWith(".json")
    ? stringsIn(JSON.stringify(jsonField(text, "workspaces") ?? []))
    : splitLines(text).flatMap((line) => /^\s*- +["']?([^"'\s]+)/.exec(line)?.[1] ?? []);
  return globs.map((glob) => glob.replace(/\/$/, ""));
}
