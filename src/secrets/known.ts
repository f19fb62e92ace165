import type { Span } from "./private-keys.ts";

/** Shorter values occur in ordinary text, which hiding them would ruin. */
const MIN_LENGTH = 6;

/** Cached, because every log line and marker is searched, and making the forms costs more than the search. */
const formsOfList = new WeakMap<readonly string[], Set<string>>();

/** Where the deployment's own secrets occur: as they are, JSON-quoted, URL-encoded or inside base64. */
export function findKnown(text: string, secrets: readonly string[]): Span[] {
  if (secrets.length === 0) return [];
  const forms = formsOfList.get(secrets) ?? new Set(secrets.map((secret) => secret.trim()).flatMap(formsOf));
  formsOfList.set(secrets, forms);
  const spans: Span[] = [];
  for (const form of forms) {
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length)) {
      spans.push({ start: at, end: at + form.length });
    }
  }
  return spans;
}

function formsOf(secret: string): string[] {
  if (secret.length < MIN_LENGTH) return [];
  const bytes = new TextEncoder().encode(secret);
  const base64 = base64Forms(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    // Decoding the bytes again mends a lone surrogate, on which encodeURIComponent throws.
    encodeURIComponent(new TextDecoder().decode(bytes)),
    new URLSearchParams({ s: secret }).toString().slice(2),
    ...base64,
    ...base64.map(encodeURIComponent),
    ...base64.map((form) => form.replaceAll("+", "-").replaceAll("/", "_")),
  ];
}

/**
 * In `user:secret` the secret may start at any of three byte offsets. Each form keeps only the base64 characters that
 * do not depend on the bytes around the secret.
 */
function base64Forms(binary: string): string[] {
  const embedded = [0, 1, 2].map((offset) =>
    btoa(" ".repeat(offset) + binary).slice(
      Math.ceil((offset * 4) / 3),
      Math.floor(((offset + binary.length) * 4) / 3),
    ),
  );
  return [btoa(binary), ...embedded];
}
