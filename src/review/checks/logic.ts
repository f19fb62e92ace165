import { addedLines, type DiffLine, type FileChange, type Hunk, isOnSide } from "../../domain/change.ts";
import { isConfiguration, isExample, isMigration, isSource } from "../../domain/paths.ts";
import { squeeze } from "../../text/strings.ts";
import { logicLines } from "./statements.ts";

const SUPPORTING_FOLDER =
  /(^|\/)(docs?|documentation|bench(es|marks?|marking)?|[^/]*\.benchmarks?|fuzz|scripts?)\/|^(\.[^/]+|bin|tools|hack|ci|configs?)\//i;
const SCRIPT_OR_DECLARATION =
  /\.(sh|bash|zsh|fish|ps1|psm1|bat|cmd|sql|proto|graphql|gql|pyi|d\.[cm]?ts)$|[._](bench|stories)\.\w+$|(^|\/)(build\.rs|noxfile\.py|gulpfile\.\w+)$/i;
/** How many removed lines an added one is compared with, which keeps the work linear. */
const MAX_COMPARED = 40;

export interface Logic {
  file: FileChange;
  lines: DiffLine[];
}

/** The added lines of the files that can hold logic. One that is only moved, indented or edited is not among them. */
export function newLines(reviewed: FileChange[]): Logic[] {
  const files = reviewed.filter((file) => holdsLogic(file.path));
  const hunks = files.flatMap((file) => file.hunks);
  const moved = movedLines(hunks.flatMap((hunk) => hunk.lines));
  const edited = new Set(hunks.flatMap((hunk) => editedLines(hunk, moved)));
  const isNew = (line: DiffLine): boolean => hasWords(line) && !moved.has(line) && !edited.has(line);
  return files.map((file) => ({ file, lines: addedLines(file).filter(isNew) })).filter(({ lines }) => lines.length > 0);
}

/** Keeps the lines that are logic. Only the file's whole `text` shows that a hunk starts inside a string or a type. */
export function onlyLogic({ file, lines }: Logic, text: string | undefined): Logic {
  const passages =
    text === undefined
      ? file.hunks.map((hunk) => {
          const shown = hunk.lines.filter((line) => isOnSide(line, "new"));
          return { first: shown[0]?.newLine ?? 1, text: shown.map((line) => line.text).join("\n") };
        })
      : [{ first: 1, text }];
  const logic = new Set(
    passages.flatMap(({ first, text }) =>
      logicLines(file.path, text).flatMap((is, index) => (is ? first + index : [])),
    ),
  );
  return { file, lines: lines.filter(({ newLine }) => logic.has(newLine)) };
}

/** Both ends of each move. */
function movedLines(lines: DiffLine[]): Set<DiffLine> {
  const removed = new Map<string, DiffLine[]>();
  for (const line of lines.filter(({ kind }) => kind === "removed")) {
    const alike = removed.get(squeeze(line.text)) ?? [];
    alike.push(line);
    removed.set(squeeze(line.text), alike);
  }
  return new Set(
    lines.flatMap((line) => {
      const origin = line.kind === "added" ? removed.get(squeeze(line.text))?.pop() : undefined;
      return origin ? [origin, line] : [];
    }),
  );
}

/** The added lines that share at least half their words with a removed line. Each removed line matches only once. */
function editedLines(hunk: Hunk, moved: ReadonlySet<DiffLine>): DiffLine[] {
  const lines = hunk.lines.filter((line) => line.kind !== "context" && hasWords(line) && !moved.has(line));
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

function hasWords({ text }: DiffLine): boolean {
  return /\w/.test(text);
}

function wordsOf(line: DiffLine): Set<string> {
  return new Set(line.text.toLowerCase().match(/\w+/g));
}
