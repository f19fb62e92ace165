import { type DiffLine, diffLines, type FileChange } from "../../change/change.ts";
import { isConfiguration, isExample, isMigration, isSource } from "../../change/kinds.ts";
import { addedCode } from "./code-lines.ts";

const SUPPORTING_FOLDER =
  /(^|\/)(docs?|documentation|bench(es|marks?|marking)?|[^/]*\.benchmarks?|fuzz|scripts?)\/|^(\.[^/]+|bin|tools|hack|ci|configs?)\//i;
const SCRIPT_OR_DECLARATION =
  /\.(sh|bash|zsh|fish|ps1|psm1|bat|cmd|sql|proto|graphql|gql|pyi|d\.[cm]?ts)$|[._](bench|stories)\.\w+$|(^|\/)(build\.rs|noxfile\.py|gulpfile\.\w+)$/i;
const IMPORT = /^(import\s|from \S+ import\s|(pub )?use \S|using [\w.]+;|package \S|namespace \S|#include\s|<\?php$)/;
/** Brackets alone, or one argument of a call that a formatter spread over lines. */
const FRAGMENT = /^([\s()[\]{};,]+|end|[\w.]+,)$/;
const OPENING_WORDS = /^(?:\W*\w+\b){3}/;

export interface Logic {
  file: FileChange;
  lines: DiffLine[];
}

/** The lines of logic that a change adds. One that opens like a line it removes was only moved or edited. */
export function addedLogic(reviewed: FileChange[]): Logic[] {
  const files = reviewed.filter((file) => holdsLogic(file.path));
  const removed = new Map<string, number>();
  for (const line of files.flatMap(diffLines)) {
    if (line.kind === "removed") removed.set(openingOf(line), (removed.get(openingOf(line)) ?? 0) + 1);
  }
  const isNew = (line: DiffLine): boolean => {
    const left = removed.get(openingOf(line)) ?? 0;
    if (left > 0) removed.set(openingOf(line), left - 1);
    return left === 0;
  };
  return files
    .map((file) => ({ file, lines: addedCode(file).filter((line) => isStatement(line.text.trim()) && isNew(line)) }))
    .filter(({ lines }) => lines.length > 0);
}

function holdsLogic(path: string): boolean {
  if (!isSource(path) || isConfiguration(path) || isExample(path) || isMigration(path)) return false;
  return !SUPPORTING_FOLDER.test(path) && !SCRIPT_OR_DECLARATION.test(path);
}

function isStatement(text: string): boolean {
  return !IMPORT.test(text) && !FRAGMENT.test(text);
}

function openingOf({ text }: DiffLine): string {
  return (OPENING_WORDS.exec(text)?.[0] ?? text).replace(/\s+/g, "");
}
