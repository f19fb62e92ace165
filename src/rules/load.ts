import { readDocument, reportTo } from "../config/document.ts";
import type { CompanySettings, LoadedSettings } from "../config/load.ts";
import { settingsSchema } from "../config/settings.ts";
import { field, readValue } from "../config/values.ts";
import type { Warning } from "../domain/result.ts";
import { type Rule, ruleMatcher } from "../domain/rule.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { builtInChecklists, globalRules, stackRules } from "./built-in.ts";
import { type ChecklistSources, checklistLevels } from "./checklist-levels.ts";
import { checklistRules } from "./checklists.ts";
import { languageSampleOf } from "./language-sample.ts";
import {
  CONTRIBUTING_FILE,
  foldersAbove,
  MAX_RULE_FILES,
  NESTED_RULE_FILES,
  OCR_SETTINGS_FILE,
  README_FILES,
  type RuleTexts,
  readRuleTexts,
} from "./locations.ts";
import { projectRules, type RuleSet } from "./project.ts";
import { withinRoom } from "./room.ts";
import { stacksOf } from "./stacks.ts";

export { readRuleTexts as prefetchRules, ruleFileCandidates } from "./locations.ts";

export { RULE_SHARE_LENGTH, ruleLength } from "./room.ts";

const COMMIT_FORMAT_TOOL =
  /^(\.commitlintrc[^/]*|commitlint\.config\.\w+|\.czrc|\.?cz\.(toml|json|yaml)|cog\.toml|\.versionrc[^/]*|release-please-config\.json)$/;

export interface RulesInput extends ChecklistSources {
  target: CommitView;
  commitMessages: string[];
}

export interface LoadedRules {
  /** Those that cover some changed file: the written ones in order of priority, then the built-in ones. */
  rules: Rule[];
  /** Written rules that cover the change and did not fit. */
  leftOut: Rule[];
  sources: string[];
  warnings: Warning[];
  /** About 400 characters of the project's own prose; empty if it has none. */
  languageSample: string;
}

export async function loadRules(input: RulesInput): Promise<LoadedRules> {
  const { target, loaded, files } = input;
  const [own, central, listing] = await Promise.all([
    readRuleTexts(target, files),
    loaded.central && readRuleTexts(loaded.central, []),
    target.list(),
  ]);
  const paths = files.map(({ path }) => path);
  const { rules: written, warnings } = await projectRules(ruleSets(input, own, central));
  warnOfUnread(own, "", warnings);
  if (central) warnOfUnread(central, `${loaded.settings.central_repository}:`, warnings);
  const global = globalRules({
    modelWritten: isModelWritten(loaded, own, warnings),
    hasCommits: input.commitMessages.length > 0,
    conventionalCommits: usesConventionalCommits(listing.paths, own),
  });
  const checklists = checklistRules(checklistLevels(input, own, central, warnings), builtInChecklists(paths), paths);
  const { kept, leftOut } = withinRoom(
    [...covering(written, paths), ...checklists.filter(({ origin }) => origin)],
    warnings,
  );
  const rules = [
    ...kept,
    ...covering([...global, ...stackRules(stacksOf(files, listing.paths))], paths),
    ...checklists.filter(({ origin }) => !origin),
  ];
  const sources = rules.map(({ source, inRepository }) =>
    inRepository ? source : source.replace(/^prompts\/\w+\/([\w-]+)\.md$/, "built-in $1"),
  );
  const languageSample = languageSampleOf([...own.named(README_FILES).values(), ...own.root.values()]);
  return { rules, leftOut, sources: [...new Set(sources)], warnings, languageSample };
}

export async function hasBlockingRule({ layers, central }: CompanySettings): Promise<boolean> {
  if (layers.some(({ checklist }) => checklist.some(({ blocking }) => blocking))) return true;
  if (!central) return false;
  const { root } = await readRuleTexts(central, []);
  const { rules } = await projectRules([{ view: central, folder: "", texts: root, central: "central" }]);
  return rules.some(({ blocking }) => blocking);
}

function warnOfUnread({ unread, notText }: RuleTexts, prefix: string, warnings: Warning[]): void {
  if (unread > 0) {
    warn(warnings, null, `${unread} rule files past the first ${MAX_RULE_FILES} are not read. Combine some.`);
  }
  for (const path of notText) {
    warn(warnings, prefix + path, "It is not a text file, or is far too large. Save it as UTF-8, under 64 KB.");
  }
}

function ruleSets({ target, loaded, files }: RulesInput, own: RuleTexts, central: RuleTexts | null): RuleSet[] {
  const sets: RuleSet[] = [{ view: target, folder: "", texts: own.root, central: null }];
  for (const folder of foldersAbove(files)) {
    // `.claude/CLAUDE.md` is a root rule file, so it is already in the first set.
    if (folder.toLowerCase() === ".claude") continue;
    const texts = own.named(NESTED_RULE_FILES.map((name) => `${folder}/${name}`));
    sets.push({ view: target, folder, texts, central: null });
  }
  if (!loaded.central || !central) return sets;
  const name = loaded.settings.central_repository ?? "central";
  return [...sets, { view: loaded.central, folder: "", texts: central.root, central: name }];
}

/**
 * The repository's settings file takes precedence, then its .ocr/config.json, then the central and deployment
 * settings.
 */
function isModelWritten({ settings, layers }: LoadedSettings, own: RuleTexts, warnings: Warning[]): boolean {
  const [file] = own.named([OCR_SETTINGS_FILE]);
  const isSet = layers.some(({ origin, values }) => origin === "repository" && "llm_authored" in values);
  if (!file || isSet) return settings.llm_authored;
  const report = reportTo(warnings, file[0]);
  const value = field(readDocument(file[1], report), "llm_authored");
  const read = value && readValue(settingsSchema.shape.llm_authored, value, "llm_authored", report);
  return typeof read === "boolean" ? read : settings.llm_authored;
}

function usesConventionalCommits(repositoryPaths: string[], own: RuleTexts): boolean {
  const [guide = ""] = own.named([CONTRIBUTING_FILE]).values();
  return /conventional[ -]?commits/i.test(guide) || repositoryPaths.some((path) => COMMIT_FORMAT_TOOL.test(path));
}

function covering(rules: Rule[], changedPaths: string[]): Rule[] {
  const known = new Map<string, boolean>();
  return rules.filter((rule) => {
    const key = rule.paths.join("\0");
    if (!known.has(key)) known.set(key, changedPaths.some(ruleMatcher(rule)));
    return known.get(key);
  });
}

function warn(warnings: Warning[], file: string | null, message: string): void {
  warnings.push({ file, message, configuration: true });
}
