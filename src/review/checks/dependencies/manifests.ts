import { addedLines, changedLines, type FileChange } from "../../../domain/change.ts";
import type { Spot } from "../../../domain/finding.ts";
import { fileName, isManifest } from "../../../domain/paths.ts";
import type { CommitView } from "../../../ports/commit-view.ts";
import * as parsers from "./parsers.ts";

export interface Ecosystem {
  manifest: RegExp;
  parse: parsers.Parser;
  locks: string[];
}

export interface DependencyChange {
  file: FileChange;
  added: parsers.Dependency[];
  removed: parsers.Dependency[];
  /** With their new ranges. */
  reranged: parsers.Dependency[];
}

const ECOSYSTEMS: Ecosystem[] = [
  {
    manifest: /^package\.json$/,
    parse: parsers.packageJson,
    locks: ["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"],
  },
  { manifest: /^cargo\.toml$/, parse: parsers.cargoToml, locks: ["Cargo.lock"] },
  { manifest: /^go\.mod$/, parse: parsers.goMod, locks: ["go.sum"] },
  { manifest: /^pyproject\.toml$/, parse: parsers.pythonToml, locks: ["poetry.lock", "uv.lock", "pdm.lock"] },
  { manifest: /^pipfile$/, parse: parsers.pythonToml, locks: ["Pipfile.lock"] },
  { manifest: /^gemfile$|\.gemspec$/, parse: parsers.gemfile, locks: ["Gemfile.lock"] },
  { manifest: /^composer\.json$/, parse: parsers.composerJson, locks: ["composer.lock"] },
  { manifest: /\.(cs|fs|vb)proj$|\.props$/, parse: parsers.msbuild, locks: ["packages.lock.json"] },
  { manifest: /^pubspec\.yaml$/, parse: parsers.pubspec, locks: [] },
  { manifest: /^(?!cmakelists|conanfile|constraints).*\.(txt|in)$/, parse: parsers.requirementsTxt, locks: [] },
  { manifest: /^pom\.xml$/, parse: parsers.pomXml, locks: [] },
  { manifest: /\.gradle(\.kts)?$/, parse: parsers.gradle, locks: [] },
];

/** Bounds the reads that one change can cause. */
const MAX_MANIFESTS = 40;
const OWN_VERSION_OR_COMMENT = /^("version": ?"[^"]*",?$|#|\/\/|$)/;

export function ecosystemOf(path: string): Ecosystem | undefined {
  return isManifest(path) ? ECOSYSTEMS.find(({ manifest }) => manifest.test(fileName(path).toLowerCase())) : undefined;
}

/** The manifests among these files whose dependencies may have changed. */
export function editedManifests(files: FileChange[]): FileChange[] {
  return files
    .filter((file) => file.status !== "deleted" && ecosystemOf(file.path))
    .filter((file) => changedLines(file).some(({ text }) => !OWN_VERSION_OR_COMMENT.test(text.trim())))
    .slice(0, MAX_MANIFESTS);
}

/** Compares whole manifests: a hunk seldom shows which section its lines are in. */
export async function dependencyChange(
  file: FileChange,
  { base, head }: { base: CommitView; head: CommitView },
): Promise<DependencyChange> {
  const parse = (text: string | undefined) => (text === undefined ? null : ecosystemOf(file.path)?.parse(text));
  const [before, after] =
    file.status === "added"
      ? [
          [],
          parse(
            addedLines(file)
              .map((line) => line.text)
              .join("\n"),
          ),
        ]
      : await Promise.all([
          base.texts([file.oldPath]).then((texts) => parse(texts.get(file.oldPath))),
          head.texts([file.path]).then((texts) => parse(texts.get(file.path))),
        ]);
  if (!before || !after) return { file, added: [], removed: [], reranged: [] };
  const names = (list: parsers.Dependency[]): Set<string> => new Set(list.map(({ name }) => name));
  const [had, has] = [names(before), names(after)];
  const ranges = new Set(before.map(({ name, range }) => `${name} ${range}`));
  return {
    file,
    added: after.filter(({ name }) => !had.has(name)),
    removed: before.filter(({ name }) => !has.has(name)),
    reranged: after.filter(({ name, range, local }) => !local && had.has(name) && !ranges.has(`${name} ${range}`)),
  };
}

/** The first added line that names the dependency, else the file. */
export function dependencySpot(file: FileChange, name: string): Spot {
  const wanted = parsers.pythonName(name);
  const line = addedLines(file).find(({ text }) => parsers.pythonName(text).includes(wanted));
  return { path: file.path, line: line?.newLine ?? null };
}

/** The folders above a path, nearest first, each ready to be put before a name: "a/b/", "a/", "". */
export function prefixesOf(path: string): string[] {
  const folders = path.split("/").slice(0, -1);
  return [...folders.map((_, index) => `${folders.slice(0, folders.length - index).join("/")}/`), ""];
}
