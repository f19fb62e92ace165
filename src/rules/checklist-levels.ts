import type { ChecklistEntry } from "../config/checklist.ts";
import type { Layer } from "../config/layer.ts";
import type { CompanySettings } from "../config/load.ts";
import type { FileChange } from "../domain/change.ts";
import type { Warning } from "../domain/result.ts";
import type { Rule } from "../domain/rule.ts";
import { type ChecklistRule, readChecklistFile } from "./checklists.ts";
import { idFromText } from "./ids.ts";
import { CHECKLIST_FILE, foldersAbove, type RuleTexts } from "./locations.ts";
import { splitId } from "./parse/team-id.ts";
import { centralPlace } from "./project.ts";

interface NamedText {
  name: string;
  text: string;
}

export interface ChecklistSources {
  files: FileChange[];
  /** The checklist file named by `--rule`. */
  ruleFile?: NamedText;
  /** The user's own checklist file. */
  userRuleFile?: NamedText;
}

type Place = Pick<Rule, "source" | "inRepository" | "origin" | "url">;

/** Strongest first. */
export function checklistLevels(
  { files, ruleFile, userRuleFile }: ChecklistSources,
  loaded: CompanySettings,
  own: RuleTexts | null,
  central: RuleTexts | null,
  warnings: Warning[],
): ChecklistRule[][] {
  const inCentral = (path: string, entries: ChecklistEntry[]): ChecklistRule[] =>
    entries.flatMap((entry) =>
      rulesOf(entry, { ...centralPlace(loaded, path, entry.line), inRepository: false, origin: "company" }),
    );
  const outside = (file: NamedText | undefined): ChecklistRule[] =>
    (file ? readChecklistFile(file.name, file.text, "", warnings) : []).flatMap((entry) =>
      rulesOf(entry, { source: file?.name ?? "", inRepository: false, origin: "review" }),
    );
  const inFolder = (folder: string): ChecklistRule[] =>
    [...(own?.named([folder ? `${folder}/${CHECKLIST_FILE}` : CHECKLIST_FILE]) ?? [])].flatMap(([source, text]) =>
      readChecklistFile(source, text, folder, warnings).flatMap((entry) =>
        rulesOf(entry, { source, inRepository: true, origin: "review" }),
      ),
    );
  const inLayer = (origin: Layer["origin"]): ChecklistRule[] => {
    const { source = "", checklist = [] } = loaded.layers.find((layer) => layer.origin === origin) ?? {};
    if (origin === "central") return inCentral(source.slice(source.lastIndexOf(":") + 1), checklist);
    const inRepository = origin === "repository";
    return checklist.flatMap((entry) =>
      rulesOf(entry, { source, inRepository, origin: inRepository ? "review" : "company" }),
    );
  };
  const centralFile = [...(central?.named([CHECKLIST_FILE]) ?? [])].flatMap(([path, text]) =>
    inCentral(path, readChecklistFile(centralPlace(loaded, path, null).source, text, "", warnings)),
  );
  return [
    outside(ruleFile),
    ...foldersAbove(files).reverse().map(inFolder),
    [...inFolder(""), ...inLayer("repository")],
    [...centralFile, ...inLayer("central")],
    [...inLayer("deployment"), ...outside(userRuleFile)],
  ].filter((level) => level.length > 0);
}

function rulesOf({ globs, text: written, line, merge, blocking }: ChecklistEntry, place: Place): ChecklistRule[] {
  return splitAtIds(written).map(({ id, text }) => {
    const rule = { tier: "checklist" as const, text, ...place, line, paths: globs, blocking };
    return { rule: { id: id ?? idFromText(rule, ...globs, text), ...rule }, merge };
  });
}

/** In an entry that starts with an id, each line with an id starts a rule. Any other entry is one rule. */
function splitAtIds(written: string): { id?: string; text: string }[] {
  const rules: { id?: string; text: string }[] = [];
  for (const line of written.split("\n")) {
    const [next, last] = [splitId(line.replace(/^[-*] /, "")), rules.at(-1)];
    if (next.id) rules.push(next);
    else if (last) last.text += `\n${line}`;
    else return [splitId(written)];
  }
  return rules;
}
