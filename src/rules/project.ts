import { reportTo } from "../config/document.ts";
import type { Warning } from "../domain/result.ts";
import type { Rule } from "../domain/rule.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { globUnder } from "../text/glob.ts";
import { withImports } from "./imports.ts";
import { folderTag } from "./locations.ts";

const MAX_ROOT_IMPORTS = 20;
const MAX_FOLDER_IMPORTS = 5;

/** The rule files of one folder, which are numbered together. */
export interface RuleSet {
  view: CommitView;
  /** Empty for the root. */
  folder: string;
  texts: Map<string, string>;
  /** The central repository's name, when that is where they are. */
  central: string | null;
}

/** Each set is numbered alone and whole, so that an id does not depend on which files changed. */
export async function projectRules(sets: RuleSet[]): Promise<{ rules: Rule[]; warnings: Warning[] }> {
  const loaded = await Promise.all(sets.filter(({ texts }) => texts.size > 0).map(loadSet));
  const seen = new Set<string>();
  // CLAUDE.md is often a copy of AGENTS.md, and a folder's file may import what the root's has.
  const rules = loaded
    .flatMap((set) => set.rules)
    .filter(({ text, paths }) => {
      const key = [text, ...paths].join("\0");
      return !seen.has(text) && !seen.has(key) && seen.add(key);
    });
  return { rules, warnings: loaded.flatMap((set) => set.warnings) };
}

/** A glob of a nested file is read from that file's folder, unless it already starts there. */
export function globFrom(folder: string, glob: string): string {
  return glob.replace(/^!?\/?/, "").startsWith(`${folder}/`) ? glob : globUnder(folder, glob);
}

async function loadSet({ view, folder, texts, central }: RuleSet): Promise<{ rules: Rule[]; warnings: Warning[] }> {
  const warnings: Warning[] = [];
  const sourceOf = (path: string): string => (central ? `${central}:${path}` : path);
  const maxImports = folder ? MAX_FOLDER_IMPORTS : MAX_ROOT_IMPORTS;
  const files = await withImports(view, texts, maxImports, (path) => reportTo(warnings, sourceOf(path)));
  const prefix = central ? "central-" : `project-${folderTag(folder)}`;
  const rules = files
    .flatMap((file) => file.rules.map((rule) => ({ file, ...rule })))
    .map(
      ({ file, text, line, folders }, index): Rule => ({
        id: `${prefix}${index + 1}`,
        tier: "project",
        text,
        source: sourceOf(file.path),
        line,
        inRepository: !central,
        origin: central ? "company" : /(CLAUDE|AGENTS)\.md$/i.test(file.path) ? "agent" : "review",
        blocking: file.blocking ?? false,
        paths: pathsUnder(folder, folders.length > 0 ? folders : file.paths),
      }),
    );
  return { rules, warnings };
}

function pathsUnder(folder: string, globs: string[]): string[] {
  const coversFolder = folder && globs.every((glob) => glob.startsWith("!"));
  return [...(coversFolder ? [`${folder}/**`] : []), ...globs.map((glob) => globFrom(folder, glob))];
}
