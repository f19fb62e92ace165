import { changedLines, type FileChange, isOnSide, lineNumber, type Side } from "../../domain/change.ts";
import type { Lines } from "../../domain/finding.ts";
import { splitLines, squeeze } from "../../text/strings.ts";

/** Consecutive lines of one side of a file. */
export interface Passage {
  side: Side;
  firstLine: number;
  texts: string[];
  /** All of them without white space, and where in that each one ends. */
  joined: string;
  ends: number[];
}

export interface Match {
  lines: Lines;
  code: string[];
  /** The quote is these whole lines, and not a piece of them. */
  whole: boolean;
  /** The lines just outside it, where they are known. */
  neighbours: { before: string | undefined; after: string | undefined };
}

const MAX_MATCHES = 500;

export const passagesOf = oncePerSide((file, side): Passage[] =>
  file.hunks.flatMap((hunk) => {
    const lines = hunk.lines.filter((line) => isOnSide(line, side));
    const texts = lines.map(({ text }) => text);
    return lines[0] ? [passage(side, lineNumber(lines[0], side), texts)] : [];
  }),
);

const changedNumbers = oncePerSide((file, side): Set<number> => {
  const lines = changedLines(file).filter((line) => isOnSide(line, side));
  return new Set(lines.map((line) => lineNumber(line, side)));
});

export function wholeFilePassage(text: string, side: Side): Passage {
  return passage(side, 1, splitLines(text));
}

/** The matches of a quote, ignoring white space, nearest to `line` first. */
export function findQuote(passages: Passage[], quote: string, line: number): Match[] {
  const wanted = squeeze(quote);
  const distance = ({ lines }: Match): number => Math.max(0, lines.start - line, line - lines.end);
  const matches = wanted ? passages.flatMap((one) => matchesIn(one, wanted, line)) : [];
  const offset = ({ lines }: Match): number => Math.abs(lines.start - line);
  return matches.sort(
    (a, b) => distance(a) - distance(b) || Number(b.whole) - Number(a.whole) || offset(a) - offset(b),
  );
}

/** Whether these lines hold one that the change added or removed. */
export function touchesChange(file: FileChange, { side, start, end }: Lines): boolean {
  const changed = changedNumbers(file, side);
  for (let line = start; line <= end; line++) if (changed.has(line)) return true;
  return false;
}

/** The first changed piece of a match that runs past the diff. Only such a piece can carry a thread. */
export function withinDiff(file: FileChange, match: Match): Match | undefined {
  const { side, start, end } = match.lines;
  const lines = passagesOf(file, side)
    .map(({ firstLine, texts }) => ({
      side,
      start: Math.max(start, firstLine),
      end: Math.min(end, firstLine + texts.length - 1),
    }))
    .find((piece) => touchesChange(file, piece));
  return lines && { ...match, lines, code: match.code.slice(lines.start - start, lines.end - start + 1), whole: false };
}

/** Caches per file and side, because hundreds of findings may be located in one long file. */
function oncePerSide<Value>(make: (file: FileChange, side: Side) => Value): typeof make {
  const made = { new: new WeakMap<FileChange, Value>(), old: new WeakMap<FileChange, Value>() };
  return (file, side) => {
    const value = made[side].get(file) ?? make(file, side);
    made[side].set(file, value);
    return value;
  };
}

function passage(side: Side, firstLine: number, texts: string[]): Passage {
  const squeezed = texts.map(squeeze);
  let length = 0;
  const ends = squeezed.map((text) => {
    length += text.length;
    return length;
  });
  return { side, firstLine, texts, joined: squeezed.join(""), ends };
}

function matchesIn({ side, firstLine, texts, joined, ends }: Passage, wanted: string, line: number): Match[] {
  const matches: Match[] = [];
  let [first, last] = [0, 0];
  for (let at = joined.indexOf(wanted); at >= 0; at = joined.indexOf(wanted, Math.max(at + 1, ends[first] ?? 0))) {
    while ((ends[first] ?? Infinity) <= at) first++;
    while ((ends[last] ?? Infinity) < at + wanted.length) last++;
    matches.push({
      lines: { side, start: firstLine + first, end: firstLine + last },
      code: texts.slice(first, last + 1),
      whole: at === (ends[first - 1] ?? 0) && at + wanted.length === ends[last],
      neighbours: { before: texts[first - 1], after: texts[last + 1] },
    });
    if (matches.length > MAX_MATCHES && firstLine + first > line) break;
    if (matches.length > MAX_MATCHES) matches.shift();
  }
  return matches;
}
