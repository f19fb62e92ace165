/** Shortens to `maxLength`, ellipsis included. Cuts between words where it can, and never inside a character. */
export function truncate(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const kept = text.slice(0, Math.max(0, maxLength - 1));
  const space = Math.max(kept.lastIndexOf(" "), kept.lastIndexOf("\n"));
  return `${space > kept.length / 2 ? kept.slice(0, space) : kept.replace(/\p{Cs}$/u, "")}…`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Replaces line breaks with spaces, so that a path cannot pass for a line of the diff. */
export function oneLine(text: string): string {
  return text.replace(/[\r\n\u2028\u2029]+/g, " ");
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, "");
}

/** Replaces lone surrogates. Cutting inside an emoji leaves one, and the model API then refuses the request. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}

/** No token is shorter than a byte, so this bounds the tokens of any text, in any script. */
export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

export function withoutBom(text: string): string {
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}

/** Splits where git does, at LF, and drops the CR of a CRLF. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}
