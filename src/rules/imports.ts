import type { ReportProblem } from "../config/document.ts";
import { quoted } from "../config/spelling.ts";
import { isSecretFile } from "../domain/paths.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { PROSE_FILE, type RuleSource } from "./locations.ts";
import { MAX_RULE_LENGTH, parseRuleFile, type RuleFile, withinLength } from "./parse/rule-file.ts";

const MAX_IMPORT_DEPTH = 5;
/** A symbolic link reads as its target's name: one path, with no line end. */
const LINK = /^(?=.{1,300}$)[\p{L}\p{N}_./-]*[./][\p{L}\p{N}_.-]*[\p{L}\p{N}]$/u;

interface SourcedFile extends RuleFile, Pick<RuleSource, "path" | "format"> {
  isLink?: true;
}

interface RuleImport {
  from: SourcedFile;
  line: number;
  written: string;
  path: string;
}

interface ImportOptions {
  maxImports: number;
  isExcluded(path: string): boolean;
  reportFor(path: string): ReportProblem;
}

/** The given rule files, then what they import or link to, a level at a time so that each level is one request. */
export async function withImports(
  view: CommitView,
  sources: RuleSource[],
  options: ImportOptions,
): Promise<SourcedFile[]> {
  const { maxImports, isExcluded, reportFor } = options;
  const files = sources.map(({ path, text, format }) => parse({ path, format }, text, null, reportFor(path)));
  // A file is read again for an importer with another scope, as each importer passes its own on.
  const keyOf = (path: string, from?: SourcedFile): string =>
    [path.toLowerCase(), from?.blocking ?? false, ...(from?.paths ?? [])].join("\0");
  const seen = new Set(sources.map(({ path }) => keyOf(path)));
  const listing = await view.list();
  let [level, importsLeft] = [[...files], maxImports];
  for (let depth = 1; level.some((file) => file.imports.length > 0); depth++) {
    const listed = new Set(listing.paths.map((path) => path.toLowerCase()));
    const wanted: RuleImport[] = [];
    for (const one of level.flatMap((file) => resolvedImports(file, listed, reportFor(file.path)))) {
      const [name, key] = [one.path.toLowerCase(), keyOf(one.path, one.from)];
      if (seen.has(key) || isExcluded(name)) continue;
      seen.add(key);
      if (!listed.has(name) && !(listing.partial && name.includes("."))) reportMissing(one, reportFor);
      // A link stands for a rule file, which is already counted.
      else if (depth <= MAX_IMPORT_DEPTH && (one.from.isLink || importsLeft-- > 0)) wanted.push(one);
      else refuse(one, `imports stop at ${maxImports} files and ${MAX_IMPORT_DEPTH} levels. Use fewer`, reportFor);
    }
    const found = [...(await view.find(wanted.map(({ path }) => path)))];
    level = wanted.flatMap((one) => {
      const [path, text] = found.find(([real]) => real.toLowerCase() === one.path.toLowerCase()) ?? [];
      if (path === undefined || text === undefined || isSecretFile(path)) return reportMissing(one, reportFor) ?? [];
      return [parse({ path, format: one.from.format }, text, one.from, reportFor(path))];
    });
    files.push(...level);
  }
  return files;
}

/** What a link points to is in the link's format. An imported file is plain Markdown, with its importer's scope. */
function parse(
  place: Pick<SourcedFile, "path" | "format">,
  text: string,
  from: SourcedFile | null,
  report: ReportProblem,
): SourcedFile {
  const { path } = place;
  const inherited = { ...place, paths: from?.paths ?? [], blocking: from?.blocking };
  if (LINK.test(text)) return { ...inherited, rules: [], imports: [{ path: text, line: 1 }], isLink: true };
  const isOwnFormat = !from || (from.isLink && (PROSE_FILE.test(path) || !PROSE_FILE.test(from.path)));
  if (!isOwnFormat && !PROSE_FILE.test(path)) {
    const whole = `The project's ${path}:\n${withinLength(text, MAX_RULE_LENGTH, null, asImport(report))}`;
    return { ...inherited, rules: [{ text: whole, words: path, line: 1, paths: [] }], imports: [] };
  }
  const file = isOwnFormat ? place.format.parse(text, report) : parseRuleFile(text, report);
  const paths = file.paths.length > 0 ? file.paths : inherited.paths;
  return { ...file, ...place, paths, blocking: file.blocking ?? inherited.blocking };
}

function asImport(report: ReportProblem): ReportProblem {
  return () => report(null, `A rule file imports it, and only its first ${MAX_RULE_LENGTH} characters are read.`);
}

function resolvedImports(from: SourcedFile, listed: Set<string>, report: ReportProblem): RuleImport[] {
  return from.imports.flatMap(({ path: written, line }) => {
    // A file in a developer's home folder is personal, so it is skipped without a warning.
    if (written.startsWith("~")) return [];
    const [near, fromRoot] = [resolve(from.path, written), resolve("", written)];
    // Cursor's paths start at the root.
    const path =
      !from.isLink && !listed.has(near?.toLowerCase() ?? "") && /\.mdc$/i.test(from.path) ? (fromRoot ?? near) : near;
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
  const isSentence = one.written.includes(" ") && !/^\S*\//.test(one.written) && one.written.split(" ").length > 2;
  if ((/\.md$/i.test(one.path) && !isSentence) || one.from.isLink)
    refuse(one, "there is no such file. Write its path from this file's folder", reportFor);
}

function refuse({ from, line, written }: RuleImport, why: string, reportFor: (path: string) => ReportProblem): void {
  reportFor(from.path)(line, `${quoted(written)} is not read: ${why}.`);
}
