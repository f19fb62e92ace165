import { NOT_TEXT, readDocument, reportTo } from "../config/document.ts";
import type { CompanySettings, LoadedSettings } from "../config/load.ts";
import { settingsSchema } from "../config/settings.ts";
import { quoted } from "../config/spelling.ts";
import { field, readValue } from "../config/values.ts";
import type { Warning } from "../domain/result.ts";
import { type Rule, ruleMatcher } from "../domain/rule.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { count } from "../text/strings.ts";
import { builtInChecklists, globalRules, stackRules } from "./built-in.ts";
import { type ChecklistSources, checklistLevels } from "./checklist-levels.ts";
import { checklistRules } from "./checklists.ts";
import { besideWritten, makeIdsUnique } from "./ids.ts";
import { languageSampleOf } from "./language-sample.ts";
import { CONTRIBUTING_FILE, OCR_SETTINGS_FILE, README_FILES, type RuleTexts, readRuleTexts } from "./locations.ts";
import { projectRules, withoutCopies } from "./project.ts";
import { withinRoom } from "./room.ts";
import { stacksOf } from "./stacks.ts";

export { readRuleTexts as prefetchRules } from "./locations.ts";

const MAX_UNREAD_NAMED = 10;
const COMMIT_FORMAT_TOOL =
  /^(\.commitlintrc[^/]*|commitlint\.config\.\w+|\.czrc|\.?cz\.(toml|json|yaml)|cog\.toml|\.versionrc[^/]*|release-please-config\.json)$/;

export interface RulesInput extends ChecklistSources {
  target: CommitView;
  loaded: LoadedSettings;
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
    readRepository(target, files, loaded.settings.rule_files, null),
    readCentral(loaded),
    target.list(),
  ]);
  const paths = files.map(({ path }) => path);
  const warnings = [...(central?.warnings ?? []), ...own.warnings];
  warnOfUnmatched(loaded, own.texts, central?.texts, warnings);
  const project = withoutCopies([...(central?.rules ?? []), ...own.rules]);
  const levels = checklistLevels(input, loaded, own.texts, central?.texts ?? null, warnings);
  // Ids are settled among all written rules, so that none depends on which of them cover this change.
  const written = [...project, ...levels.flat().map(({ rule }) => rule)];
  makeIdsUnique(written, warnings);
  const global = globalRules({
    modelWritten: isModelWritten(loaded, own.texts, warnings),
    hasCommits: input.commitMessages.length > 0,
    conventionalCommits: usesConventionalCommits(listing.paths, own.texts),
  });
  const checklists = checklistRules(levels, builtInChecklists(paths), paths, loaded.enforced);
  const { kept, leftOut } = withinRoom(
    [...checklists.filter(({ origin }) => origin), ...covering(project, paths)],
    warnings,
  );
  const builtIn = [
    ...covering([...global, ...stackRules(stacksOf(files, listing.paths))], paths),
    ...checklists.filter(({ origin }) => !origin),
  ];
  const rules = [...kept, ...besideWritten(builtIn, written)];
  const prose = own.texts.sources.filter(({ folder, path }) => !folder && /\.md$/i.test(path)).map(({ text }) => text);
  const languageSample = languageSampleOf([...own.texts.named(README_FILES).values(), ...prose]);
  return { rules, leftOut, sources: [...new Set(rules.map(sourceName))], warnings, languageSample };
}

/** How a report names the rule's file. */
export function sourceName({ source, origin }: Rule): string {
  return origin ? source : source.replace(/^prompts\/\w+\/([\w-]+)\.md$/, "built-in $1");
}

/** Whether the company has one, whichever files it covers. */
export async function hasBlockingRule(company: CompanySettings): Promise<boolean> {
  const central = await readCentral(company);
  const checklists = checklistLevels({ files: [] }, company, null, central?.texts ?? null, []).flat();
  return [...(central?.rules ?? []), ...checklists.map(({ rule }) => rule)].some(({ blocking }) => blocking);
}

interface RepositoryRules {
  texts: RuleTexts;
  rules: Rule[];
  warnings: Warning[];
}

/** Only the company's `rule_files` counts here, so a repository cannot leave out a company rule. */
async function readCentral(loaded: CompanySettings): Promise<RepositoryRules | null> {
  return loaded.central && readRepository(loaded.central, [], loaded.company.rule_files, loaded);
}

async function readRepository(
  view: CommitView,
  files: RulesInput["files"],
  ruleFiles: string[] | undefined,
  central: CompanySettings | null,
): Promise<RepositoryRules> {
  const texts = await readRuleTexts(view, files, ruleFiles);
  const { rules, warnings } = await projectRules(view, texts, central);
  const prefix = central ? `${central.company.central_repository}:` : "";
  for (const [path, why] of texts.unread.slice(0, MAX_UNREAD_NAMED)) {
    reportTo(warnings, prefix + path)(null, why, why === NOT_TEXT ? "unread" : undefined);
  }
  const more = texts.unread.length - MAX_UNREAD_NAMED;
  if (more > 0) {
    const message = `${count(more, "more rule file")} could not be read either.`;
    warnings.push({ file: null, message, configuration: true });
  }
  if (texts.unsearched > 0) {
    const where = `the ${count(texts.unsearched, "deepest folder")} of this change`;
    warnings.push({
      file: null,
      message: `The repository is too large to list, so a rule file in ${where} may be missed.`,
    });
  }
  return { texts, rules, warnings };
}

/** The company's globs need not match in every repository, so they are named only if the central one has no match either. */
function warnOfUnmatched(
  { layers }: LoadedSettings,
  own: RuleTexts,
  central: RuleTexts | undefined,
  warnings: Warning[],
): void {
  const layer = layers.findLast(({ values }) => "rule_files" in values);
  const isOwn = layer?.origin === "repository";
  for (const glob of own.unmatched.filter((one) => isOwn || central?.unmatched.includes(one))) {
    const message = `${quoted(glob)} in \`rule_files\` matches no Markdown or text file. Write its path from the root.`;
    warnings.push({ file: layer?.source ?? null, message, ...(isOwn && { configuration: true }) });
  }
}

/**
 * The repository's settings file takes precedence, then its .ocr/config.json, then the central and deployment
 * settings.
 */
function isModelWritten({ settings, layers, locked }: LoadedSettings, own: RuleTexts, warnings: Warning[]): boolean {
  const [file] = own.named([OCR_SETTINGS_FILE]);
  const isSet = layers.some(({ origin, values }) => origin === "repository" && "llm_authored" in values);
  const isLocked = locked.includes("llm_authored") || locked.includes("reviewers.global-compliance");
  if (!file || isSet || isLocked) return settings.llm_authored;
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
    const key = [rule.anchored, ...rule.paths].join("\0");
    if (!known.has(key)) known.set(key, changedPaths.some(ruleMatcher(rule)));
    return known.get(key);
  });
}
