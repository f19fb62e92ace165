import { type ChecklistEntry, readChecklist, switchesOf } from "../config/checklist.ts";
import { readDocument, reportTo } from "../config/document.ts";
import { field } from "../config/values.ts";
import type { Warning } from "../domain/result.ts";
import { type Rule, ruleMatcher } from "../domain/rule.ts";
import { globFrom } from "./project.ts";

export interface ChecklistRule {
  rule: Rule;
  merge: boolean;
}

/** Reads a rule.json, whose globs start at `folder`. */
export function readChecklistFile(source: string, text: string, folder: string, warnings: Warning[]): ChecklistEntry[] {
  const report = reportTo(warnings, source);
  const document = readDocument(text, report);
  const [rules, off] = [field(document, "rules"), { merge: false, blocking: false }];
  const entries = readChecklist(rules ?? document, rules ? switchesOf(document, off, report) : off, report);
  return entries.map((entry) => ({ ...entry, globs: entry.globs.map((glob) => globFrom(folder, glob)) }));
}

/**
 * Gives each changed file the entries of the first level that matches it, and the built-in rules if no level does
 * or a matching entry merges. A rule that lost some of its files has exclusions for them in its `paths`.
 * A blocking entry loses none, and nor does the company's once the company enforces anything.
 */
export function checklistRules(
  levels: ChecklistRule[][],
  builtIn: Rule[],
  changedPaths: string[],
  enforced: boolean,
): Rule[] {
  const taken = new Map<string, { exclusion: string; merge: boolean }>();
  const rules: Rule[] = [];
  for (const level of levels) {
    const matches = level.map((one) => ({ ...one, paths: changedPaths.filter(ruleMatcher(one.rule)) }));
    for (const { rule, paths } of matches) {
      const stays = rule.blocking || (enforced && rule.origin === "company");
      rules.push(...without(rule, paths, (path) => (stays ? undefined : taken.get(path)?.exclusion)));
    }
    const above = new Set(taken.keys());
    for (const { rule, paths, merge } of matches) {
      for (const path of paths.filter((one) => !above.has(one))) {
        taken.set(path, { exclusion: exclusionOf(rule, path), merge: merge || (taken.get(path)?.merge ?? false) });
      }
    }
  }
  const replaced = (path: string): string | undefined =>
    taken.get(path)?.merge ? undefined : taken.get(path)?.exclusion;
  return [...rules, ...builtIn.flatMap((rule) => without(rule, changedPaths.filter(ruleMatcher(rule)), replaced))];
}

/** Excludes by the stronger rule's glob if it has only one, which is shorter than excluding each file. */
function exclusionOf({ paths: [glob, ...more] }: Rule, path: string): string {
  return glob && more.length === 0 && !glob.startsWith("!") ? `!${glob}` : `!/${path}`;
}

function without(rule: Rule, matched: string[], exclusionFor: (path: string) => string | undefined): Rule[] {
  const kept = matched.filter((path) => !exclusionFor(path));
  if (kept.length === 0) return [];
  const lost = matched.filter((path) => exclusionFor(path));
  const byGlob = { ...rule, paths: [...rule.paths, ...new Set(lost.flatMap((path) => exclusionFor(path) ?? []))] };
  if (lost.length === 0 || kept.every(ruleMatcher(byGlob))) return [byGlob];
  return [{ ...rule, paths: [...rule.paths, ...lost.map((path) => `!/${path}`)] }];
}
