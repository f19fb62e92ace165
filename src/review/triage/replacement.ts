import type { FileContent } from "../../domain/content.ts";
import { isAscii } from "../../domain/encoding.ts";
import { isDocumentation } from "../../domain/paths.ts";
import { REDACTED, redact } from "../../secrets/redact.ts";
import { squeeze } from "../../text/strings.ts";
import type { Match } from "../locate/quote.ts";
import type { Reported } from "../panel/reply.ts";

const MAX_LENGTH = 8000;
const ELLIPSIS =
  /^\s*(?:\/\/|#|\/\*|--|<!--)?\s*(?:\.{3}|…)(?:\s|$)|(?:\/\/|#).*(?:\.{3}|…)\s*(?:rest|same|existing)/im;
const STRINGS_AND_COMMENTS = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|(?:\/\/|#\s).*/g;
const UNFINISHED = /(?:[=+*.]|&&|\|\||=>)$/;

/** The model's replacement, if one click on it would give the file that the model meant. Otherwise null. */
export function checkedReplacement(reported: Reported, match: Match, path: string): string | null {
  const { replacement, start_line, end_line } = reported;
  // A longer claimed range suggests a replacement for lines that were not quoted.
  const isForQuote = match.whole && match.lines.side === "new" && end_line - start_line < match.code.length;
  if (!replacement?.trim() || replacement.length > MAX_LENGTH || !isForQuote) return null;
  const original = match.code.join("\n");
  const text = indented(replacement.replace(/\r\n/g, "\n").replace(/\n$/, ""), reported.evidence, original);
  if (text === null || text.replace(/[ \t]+$/gm, "") === original.replace(/[ \t]+$/gm, "")) return null;
  if (text.includes("\uFFFD")) return null;
  if (original.includes(REDACTED) || text.includes(REDACTED) || redact(text) !== text) return null;
  if (isDocumentation(path)) return repeatsNeighbour(text, match) ? null : text;
  return isCutShort(text, original) || isFenced(text, original) || repeatsNeighbour(text, match) ? null : text;
}

/** Drops a replacement that would damage a file in an older encoding, where only ASCII is the same bytes as in UTF-8. */
export async function unlessMisencoded(
  replacement: string | null,
  code: string[],
  read: () => Promise<FileContent | null | undefined>,
): Promise<string | null> {
  if (replacement === null || isAscii(replacement + code.join(""))) return replacement;
  const content = await read();
  return content?.kind === "text" && content.bytes === undefined ? replacement : null;
}

/**
 * Restores the indentation that a model trimmed from both its quote and its replacement. Null when that is ambiguous.
 */
function indented(text: string, evidence: string, original: string): string | null {
  const [indent, quoted, given] = [indentOf(original), indentOf(evidence), indentOf(text)];
  if (quoted === indent) return text;
  if (quoted || given) return given === indent ? text : null;
  const rest = text.split("\n").slice(1).filter(Boolean);
  if (rest.length === 0) return indent + text;
  if (rest.some((line) => !line.startsWith(indent))) return text.replace(/^(?=.)/gm, indent);
  const keptTheRest = original.includes("\n") && evidence.trim() === original.trim();
  return keptTheRest ? indent + text : null;
}

function indentOf(code: string): string {
  return /^[\r\n]*([ \t]*)/.exec(code)?.[1] ?? "";
}

function isCutShort(text: string, original: string): boolean {
  const [now, before] = [text, original].map((code) => code.replace(STRINGS_AND_COMMENTS, "0").trimEnd()) as [
    string,
    string,
  ];
  const balance = (code: string): string => {
    const times = (character: string): number => code.split(character).length - 1;
    return [times("(") - times(")"), times("[") - times("]"), times("{") - times("}"), times('"') % 2].join();
  };
  const isNew = (pattern: RegExp, a: string, b: string): boolean => pattern.test(a) && !pattern.test(b);
  return balance(now) !== balance(before) || isNew(ELLIPSIS, text, original) || isNew(UNFINISHED, now, before);
}

function isFenced(text: string, original: string): boolean {
  return /^```\w*\n/.test(text) && text.endsWith("\n```") && !original.includes("```");
}

/** Whether applying it would duplicate the line before or after it. */
function repeatsNeighbour(text: string, { code, neighbours }: Match): boolean {
  const lines = text.split("\n");
  const repeats = (edge: string | undefined, neighbour: string | undefined): boolean =>
    edge === neighbour && squeeze(edge ?? "").length > 8 && !code.includes(edge ?? "");
  return repeats(lines[0], neighbours.before) || repeats(lines.at(-1), neighbours.after);
}
