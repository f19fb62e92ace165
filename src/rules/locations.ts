import { NOT_TEXT } from "../config/document.ts";
import type { FileChange } from "../domain/change.ts";
import { isSecretFile } from "../domain/paths.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { globMatcher } from "../text/glob.ts";
import type { RuleFormat } from "./formats/format.ts";
import { FORMATS } from "./formats/index.ts";
import { mergejury } from "./formats/mergejury.ts";

export const CHECKLIST_FILE = ".ocr/rule.json";
export const OCR_SETTINGS_FILE = ".ocr/config.json";
export const README_FILES = ["README.md", "README.rst", "README.txt", "README"];
export const CONTRIBUTING_FILE = "CONTRIBUTING.md";
export const PROSE_FILE = /(\.(md|mdc|mdx|markdown|txt|rst|adoc)|(^|\/)\.?[^./]+)$/i;
/** Read for the project's language and commit format, and not as rules. */
const DESCRIPTIONS = [CONTRIBUTING_FILE, ...README_FILES];
/** In a repository too large to list, each name must be asked for, so only the shallowest folders are. */
const MAX_PROBED_FOLDERS = 30;
const MAX_LISTED_FOLDERS = 10;
const MAX_RULE_FILES = 100;
const WILDCARD = /[*?[{]/;

/** Each name of each format. `start` is what stands before its `*`, and `end` what follows. */
const LOCATIONS = FORMATS.flatMap((format) =>
  [...format.names, ...(format.nestedNames ?? [])].map((name) => {
    const [start = "", end] = `/${name.toLowerCase()}`.split("*");
    return { format, name, start, end, isNested: !format.names.includes(name) };
  }),
);
const FILE_LOCATIONS = LOCATIONS.filter(({ end }) => end === undefined);
const ROOT_NAMES = [...FILE_LOCATIONS.map(({ name }) => name), CHECKLIST_FILE, OCR_SETTINGS_FILE];
const NESTED_NAMES = [...FILE_LOCATIONS.filter(({ isNested }) => isNested).map(({ name }) => name), CHECKLIST_FILE];
const RULE_FOLDERS = [...new Set(LOCATIONS.flatMap(({ start, end }) => (end ? [start.slice(1, -1)] : [])))];

export interface RuleSource {
  path: string;
  /** The folder that it covers; empty for the root. */
  folder: string;
  format: RuleFormat;
  text: string;
}

export interface RuleTexts {
  /** The real path and the text of each of these names that exists, in their order. */
  named(names: readonly string[]): Map<string, string>;
  /** The rule files of the root and of the folders above the change. */
  sources: RuleSource[];
  /** Whether `rule_files` leaves this file out. */
  isExcluded(path: string): boolean;
  /** The files that were not read, each with the reason and the fix. */
  unread: [path: string, why: string][];
  /** The globs of `rule_files` that matched no rule file. */
  unmatched: string[];
  /** How many folders above the change were not searched, in a repository too large to list. */
  unsearched: number;
}

/** The names under which rules for these changes may be kept, for `CommitView.find`. */
export function ruleFileCandidates(files: readonly FileChange[]): string[] {
  const folders = foldersAbove(files).slice(0, MAX_PROBED_FOLDERS);
  return [
    ...ROOT_NAMES,
    ...DESCRIPTIONS,
    ...folders.flatMap((folder) => NESTED_NAMES.map((name) => `${folder}/${name}`)),
  ];
}

/** Every folder that holds a changed file at any depth, shallowest first, without the root. */
export function foldersAbove(files: readonly FileChange[]): string[] {
  const folders = new Set<string>();
  for (const { path } of files) {
    for (let end = path.indexOf("/"); end > 0; end = path.indexOf("/", end + 1)) folders.add(path.slice(0, end));
  }
  return [...folders].sort().sort((a, b) => a.split("/").length - b.split("/").length);
}

/** Reads the files that `loadRules` needs first, in one request. Call it early to prefetch them. */
export async function readRuleTexts(
  view: CommitView,
  files: readonly FileChange[],
  ruleFiles: readonly string[] = [],
): Promise<RuleTexts> {
  const { added, isExcluded } = splitRuleFiles(ruleFiles);
  const { partial } = await view.list();
  const certain = ruleFileCandidates(partial ? files : []);
  const known = await knownPaths(view, certain, added);
  const above = new Set(["", ...foldersAbove(files).map((folder) => folder.toLowerCase())]);
  const locate = locator(added);
  const rank = (path: string): number => locate(path)?.rank ?? 0;
  const isWanted = (path: string): boolean => {
    const folder = locate(path)?.folder ?? /^(?:(.*)\/)?\.ocr\/rule\.json$/i.exec(path)?.[1];
    return folder !== undefined && above.has(folder.toLowerCase()) && !isExcluded(path);
  };
  const rootNames = new Set(ROOT_NAMES.map((name) => name.toLowerCase()));
  const inOrder = (paths: string[]): string[] =>
    paths
      .filter(isWanted)
      .sort()
      .sort((a, b) => rank(a) - rank(b) || a.split("/").length - b.split("/").length);
  const optional = inOrder(known).filter((path) => !rootNames.has(path.toLowerCase()));
  const found = await view.find([...certain, ...optional.slice(0, MAX_RULE_FILES)]);
  const byName = new Map([...found].map((entry) => [entry[0].toLowerCase(), entry]));
  const reasonUnread = (path: string): string | false => {
    if (RULE_FOLDERS.includes(path.toLowerCase())) {
      return "It is not a folder, and a link to one is not followed. Add the real folder to `rule_files`.";
    }
    if (found.has(path) || !(rootNames.has(path.toLowerCase()) || isWanted(path))) return false;
    return optional.indexOf(path) < MAX_RULE_FILES
      ? NOT_TEXT
      : `It is not read, as there are over ${MAX_RULE_FILES} rule files. Combine some, or leave some out with \`rule_files\`.`;
  };
  const addable = added.length > 0 ? known.filter(locate) : [];
  return {
    named: (names) =>
      new Map(
        names
          .filter((name) => !(name.endsWith(CHECKLIST_FILE) && isExcluded(name)))
          .flatMap((name) => [byName.get(name.toLowerCase())].filter((entry) => entry !== undefined)),
      ),
    sources: inOrder([...found.keys()]).flatMap((path) => {
      const place = locate(path);
      return place ? [{ path, folder: place.folder, format: place.format, text: found.get(path) ?? "" }] : [];
    }),
    isExcluded,
    unread: known.flatMap((path) => {
      const why = reasonUnread(path);
      return why && !isExcluded(path) ? [[path, why]] : [];
    }),
    unmatched: added.filter((glob) => !addable.some(globMatcher([glob], { nocase: true }))),
    unsearched: partial ? Math.max(0, above.size - 1 - MAX_PROBED_FOLDERS) : 0,
  };
}

/** Matches the rule files of every format, as `rule_files` adds to them and leaves some out. */
export function ruleFileMatcher(ruleFiles: readonly string[] = []): (path: string) => boolean {
  const { added, isExcluded } = splitRuleFiles(ruleFiles);
  const locate = locator(added);
  return (path) => locate(path) !== undefined && !isExcluded(path);
}

function splitRuleFiles(globs: readonly string[]): { added: string[]; isExcluded(path: string): boolean } {
  const excluded = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  return { added: globs.filter((glob) => !glob.startsWith("!")), isExcluded: globMatcher(excluded, { nocase: true }) };
}

/** A repository too large to list is asked for the usual names, while the folders that may hold rules are listed. */
async function knownPaths(view: CommitView, certain: string[], added: string[]): Promise<string[]> {
  const listing = await view.list();
  if (!listing.partial) return listing.paths;
  const fixed = added.map((glob) => glob.replaceAll("\\", "/").replace(/^\.?\//, ""));
  const isFile = (glob: string): boolean => !WILDCARD.test(glob) && /\.\w+$/.test(glob) && !isSecretFile(glob);
  const starts = fixed.filter((glob) => !isFile(glob)).map((glob) => glob.replace(/(^|\/)[^/]*[*?[{].*|\/$/, ""));
  const folders = [...RULE_FOLDERS, ...[...new Set(starts)].filter(Boolean).slice(0, MAX_LISTED_FOLDERS)];
  const [found, ...beneath] = await Promise.all([
    view.find([...certain, ...fixed.filter(isFile)]),
    ...folders.map((folder) => view.list(folder)),
  ]);
  return [...new Set([...listing.paths, ...found.keys(), ...beneath.flatMap(({ paths }) => paths)])];
}

type Place = Pick<RuleSource, "folder" | "format"> & { rank: number };

/** Says of a path whether it is a rule file, by its name or by the globs that `rule_files` adds. */
function locator(added: string[]): (path: string) => Place | undefined {
  const isAdded = globMatcher(added, { nocase: true });
  const isNamed = globMatcher(
    added.filter((glob) => !WILDCARD.test(glob) && glob.includes("/")),
    { nocase: true, anchored: true },
  );
  return (path) => {
    const name = `/${path.toLowerCase()}`;
    const matches = LOCATIONS.flatMap(({ format, start, end, isNested }, rank) => {
      const at = !name.endsWith(end ?? start) ? -1 : end ? name.indexOf(start) : name.length - start.length;
      return at < 0 ? [] : [{ format, folder: path.slice(0, Math.max(0, at - 1)), rank, isNested }];
    });
    const usual = matches.find(({ folder }) => !folder) ?? matches.find(({ isNested }) => isNested);
    if (added.length === 0 || (usual && !(usual.folder && isNamed(path)))) return usual;
    const format = matches[0]?.format ?? (PROSE_FILE.test(path) ? mergejury : undefined);
    if (!format || !isAdded(path) || isSecretFile(path)) return undefined;
    return { format, folder: "", rank: mergejury.names.length - 1 };
  };
}
