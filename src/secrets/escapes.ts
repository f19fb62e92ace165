import type { Span } from "./private-keys.ts";

/** Several backslashes, because JSON inside a notebook's JSON is escaped twice. A colour code in a cell's output is one escape. */
const ESCAPE = /\\{1,8}(?:["'/nrt]|u001b\[[\d;]{0,20}m|u00[0-7][\da-fA-F])|&(?:quot|apos|amp|lt|gt|#3[49]);/g;
const MEANINGS: Record<string, string> = {
  n: "\n",
  r: "\r",
  t: "\t",
  "&quot;": '"',
  "&#34;": '"',
  "&apos;": "'",
  "&#39;": "'",
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
};

/** Searches a text with its JSON and XML escapes decoded, and gives the spans in the text as it is written. */
export function findUnescaped<T extends Span>(text: string, find: (plain: string) => T[]): T[] {
  /** For each escape: where its character is in the decoded text, and how much shorter that text is after it. */
  const shifts: { at: number; by: number }[] = [];
  let lost = 0;
  const plain = text.replace(ESCAPE, (written: string, offset: number) => {
    shifts.push({ at: offset - lost, by: lost + written.length - 1 });
    lost += written.length - 1;
    const name = written.replaceAll("\\", "");
    return name.startsWith("u") ? String.fromCharCode(Number.parseInt(name.slice(1), 16)) : (MEANINGS[name] ?? name);
  });
  function asWritten(position: number): number {
    let [low, high] = [0, shifts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((shifts[middle]?.at ?? 0) < position) low = middle + 1;
      else high = middle;
    }
    return position + (shifts[low - 1]?.by ?? 0);
  }
  return find(plain).map((span) => ({ ...span, start: asWritten(span.start), end: asWritten(span.end) }));
}
