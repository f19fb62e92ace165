import { addedLines, changedLines, type FileChange } from "../../../domain/change.ts";
import type { Spot } from "../../../domain/finding.ts";
import { fileName, isManifest } from "../../../domain/paths.ts";
import type { Warning } from "../../../domain/result.ts";
import type { CommitView } from "../../../ports/commit-view.ts";
import { attempt } from "./documents.ts";
import * as parsers from "./parsers.ts";

export interface Ecosystem {
  manifest: RegExp;
  parse: parsers.Parser;
  locks: string[];
  /** Lock files that are never asked for. An update to one shows that the others are no longer in use. */
  otherLocks?: string[];
  /** Matches a manifest that computes some of its dependencies, or takes them from another file. */
  computed?: RegExp;
}

interface Input {
  own: FileChange[];
  base: CommitView;
  head: CommitView;
  warn: (warning: Warning) => void;
}

export interface ManifestChange {
  file: FileChange;
  /** At the head. */
  text: string;
  before: parsers.Dependency[];
  after: parsers.Dependency[];
}

export interface Difference {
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
    otherLocks: ["deno.lock"],
  },
  { manifest: /^cargo\.toml$/, parse: parsers.cargoToml, locks: ["Cargo.lock"] },
  { manifest: /^go\.mod$/, parse: parsers.goMod, locks: ["go.sum"] },
  {
    manifest: /^pyproject\.toml$/,
    parse: parsers.pythonToml,
    locks: ["poetry.lock", "uv.lock", "pdm.lock"],
    otherLocks: ["pylock.toml", "pixi.lock", "requirements.lock", "Pipfile.lock"],
    computed: /^dynamic\s*=\s*\[[^\]]*dependencies/m,
  },
  { manifest: /^pipfile$/, parse: parsers.pipfile, locks: ["Pipfile.lock"] },
  {
    manifest: /^gemfile$|\.gemspec$/,
    parse: parsers.gemfile,
    locks: ["Gemfile.lock"],
    computed: /^[^#\n]*\b(eval_gemfile|(instance_)?eval\b|gem[ (]+([a-z]|"[^"\n]*#\{))/m,
  },
  { manifest: /^composer\.json$/, parse: parsers.composerJson, locks: ["composer.lock"] },
  { manifest: /\.(cs|fs|vb)proj$|\.props$/, parse: parsers.msbuild, locks: ["packages.lock.json"] },
  { manifest: /^pubspec\.yaml$/, parse: parsers.pubspec, locks: [] },
  { manifest: /^(?!cmakelists|conanfile|constraints).*\.(txt|in)$/, parse: parsers.requirementsTxt, locks: [] },
  { manifest: /^pom\.xml$/, parse: parsers.pomXml, locks: [] },
  { manifest: /\.gradle(\.kts)?$/, parse: parsers.gradle, locks: [] },
];

/** Bounds the reads that one change can cause. */
export const MAX_MANIFESTS = 40;
/** Bounds the searches of a diff for a dependency's line. */
const MAX_LOCATED = 50;
const OWN_VERSION_OR_COMMENT = /^("version": ?"[^"]*",?$|#|\/\/|$)/;

export function ecosystemOf(path: string): Ecosystem | undefined {
  return isManifest(path) ? ECOSYSTEMS.find(({ manifest }) => manifest.test(fileName(path).toLowerCase())) : undefined;
}

/** The changed manifests whose dependencies may have changed. */
export function editedManifests({ own, warn }: Input): FileChange[] {
  const edited = own
    .filter((file) => file.status !== "deleted" && ecosystemOf(file.path))
    .filter((file) => file.opaque || changedLines(file).some(({ text }) => !OWN_VERSION_OR_COMMENT.test(text.trim())));
  const next = edited[MAX_MANIFESTS]?.path;
  if (next) {
    const message = `Dependencies were checked in ${MAX_MANIFESTS} of ${edited.length} changed manifests: not in \`${next}\` or those after it.`;
    warn({ file: null, message });
  }
  return edited.slice(0, MAX_MANIFESTS);
}

/** Reads whole manifests, because a hunk seldom shows which section its lines are in. Null if one cannot be parsed. */
export async function manifestChange(file: FileChange, { base, head, warn }: Input): Promise<ManifestChange | null> {
  const read = async (view: CommitView, path: string): Promise<string | undefined> =>
    (await view.texts([path])).get(path);
  const parse = (text: string | undefined): parsers.Dependency[] | null =>
    text === undefined ? null : attempt(() => ecosystemOf(file.path)?.parse(text) ?? []);
  const isNew = file.status === "added";
  const [original, text] =
    isNew && !file.opaque
      ? [
          "",
          addedLines(file)
            .map((line) => line.text)
            .join("\n"),
        ]
      : await Promise.all([read(base, file.oldPath), read(head, file.path)]);
  const [before, after] = [isNew ? [] : parse(original), parse(text)];
  if (before && after) return { file, text: text ?? "", before, after };
  const which = after ? "The earlier version of this manifest" : "This manifest";
  warn({ file: file.path, message: `${which} cannot be parsed, so its dependencies were not checked.` });
  return null;
}

export function difference(before: parsers.Dependency[], after: parsers.Dependency[]): Difference {
  const names = (list: parsers.Dependency[]): Set<string> => new Set(list.map(({ name }) => name));
  const [had, has] = [names(before), names(after)];
  const ranges = new Set(before.map(({ name, range }) => `${name} ${range}`));
  return {
    added: after.filter(({ name }) => !had.has(name)),
    removed: before.filter(({ name }) => !has.has(name)),
    reranged: after.filter(
      ({ name, range, local, inherited }) => !local && !inherited && had.has(name) && !ranges.has(`${name} ${range}`),
    ),
  };
}

/** The first added line that names the dependency, else the file. `index` is its place in the list that is shown. */
export function dependencySpot(file: FileChange, name: string, index: number): Spot {
  const wanted = parsers.pythonName(name);
  const lines = (index < MAX_LOCATED ? addedLines(file) : []).filter(({ text }) =>
    parsers.pythonName(text).includes(wanted),
  );
  // `react` is also part of `@types/react` and `react-dom`.
  const wordsIn = (text: string): string[] => parsers.pythonName(text).split(/[^\w@/-]+/);
  const line = lines.find(({ text }) => wordsIn(text).includes(wanted)) ?? lines[0];
  return { path: file.path, line: line?.newLine ?? null };
}

/** The folders above a path, nearest first, each ready to be put before a name: "a/b/", "a/", "". */
export function prefixesOf(path: string): string[] {
  const folders = path.split("/").slice(0, -1);
  return [...folders.map((_, index) => `${folders.slice(0, folders.length - index).join("/")}/`), ""];
}
