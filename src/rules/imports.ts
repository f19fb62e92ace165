import type { ReportProblem } from "../config/document.ts";
import { quoted } from "../config/spelling.ts";
import { isSecretFile } from "../domain/paths.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { MAX_RULE_LENGTH, parseRuleFile, type RuleFile } from "./rule-file.ts";

const MAX_IMPORT_DEPTH = 5;
const PROSE_FILE = /(\.(md|mdc|mdx|markdown|txt|rst|adoc)|(^|\/)\.?[^./]+)$/i;
/** A symbolic link reads as its target's name: one path, with no line end. */
const LINK = /^(?=.{1,300}$)[\p{L}\p{N}_./-]*[./][\p{L}\p{N}_.-]*[\p{L}\p{N}]$/u;

export interface SourcedFile extends RuleFile {
  path: string;
}

interface RuleImport {
  from: SourcedFile;
  line: number;
  written: string;
  path: string;
}

/** The given rule files, then what they import or link to, a level at a time so that each level is one request. */
export async function withImports(
  view: CommitView,
  texts: Map<string, string>,
  maxImports: number,
  reportFor: (path: string) => ReportProblem,
): Promise<SourcedFile[]> {
  const seen = new Set([...texts.keys()].map((path) => path.toLowerCase()));
  const files = [...texts].map(([path, text]) => parse(path, text, [], reportFor(path)));
  const listing = await view.list();
  let [level, importsLeft] = [[...files], maxImports];
  for (let depth = 1; level.some((file) => file.imports.length > 0); depth++) {
    const listed = new Set(listing.paths.map((path) => path.toLowerCase()));
    const wanted: RuleImport[] = [];
    for (const one of level.flatMap((file) => resolvedImports(file, reportFor(file.path)))) {
      const name = one.path.toLowerCase();
      if (seen.has(name)) continue;
      seen.add(name);
      if (!listed.has(name) && !(listing.partial && name.includes("."))) reportMissing(one, reportFor);
      else if (depth <= MAX_IMPORT_DEPTH && importsLeft-- > 0) wanted.push(one);
      else refuse(one, `imports stop at ${maxImports} files and ${MAX_IMPORT_DEPTH} levels. Use fewer`, reportFor);
    }
    const found = [...(await view.find(wanted.map(({ path }) => path)))];
    level = wanted.flatMap((one) => {
      const [path, text] = found.find(([real]) => real.toLowerCase() === one.path.toLowerCase()) ?? [];
      if (path === undefined || text === undefined || isSecretFile(path)) return reportMissing(one, reportFor) ?? [];
      return [parse(path, text, one.from.paths, reportFor(path))];
    });
    files.push(...level);
  }
  return files;
}

function parse(path: string, text: string, inheritedPaths: string[], report: ReportProblem): SourcedFile {
  if (LINK.test(text)) return { path, rules: [], paths: inheritedPaths, imports: [{ path: text, line: 1 }] };
  if (!PROSE_FILE.test(path)) {
    const rule = { text: `The project's ${path}:\n${text.slice(0, MAX_RULE_LENGTH)}`, line: 1, folders: [] };
    return { path, rules: [rule], paths: inheritedPaths, imports: [] };
  }
  const file = parseRuleFile(text, report);
  return { ...file, path, paths: file.paths.length > 0 ? file.paths : inheritedPaths };
}

function resolvedImports(from: SourcedFile, report: ReportProblem): RuleImport[] {
  return from.imports.flatMap(({ path: written, line }) => {
    // A file in a developer's home folder is personal, so it is skipped without a warning.
    if (written.startsWith("~")) return [];
    const path = resolve(from.path, written);
    if (path !== null && !isSecretFile(path)) return [{ from, line, written, path }];
    if (path !== null && !/\.\w+$/.test(written)) return [];
    const cause = path === null ? "is outside the repository" : "may hold secrets";
    return report(line, `${quoted(written)} ${cause}, so it is not read. Remove the import.`) ?? [];
  });
}

/** From the importing file's folder, or from the root after a leading slash. Null when it leaves the repository. */
function resolve(from: string, written: string): string | null {
  const names = /^[/\\]/.test(written) ? [] : from.split("/").slice(0, -1);
  for (const name of written.split(/[/\\]/)) {
    if (name === ".." && names.pop() === undefined) return null;
    if (name && name !== "." && name !== "..") names.push(name);
  }
  return names.join("/");
}

/** Warns only of missing Markdown files, because `@alice` and `@types/node` look like imports too. */
function reportMissing(one: RuleImport, reportFor: (path: string) => ReportProblem): undefined {
  if (/\.md$/i.test(one.path)) refuse(one, "there is no such file. Write its path from this file's folder", reportFor);
}

function refuse({ from, line, written }: RuleImport, why: string, reportFor: (path: string) => ReportProblem): void {
  reportFor(from.path)(line, `${quoted(written)} is not read: ${why}.`);
}
