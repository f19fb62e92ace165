export interface Span {
  start: number;
  end: number;
}

export interface KeyBody {
  lines: Span[];
  /** False when the text shows neither marker of the block, so it could also be the middle of a certificate. */
  certain: boolean;
}

const ENCODED_RUN =
  /(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{40,99999}|\+?n?(?:MI[IG]|MH[cQ]|MC4|b3Bl)[A-Za-z0-9+/]{5,99999})={0,2}/g;
const MARKER = /-{4,5} ?(BEGIN|END) ([A-Z0-9 ]{1,40})-{4,5}/g;
/** How far a marker may be from the body: room for the headers of an encrypted key, indented and quoted. */
const REACH = 300;
/** Room between two lines of one body, for quotes, indentation and line numbers. */
const MAX_GAP = 100;
/** The line widths of PEM and of OpenSSH. */
const WIDTHS = [64, 70];

/** Finds the body first and its markers second, so that a block is recognised however little of it is shown. */
export function findKeyBodies(text: string): KeyBody[] {
  return encodedBlocks(text).flatMap((lines): KeyBody[] => {
    const [first, last] = [lines[0], lines.at(-1)];
    if (!first || !last) return [];
    const opening = [...text.slice(Math.max(0, first.start - REACH), first.start).matchAll(MARKER)].at(-1);
    const [closing] = text.slice(last.end, last.end + REACH).matchAll(MARKER);
    const label = opening?.[1] === "BEGIN" ? opening[2] : closing?.[1] === "END" ? closing[2] : undefined;
    const certain = Boolean(label?.includes("PRIVATE KEY"));
    if (!certain && (label || lines.filter(isFullWidth).length < 2)) return [];
    if (!lines.some((line) => looksEncoded(text.slice(line.start, Math.min(line.end, line.start + REACH))))) return [];
    return [{ lines: [...lines, ...shortLastLine(text, last.end, closing?.index)], certain }];
  });
}

function encodedBlocks(text: string): Span[][] {
  const blocks: Span[][] = [];
  for (const match of text.matchAll(ENCODED_RUN)) {
    const end = match.index + match[0].length;
    const afterEscape = text[match.index - 1] === "\\" && match[0].startsWith("n");
    const afterDiffSign = match[0].startsWith("+") && WIDTHS.includes(match[0].length - 1);
    const line = { start: match.index + (afterEscape || afterDiffSign ? 1 : 0), end };
    const block = blocks.at(-1);
    const previous = block?.at(-1);
    const adjoins = previous && line.start - previous.end <= MAX_GAP;
    if (adjoins && !text.slice(previous.end, line.start).includes("----")) block?.push(line);
    else blocks.push([line]);
  }
  return blocks;
}

/** What is left of the body before the closing marker; without a marker, a next line that is padded base64. */
function shortLastLine(text: string, from: number, markerOffset: number | undefined): Span[] {
  const rest = text.slice(from, from + (markerOffset ?? MAX_GAP));
  const pattern = markerOffset === undefined ? /^\s+([A-Za-z0-9+/]{2,}={1,2})/dg : /(?:\\[rn])*([A-Za-z0-9+/=]{4,})/dg;
  return [...rest.matchAll(pattern)].flatMap((match) => {
    const [start, end] = match.indices?.[1] ?? [0, 0];
    return /^\d+$/.test(rest.slice(start, end)) ? [] : [{ start: from + start, end: from + end }];
  });
}

function isFullWidth({ start, end }: Span): boolean {
  return WIDTHS.includes(end - start);
}

/** About two fifths of base64 is capitals, unlike identifiers and paths. Hex digits and runs of X are excluded. */
function looksEncoded(run: string): boolean {
  const capitals = run.replace(/[^A-Z]/g, "").length;
  return capitals >= run.length / 4 && !/^[0-9A-F]+$|^\+?X+$/.test(run);
}
