import { KEY_FORMATS, type KeyFormat } from "./formats.ts";
import { findKnown } from "./known.ts";
import { isPlaceholder } from "./placeholders.ts";
import { findKeyBodies, type Span } from "./private-keys.ts";

export const REDACTED = "[redacted]";

export interface Secret extends Span {
  kind: string;
}

/** The recognisable keys in a text, in order. A private key is one entry for each line of its body. */
export function findSecrets(text: string): Secret[] {
  const keyLines = findKeyBodies(text)
    .filter((body) => body.certain)
    .flatMap((body) => body.lines.map((line) => ({ ...line, kind: "private key" })));
  return merged([...keyLines, ...findTokens(text)]);
}

/** Hides keys, what may be the middle of a private key, and the given secrets. No line is added or lost. */
export function redact(text: string, knownSecrets: readonly string[] = []): string {
  const keyLines = findKeyBodies(text).flatMap((body) => body.lines);
  return hideSpans(text, [...keyLines, ...findTokens(text), ...findKnown(text, knownSecrets)]);
}

/** Hides only the given secrets, in text whose keys are already hidden. */
export function hideKnown(text: string, knownSecrets: readonly string[]): string {
  return hideSpans(text, findKnown(text, knownSecrets));
}

function hideSpans(text: string, spans: Span[]): string {
  let result = "";
  let position = 0;
  for (const { start, end } of merged(spans)) {
    result += text.slice(position, start) + text.slice(start, end).replace(/[^\r\n]+/g, REDACTED);
    position = end;
  }
  return result + text.slice(position);
}

function findTokens(text: string): Secret[] {
  // `search` is much cheaper than `matchAll` on the many short texts that hold nothing.
  return KEY_FORMATS.flatMap((format) => (text.search(format.pattern) < 0 ? [] : matchesOf(format, text)));
}

function matchesOf({ kind, pattern, accepts }: KeyFormat, text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const match of text.matchAll(pattern)) {
    const [start, end] = match.indices?.groups?.value ?? [match.index, match.index + match[0].length];
    if (isPlaceholder(text.slice(start, end)) || accepts?.(match.groups ?? {}) === false) continue;
    secrets.push({ start, end, kind });
  }
  return secrets;
}

function merged<T extends Span>(spans: T[]): T[] {
  const result: T[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push(span);
  }
  return result;
}
