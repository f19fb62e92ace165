import type { DiffLine, FileChange, Hunk } from "../../domain/change.ts";
import { isConfiguration, isExample, isMigration, isSource } from "../../domain/paths.ts";
import { addedCode } from "./code-lines.ts";

const SUPPORTING_FOLDER =
  /(^|\/)(docs?|documentation|bench(es|marks?|marking)?|[^/]*\.benchmarks?|fuzz|scripts?)\/|^(\.[^/]+|bin|tools|hack|ci|configs?)\//i;
const SCRIPT_OR_DECLARATION =
  /\.(sh|bash|zsh|fish|ps1|psm1|bat|cmd|sql|proto|graphql|gql|pyi|d\.[cm]?ts)$|[._](bench|stories)\.\w+$|(^|\/)(build\.rs|noxfile\.py|gulpfile\.\w+)$/i;
const IMPORT = /^(import\s|from \S+ import\s|(pub )?use \S|using [\w.]+;|package \S|namespace \S|#include\s|<\?php$)/;
/** Brackets alone, or one name or string of a list that a formatter spread over lines. */
const FRAGMENT = /^([\s()[\]{};,]+|end|[\w.]+,|"[^"]*",?|'[^']*',?)$/;
/** One property with a literal value, as in a style or a table of data. */
const DATUM = /^["']?[\w-]+["']?: ?("[^"]*"|'[^']*'|-?[\d.]+|true|false)( as const)?,?$/;
/** A tag or one attribute, with no call, condition or handler in it. */
const MARKUP = /^(?!.*(?:[(?]|&&|\|\||=>))(<[A-Za-z/>].*|\/?>|[\w:-]+=("[^"]*"|\{[\w.]*\}))$/;
const MARKUP_FILE = /\.([jt]sx|vue|svelte|astro)$/i;
/** How many removed lines an added one is compared with, which keeps the work linear. */
const MAX_COMPARED = 40;

export interface Logic {
  file: FileChange;
  lines: DiffLine[];
}

/** The lines of logic that a change adds. One that it only moves, indents or edits is not among them. */
export function addedLogic(reviewed: FileChange[]): Logic[] {
  const files = reviewed.filter((file) => holdsLogic(file.path));
  const hunks = files.flatMap((file) => file.hunks);
  const moved = movedLines(hunks.flatMap((hunk) => hunk.lines));
  const edited = new Set(hunks.flatMap((hunk) => editedLines(hunk, moved)));
  const isNew = (line: DiffLine): boolean => isStatement(line) && !moved.has(line) && !edited.has(line);
  return files
    .map((file) => ({ file, lines: addedCode(file).filter((line) => isNew(line) && !isMarkup(file, line)) }))
    .filter(({ lines }) => lines.length > 0);
}

/** Both ends of each move. */
function movedLines(lines: DiffLine[]): Set<DiffLine> {
  const squeezed = (line: DiffLine): string => line.text.replace(/\s+/g, "");
  const removed = new Map<string, DiffLine[]>();
  for (const line of lines.filter(({ kind }) => kind === "removed")) {
    const alike = removed.get(squeezed(line)) ?? [];
    alike.push(line);
    removed.set(squeezed(line), alike);
  }
  return new Set(
    lines.flatMap((line) => {
      const origin = line.kind === "added" ? removed.get(squeezed(line))?.pop() : undefined;
      return origin ? [origin, line] : [];
    }),
  );
}

/** The added lines that share at least half their words with a removed line. Each removed line matches only once. */
function editedLines(hunk: Hunk, moved: ReadonlySet<DiffLine>): DiffLine[] {
  const lines = hunk.lines.filter((line) => line.kind !== "context" && isStatement(line) && !moved.has(line));
  const originals = lines.filter(({ kind }) => kind === "removed").map(wordsOf);
  return lines.filter((line) => {
    if (line.kind === "removed" || originals.length === 0) return false;
    const words = [...wordsOf(line)];
    const index = originals
      .slice(0, MAX_COMPARED)
      .findIndex((original) => 2 * words.filter((word) => original.has(word)).length >= words.length);
    if (index >= 0) originals.splice(index, 1);
    return index >= 0;
  });
}

function holdsLogic(path: string): boolean {
  if (!isSource(path) || isConfiguration(path) || isExample(path) || isMigration(path)) return false;
  return !SUPPORTING_FOLDER.test(path) && !SCRIPT_OR_DECLARATION.test(path);
}

function isStatement(line: DiffLine): boolean {
  const text = line.text.trim();
  return text !== "" && !IMPORT.test(text) && !FRAGMENT.test(text) && !DATUM.test(text);
}

function isMarkup({ path }: FileChange, { text }: DiffLine): boolean {
  return MARKUP_FILE.test(path) && MARKUP.test(text.trim());
}

function wordsOf(line: DiffLine): Set<string> {
  return new Set(line.text.toLowerCase().match(/\w+/g));
}
