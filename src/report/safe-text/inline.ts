import { inert } from "./hidden.ts";

// The look-behind lets each word be tried once, which keeps matching linear.
const WORD_BEFORE = String.raw`(?:(?<![\w.+-])[\w.+-]+)?`;
const ADDRESS_REST = String.raw`[^\s<>()[\]"'\x60\x80-\uffff]*(?<![.,;:!?])`;

/** What a host would link or notify, and reads naturally as code: addresses, mentions, commits. */
const LINKED = new RegExp(
  [
    `${WORD_BEFORE}://${ADDRESS_REST}`,
    String.raw`${WORD_BEFORE}@[\w./+-]*[\w/+-]`,
    String.raw`${WORD_BEFORE}www(?=\.)${ADDRESS_REST}`,
    "(?<![a-z0-9])(?:[0-9a-f]{7,64}|GL-[0-9]+)(?![a-z0-9])",
  ].join("|"),
  "gi",
);

/** Punctuation in a position where it means something to Markdown or to a host. */
const LIVE = new RegExp(
  [
    String.raw`\\(?![\p{L}\p{N}])`,
    "`",
    "[#!](?=[0-9])",
    String.raw`[~$](?!\s)`,
    String.raw`%(?=[\p{L}\p{N}_"])`,
    String.raw`&(?=[#0-9]|\w{1,32};)`,
    String.raw`(?<=\])\(`,
    String.raw`(?<=[!\[])\[|\[(?=[\[^]|\w{1,32}:)`,
    String.raw`(?<!\s)\*|\*(?!\s)`,
    String.raw`(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])`,
  ].join("|"),
  "gu",
);

const BOLD = /(?<![^\s(])\*\*(\p{L}[^*]{0,200})(?<!\s)\*\*(?![^\s.,:;)])/gu;

interface Piece {
  text: string;
  isCode: boolean;
}

/** One line of visible text as Markdown in which only code spans have a meaning. */
export function escapeLine(text: string): string {
  const pieces = splitCodeSpans(text)
    .flatMap((piece) => (piece.isCode ? [piece] : splitLinked(inert(piece.text.replace(BOLD, "$1")))))
    .filter((piece) => piece.text !== "")
    .map((piece) => (piece.isCode ? codeSpan(piece.text) : escapeText(piece.text)));
  // Backticks that touch would read as one longer run.
  const apart = pieces.map((piece, at) => (piece[0] === "`" && pieces[at - 1]?.endsWith("`") ? ` ${piece}` : piece));
  return apart
    .join("")
    .replace(/^(?=[#>=/[:|]|[-+](?!\w))|^(?=\*\s)/, "\\")
    .replace(/^(\d{1,9})(?=[.)](?:\s|$))/, "$1\\");
}

/** `text` is one line, and not empty. */
export function codeSpan(text: string): string {
  const taken = new Set(text.match(/`+/g)?.map((run) => run.length));
  let length = 1;
  while (taken.has(length)) length++;
  const ticks = "`".repeat(length);
  const pad = text.startsWith("`") || text.endsWith("`") ? " " : "";
  return `${ticks}${pad}${text}${pad}${ticks}`;
}

function escapeText(text: string): string {
  return text.replace(LIVE, "\\$&").replace(/<(?!=? )/g, "&lt;");
}

function splitLinked(text: string): Piece[] {
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 0: found, index } of text.matchAll(LINKED)) {
    pieces.push({ text: text.slice(from, index), isCode: false }, { text: found, isCode: true });
    from = index + found.length;
  }
  return [...pieces, { text: text.slice(from), isCode: false }];
}

/** A run of backticks is closed by the next run of the same length. */
function splitCodeSpans(text: string): Piece[] {
  const runs = [...text.matchAll(/`+/g)].map((run) => ({ start: run.index, length: run[0].length, closedAt: -1 }));
  const nextOfLength = new Map<number, number>();
  for (const run of runs.toReversed()) {
    run.closedAt = nextOfLength.get(run.length) ?? -1;
    nextOfLength.set(run.length, run.start);
  }
  const pieces: Piece[] = [];
  let from = 0;
  for (const { start, length, closedAt } of runs) {
    if (start < from || closedAt < 0) continue;
    const inner = text.slice(start + length, closedAt);
    pieces.push({ text: text.slice(from, start), isCode: false }, { text: inner.trim() || " ", isCode: true });
    from = closedAt + length;
  }
  return [...pieces, { text: text.slice(from), isCode: false }];
}
