import type { ReportProblem, Value } from "../../config/document.ts";
import { quoted } from "../../config/spelling.ts";
import { field } from "../../config/values.ts";
import { truncate } from "../../text/strings.ts";
import { SCOPE_KEYS } from "../parse/front-matter.ts";
import { isAlwaysApplied, type RuleFile } from "../parse/rule-file.ts";

const MAX_CONDITION_LENGTH = 160;

/** A kind of rule file. A name is a path, or `FOLDER/*.EXT` for such files at any depth in that folder. */
export interface RuleFormat {
  origin: "review" | "agent";
  /** Read at the root. */
  names: string[];
  /** Read at the root and in each folder, where they cover that folder. */
  nestedNames?: string[];
  parse(text: string, report: ReportProblem): RuleFile;
}

/** For a format whose `*.py` means the top folder only. The slash says so to a reviewer too. */
export function fromRoot(glob: string): string {
  return glob.replace(/^(!?)(?:\.?\/)?/, "$1/").replace(/^(!?)\/(?=\*\*)/, "$1");
}

export function withoutImports(file: RuleFile, report: ReportProblem): RuleFile {
  for (const { path, line } of file.imports.filter((one) => /\.md$/i.test(one.path))) {
    report(line, `${quoted(path)} is not read, as this kind of file has no imports. Add it to \`rule_files\`.`);
  }
  return { ...file, imports: [] };
}

/**
 * An editor's file without a scope is applied when its description fits the task, so the description goes before each
 * rule. With no description either, it is applied only when someone asks for it.
 */
export function scopedByDescription(file: RuleFile & { frontMatter: Value }, scopeKey: string): RuleFile {
  const { frontMatter } = file;
  const scope = field(frontMatter, ...SCOPE_KEYS);
  const hasScope = scope && scope.kind !== "empty" && !(scope.kind === "list" && scope.items.length === 0);
  const hasKeys = frontMatter.kind === "map" && frontMatter.entries.length > 0;
  if (hasScope || !hasKeys || file.blocking || isAlwaysApplied(frontMatter)) return file;
  const description = field(frontMatter, "description");
  if (description?.kind !== "text" || !description.text) {
    const unused = `It has no \`${scopeKey}\` and no \`description\`, so it is not applied. Add one of them.`;
    return { rules: [], paths: [], imports: [], unused };
  }
  const condition = `(${truncate(description.text, MAX_CONDITION_LENGTH)})`;
  return { ...file, rules: file.rules.map((rule) => ({ ...rule, text: `${condition} ${rule.text}` })) };
}
