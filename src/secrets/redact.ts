import { findUnescaped } from "./escapes.ts";
import { KEY_FORMATS, type KeyFormat, MAY_HOLD_KEY } from "./formats.ts";
import { findKnown } from "./known.ts";
import { passwordFormats } from "./package-settings.ts";
import { isPlaceholder } from "./placeholders.ts";
import { findKeyBodies, type Span } from "./private-keys.ts";

export const REDACTED = "[redacted]";

export interface Secret extends Span {
  kind: string;
  /** Meant to be handed out, as a client key or a presigned link is. */
  isPublic?: boolean;
  /** It reads like the name of a password, as in a manual. */
  mayBeMadeUp?: boolean;
}

/** How much text on each side of a key tells what it is for. */
const SURROUNDINGS = 400;

/**
 * The recognisable keys in a text, in order. A private key is one entry for each line of its body. With the path of a
 * package manager's settings file, its passwords are found too.
 */
export function findSecrets(text: string, path = ""): Secret[] {
  return merged(
    findUnescaped(text, (plain): Secret[] => [
      ...findKeyBodies(plain)
        .filter((body) => body.certain)
        .flatMap((body) => body.lines.map((line) => ({ ...line, kind: "private key" }))),
      ...findTokens(plain, path),
    ]),
  );
}

/** Hides keys, what may be the middle of a private key, and the given secrets. No line is added or lost. */
export function redact(text: string, knownSecrets: readonly string[] = []): string {
  return hideSpans(text, [...spansToHide(text, ""), ...findKnown(text, knownSecrets)]);
}

/** `redact` for the text of a file, whose path may tell that it holds passwords of no known form. */
export function redactAt(path: string, text: string): string {
  return hideSpans(text, spansToHide(text, path));
}

function spansToHide(text: string, path: string): Span[] {
  return findUnescaped(text, (plain) => [
    ...findKeyBodies(plain).flatMap((body) => body.lines),
    ...findTokens(plain, path),
  ]);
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

function findTokens(text: string, path: string): Secret[] {
  const keyFormats = MAY_HOLD_KEY.test(text) ? KEY_FORMATS : [];
  // `search` is much cheaper than `matchAll` on the many short texts that hold nothing.
  return [...keyFormats, ...passwordFormats(path)].flatMap((format) =>
    text.search(format.pattern) < 0 ? [] : matchesOf(format, text),
  );
}

function matchesOf({ kind, pattern, accepts, isPublic, madeUp }: KeyFormat, text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const match of text.matchAll(pattern)) {
    const [start, end] = match.indices?.groups?.value ?? [match.index, match.index + match[0].length];
    if (isPlaceholder(text.slice(start, end)) || accepts?.(match.groups ?? {}) === false) continue;
    const before = text.slice(Math.max(0, start - SURROUNDINGS), start);
    secrets.push({
      start,
      end,
      kind,
      isPublic: isPublic?.(before, text.slice(end, end + SURROUNDINGS)) ?? false,
      mayBeMadeUp: madeUp?.test(text.slice(start, end)) ?? false,
    });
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
