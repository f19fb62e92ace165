import { type ReportProblem, reportTo } from "../config/document.ts";
import type { CompanySettings } from "../config/load.ts";
import type { Warning } from "../domain/result.ts";
import type { Rule } from "../domain/rule.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { globUnder } from "../text/glob.ts";
import { idFromText } from "./ids.ts";
import { withImports } from "./imports.ts";
import type { RuleTexts } from "./locations.ts";
import { byPriority } from "./room.ts";

const MAX_ROOT_IMPORTS = 20;
const MAX_FOLDER_IMPORTS = 5;

/** The rules of one repository's rule files. `central` is given for the central repository's. */
export async function projectRules(
  view: CommitView,
  texts: RuleTexts,
  central: CompanySettings | null,
): Promise<{ rules: Rule[]; warnings: Warning[] }> {
  const folders = [...new Set(texts.sources.map(({ folder }) => folder))].sort();
  const loaded = await Promise.all(folders.map((folder) => loadFolder(view, texts, folder, central)));
  return { rules: loaded.flatMap(({ rules }) => rules), warnings: loaded.flatMap(({ warnings }) => warnings) };
}

/** CLAUDE.md is often a copy of AGENTS.md. A copy stays only if it covers other files, or blocks where the first does not. */
export function withoutCopies(rules: Rule[]): Rule[] {
  const seen = new Map<string, boolean>();
  return byPriority(rules).filter(({ id, text, paths, anchored, blocking = false }) => {
    const everywhere = `${/^[A-Z]/.test(id) ? id : ""}\0${text}`;
    const key = paths.length > 0 ? [everywhere, anchored, ...paths].join("\0") : everywhere;
    const isCopy = [everywhere, key].some((one) => seen.has(one) && (seen.get(one) || !blocking));
    if (!isCopy) seen.set(key, blocking);
    return !isCopy;
  });
}

/** Where a rule of the central repository is written. */
export function centralPlace(
  central: CompanySettings,
  path: string,
  line: number | null,
): Pick<Rule, "source" | "url"> {
  const url = central.centralFileUrl?.(path, line);
  return { source: `${central.company.central_repository}:${path}`, ...(url && { url }) };
}

/** A glob of a nested file is read from that file's folder, unless it already starts there. */
export function globFrom(folder: string, glob: string): string {
  return glob.replace(/^!?\/?/, "").startsWith(`${folder}/`) ? glob : globUnder(folder, glob);
}

async function loadFolder(
  view: CommitView,
  { sources, isExcluded }: RuleTexts,
  folder: string,
  central: CompanySettings | null,
): Promise<{ rules: Rule[]; warnings: Warning[] }> {
  const warnings: Warning[] = [];
  const placeOf = (path: string, line: number | null) =>
    central ? centralPlace(central, path, line) : { source: path };
  const reportFor = (path: string): ReportProblem => reportTo(warnings, placeOf(path, null).source);
  const inFolder = sources.filter((source) => source.folder === folder);
  const maxImports = folder ? MAX_FOLDER_IMPORTS : MAX_ROOT_IMPORTS;
  const files = await withImports(view, inFolder, { maxImports, isExcluded, reportFor });
  for (const { path, unused } of files)
    if (unused) warnings.push({ file: placeOf(path, null).source, message: unused });
  const rules = files.flatMap((file) =>
    file.rules.map(({ id, text, words, line, paths, blocking }): Rule => {
      const isForReview = /review[^/]*$/i.test(file.path.replace(/preview/gi, ""));
      const kind = {
        tier: "project",
        origin: central ? "company" : isForReview ? "review" : file.format.origin,
      } as const;
      return {
        id: id ?? idFromText(kind, folder, words),
        ...kind,
        text,
        ...placeOf(file.path, line),
        line,
        inRepository: !central,
        paths: pathsUnder(folder, paths.length > 0 ? paths : file.paths),
        ...(file.anchored && { anchored: true }),
        blocking: blocking ?? file.blocking ?? false,
      };
    }),
  );
  return { rules, warnings };
}

function pathsUnder(folder: string, globs: string[]): string[] {
  const coversFolder = folder && globs.every((glob) => glob.startsWith("!"));
  return [...(coversFolder ? [`${folder}/**`] : []), ...globs.map((glob) => globFrom(folder, glob))];
}
