import type { Layer } from "../config/layer.ts";
import type { LoadedSettings } from "../config/load.ts";
import type { FileChange } from "../domain/change.ts";
import type { Warning } from "../domain/result.ts";
import { type Checklist, readChecklistFile } from "./checklists.ts";
import { CHECKLIST_FILE, foldersAbove, folderTag, type RuleTexts } from "./locations.ts";

interface NamedText {
  name: string;
  text: string;
}

export interface ChecklistSources {
  loaded: LoadedSettings;
  files: FileChange[];
  /** The checklist file named by `--rule`. */
  ruleFile?: NamedText;
  /** The user's own checklist file. */
  userRuleFile?: NamedText;
}

/** Strongest first. */
export function checklistLevels(
  input: ChecklistSources,
  own: RuleTexts,
  central: RuleTexts | null,
  warnings: Warning[],
): Checklist[][] {
  const { loaded, files, ruleFile, userRuleFile } = input;
  const outside = (prefix: string, file: NamedText | undefined): Checklist[] =>
    file
      ? [
          {
            prefix,
            source: file.name,
            inRepository: false,
            entries: readChecklistFile(file.name, file.text, "", warnings),
          },
        ]
      : [];
  const inFolder = (folder: string): Checklist[] =>
    [...own.named([folder ? `${folder}/${CHECKLIST_FILE}` : CHECKLIST_FILE])].map(([source, text]) => ({
      prefix: `checklist-${folderTag(folder)}`,
      source,
      inRepository: true,
      entries: readChecklistFile(source, text, folder, warnings),
    }));
  const inLayer = (origin: Layer["origin"], prefix: string): Checklist[] =>
    loaded.layers
      .filter((layer) => layer.origin === origin)
      .map(({ source, checklist }) => ({ prefix, source, inRepository: origin === "repository", entries: checklist }));
  const [centralFile] = [...(central?.named([CHECKLIST_FILE]) ?? [])].map(([path, text]) => ({
    name: `${loaded.settings.central_repository}:${path}`,
    text,
  }));
  return [
    outside("given-", ruleFile),
    ...foldersAbove(files).reverse().map(inFolder),
    [...inFolder(""), ...inLayer("repository", "rules-")],
    [...outside("central-checklist-", centralFile), ...inLayer("central", "central-rules-")],
    [...inLayer("deployment", "deployment-"), ...outside("user-", userRuleFile)],
  ].filter((level) => level.length > 0);
}
