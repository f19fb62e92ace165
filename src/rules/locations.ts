import type { FileChange } from "../domain/change.ts";
import type { CommitView } from "../ports/commit-view.ts";

const ROOT_RULE_FILES = ["REVIEW.md", "CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "context/conventions.md"];
export const NESTED_RULE_FILES = ["CLAUDE.md", "AGENTS.md"];
export const CHECKLIST_FILE = ".ocr/rule.json";
export const OCR_SETTINGS_FILE = ".ocr/config.json";
export const README_FILES = ["README.md", "README.rst", "README.txt", "README"];
export const CONTRIBUTING_FILE = "CONTRIBUTING.md";
/** Read for the project's language and commit format, and not as rules. */
const DESCRIPTIONS = [CONTRIBUTING_FILE, ...README_FILES];
const RULES_FOLDER = ".mergejury/rules";
/** In a repository too large to list, each name must be asked for, so only the shallowest folders are. */
const MAX_PROBED_FOLDERS = 30;
export const MAX_RULE_FILES = 60;

export interface RuleTexts {
  /** The real path and the text of each of these names that exists, in their order. */
  named(names: readonly string[]): Map<string, string>;
  /** The root's rule files. */
  root: Map<string, string>;
  /** How many files were left unread, past `MAX_RULE_FILES`. */
  unread: number;
  /** Rule files that exist but are binary, in LFS or over 1 MB. */
  notText: string[];
}

/** The names under which rules for these changes may be kept, for `CommitView.find`. */
export function ruleFileCandidates(files: readonly FileChange[]): string[] {
  const nested = foldersAbove(files).slice(0, MAX_PROBED_FOLDERS).flatMap(candidatesIn);
  return [...ROOT_RULE_FILES, CHECKLIST_FILE, OCR_SETTINGS_FILE, ...DESCRIPTIONS, ...nested];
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
export async function readRuleTexts(view: CommitView, files: readonly FileChange[]): Promise<RuleTexts> {
  const listing = await view.list();
  const certain = ruleFileCandidates(listing.partial ? files : []);
  // A repository too large to list is asked for the usual names while its rules folder is being listed.
  const [{ paths: beneath }] = listing.partial
    ? await Promise.all([view.list(RULES_FOLDER), view.find(certain)])
    : [listing];
  const inFolder = beneath.filter((path) => /^\.mergejury\/rules\/.+\.md$/i.test(path)).sort();
  const listed = new Set(listing.paths.map((path) => path.toLowerCase()));
  const nested = foldersAbove(files).flatMap(candidatesIn);
  const optional = [...inFolder, ...nested.filter((path) => listed.has(path.toLowerCase()))];
  const wanted = [...certain, ...optional.slice(0, MAX_RULE_FILES)];
  const found = await view.find(wanted);
  const ruleNames = new Set(wanted.filter((name) => !DESCRIPTIONS.includes(name)).map((name) => name.toLowerCase()));
  const byName = new Map([...found].map((entry) => [entry[0].toLowerCase(), entry]));
  const named = (names: readonly string[]): Map<string, string> =>
    new Map(names.map((name) => byName.get(name.toLowerCase())).filter((entry) => entry !== undefined));
  return {
    named,
    root: named([...ROOT_RULE_FILES, ...inFolder]),
    unread: Math.max(0, optional.length - MAX_RULE_FILES),
    notText: listing.paths.filter((path) => ruleNames.has(path.toLowerCase()) && !found.has(path)),
  };
}

/** The part of a rule id that identifies its folder. It depends only on the path, and is empty for the root. */
export function folderTag(folder: string): string {
  if (!folder) return "";
  if (/^[a-z][a-z0-9]{0,19}$/.test(folder)) return `${folder}-`;
  let hash = 0;
  for (const character of folder) hash = (Math.imul(hash, 31) + (character.codePointAt(0) ?? 0)) >>> 0;
  const name = (folder.split("/").at(-1) ?? "").toLowerCase().replace(/[^a-z0-9]/g, "");
  return `${name.slice(0, 12) || "folder"}-${hash.toString(36).slice(-5)}-`;
}

function candidatesIn(folder: string): string[] {
  return [...NESTED_RULE_FILES, CHECKLIST_FILE].map((name) => `${folder}/${name}`);
}
