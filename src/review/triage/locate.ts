import { type FileChange, isOnSide, lineNumber, type Side } from "../../change/change.ts";
import { splitLines } from "../../change/content.ts";
import type { Lines } from "../finding.ts";

/** Consecutive lines of one side of a file. */
export interface Passage {
  side: Side;
  firstLine: number;
  texts: string[];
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

export function passagesOf(file: FileChange, side: Side): Passage[] {
  return file.hunks.flatMap((hunk) => {
    const lines = hunk.lines.filter((line) => isOnSide(line, side));
    return lines[0] ? [{ side, firstLine: lineNumber(lines[0], side), texts: lines.map(({ text }) => text) }] : [];
  });
}

export function wholeFile(text: string, side: Side): Passage {
  return { side, firstLine: 1, texts: splitLines(text) };
}

/** Where the quote stands, ignoring white space; nearest to `line` first. */
export function findQuote(passages: Passage[], quote: string, line: number): Match[] {
  const wanted = squeeze(quote);
  const distance = ({ lines }: Match): number => Math.max(0, lines.start - line, line - lines.end);
  const matches = wanted ? passages.flatMap((passage) => matchesIn(passage, wanted, line)) : [];
  return matches.sort((a, b) => distance(a) - distance(b) || Number(b.whole) - Number(a.whole));
}

/** Whether these lines hold one that the change added or removed. */
export function touchesChange(file: FileChange, { side, start, end }: Lines): boolean {
  const kind = side === "new" ? "added" : "removed";
  return file.hunks.some((hunk) =>
    hunk.lines.some((line) => line.kind === kind && lineNumber(line, side) >= start && lineNumber(line, side) <= end),
  );
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, "");
}

function matchesIn({ side, firstLine, texts }: Passage, wanted: string, line: number): Match[] {
  const squeezed = texts.map(squeeze);
  const joined = squeezed.join("");
  if (!joined.includes(wanted)) return [];
  let length = 0;
  const ends = squeezed.map((text) => {
    length += text.length;
    return length;
  });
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
