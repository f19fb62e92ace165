// A Bloom filter of one file's words and their pieces. It may say that a text is in the file when it is not, but
// never the reverse. Filters are kept in checkpoints, whose key must change with any hash here.

/** So 200 MB of text need 17 MB. */
const CHARACTERS_PER_BYTE = 12;
const MIN_BYTES = 16;

/** A word is read as symbols of six bits, so that its last five fit in one small integer. */
const SYMBOL_BITS = 6;
const LAST_THREE = 2 ** (3 * SYMBOL_BITS) - 1;
const LAST_FIVE = 2 ** (5 * SYMBOL_BITS) - 1;
/** Marks a word's start or end, so that a whole word differs from a part of a longer one. */
const EDGE = 63;
/** By character code, in either letter case. 0 for what is no part of a word. */
const SYMBOLS = Uint8Array.from(
  { length: 128 },
  (_, code) => "0123456789_abcdefghijklmnopqrstuvwxyz".indexOf(String.fromCharCode(code).toLowerCase()) + 1,
);

export function buildFilter(text: string): Uint8Array {
  const filter = new Uint8Array(Math.max(MIN_BYTES, Math.ceil(text.length / CHARACTERS_PER_BYTE)));
  forEachHash(text, true, (hash) => {
    const byte = (hash >>> 3) % filter.length;
    filter[byte] = (filter[byte] ?? 0) | (1 << (hash & 7));
  });
  return filter;
}

/** Tests whether a filter's file may hold `query`, in any letter case. */
export function filterTest(query: string, wholeWord: boolean): (filter: Uint8Array) => boolean {
  const hashes: number[] = [];
  forEachHash(query, wholeWord, (hash) => hashes.push(hash));
  return (filter) => hashes.every((hash) => (filter[(hash >>> 3) % filter.length] ?? 0) & (1 << (hash & 7)));
}

/**
 * Hashes each word, each run of three and of five symbols in it, and each character outside ASCII. The short runs
 * answer short queries, and the long ones tell similar names apart. Unless `isWhole`, the first and last word may go on.
 */
function forEachHash(text: string, isWhole: boolean, visit: (hash: number) => void): void {
  // The word so far: its last five symbols, a hash of all of it, and whether its start is known.
  let recent = 0;
  let word = 0;
  let hasStart = false;
  for (let at = 0; at < text.length + Number(isWhole); at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    if (code >= SYMBOLS.length) visit(mix(text.charAt(at).toUpperCase().charCodeAt(0)));
    const symbol = code < SYMBOLS.length ? (SYMBOLS[code] ?? 0) : 0;
    if (recent === 0) {
      if (symbol === 0) continue;
      hasStart = isWhole || at > 0;
      recent = hasStart ? EDGE : 0;
      word = 0;
    }
    recent = ((recent << SYMBOL_BITS) | (symbol || EDGE)) & LAST_FIVE;
    word = (Math.imul(word, 67) + symbol) | 0;
    if (recent >>> (2 * SYMBOL_BITS)) visit(mix(recent & LAST_THREE));
    if (recent >>> (4 * SYMBOL_BITS)) visit(mix(recent));
    if (symbol !== 0) continue;
    if (hasStart) visit(mix(word));
    recent = 0;
  }
}

/** Spreads a number over 30 bits, which V8 holds without allocating. */
function mix(value: number): number {
  const hash = Math.imul(value, 0x9e3779b1);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 2;
}
