// A Bloom filter of one file's words and their pieces. It may say that a text is in the file when it is not, but
// never the reverse.

/** The short pieces answer short queries, and the long ones tell similar names apart. */
const PIECE_LENGTHS = [3, 5];
const BITS_PER_HASH = 3;
/** With this bound, 200 MB of text need 17 MB at most. */
const CHARACTERS_PER_BYTE = 12;
const MIN_BYTES = 16;
/** A word, or one character outside ASCII. */
const TOKEN = /\w+|[\u0080-\uffff]/g;
/** Marks a word's start or end, so that a whole word differs from a part of a longer one. */
const EDGE = " ";

export function buildFilter(text: string): Uint8Array {
  const tokens = new Set<string>();
  for (const [token] of text.matchAll(TOKEN)) tokens.add(token);
  const hashes: number[] = [];
  for (const token of tokens) addHashes(hashes, token, true, true);
  const length = Math.min((hashes.length * BITS_PER_HASH) / 8, text.length / CHARACTERS_PER_BYTE);
  const filter = new Uint8Array(Math.max(MIN_BYTES, Math.ceil(length)));
  for (const hash of hashes) {
    const byte = (hash >>> 3) % filter.length;
    filter[byte] = (filter[byte] ?? 0) | (1 << (hash & 7));
  }
  return filter;
}

/** Tests whether a filter's file may hold `query`, in any letter case. */
export function filterTest(query: string, wholeWord: boolean): (filter: Uint8Array) => boolean {
  const hashes: number[] = [];
  for (const { 0: token, index } of query.matchAll(TOKEN)) {
    addHashes(hashes, token, wholeWord || index > 0, wholeWord || index + token.length < query.length);
  }
  return (filter) => hashes.every((hash) => (filter[(hash >>> 3) % filter.length] ?? 0) & (1 << (hash & 7)));
}

/** `starts` and `ends` say whether the word is known to begin and end where the token does. */
function addHashes(hashes: number[], token: string, starts: boolean, ends: boolean): void {
  if (token > "\x7f") {
    const upper = token.toUpperCase();
    hashes.push(hashOf(upper, 0, upper.length));
    return;
  }
  const word = (starts ? EDGE : "") + token.toLowerCase() + (ends ? EDGE : "");
  if (starts && ends) hashes.push(hashOf(word, 0, word.length));
  for (const length of PIECE_LENGTHS) {
    for (let from = 0; from + length <= word.length; from++) hashes.push(hashOf(word, from, from + length));
  }
}

/** FNV-1a, mixed and cut to 30 bits, which V8 holds without allocating. Checkpoints depend on it. */
function hashOf(text: string, from: number, to: number): number {
  let hash = 0x811c9dc5;
  for (let at = from; at < to; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 2;
}
