import { redact } from "../../secrets/redact.ts";
import { HIDDEN, visible } from "./hidden.ts";
import { escapeLine } from "./inline.ts";

const MARKER = /^<!-- [\w :.=+/-]+ -->(?=\n|$)/;

// GitLab runs such a line as a quick action. Its versions disagree on what a fence is, so lines in fences are escaped
// too.
const COMMAND = /^(?=\/\w[\w-]*(?:\s|$))/gm;

/** What a host, or a script that reads the raw comment, might act on even inside a fence. */
const ACTIVE = /<(?=!--|\/?details)|@(?=<)|[#!](?=\d)|#(?=\s+FIX_LIST|#vso\[|#\[)|`(?=``)|(?<=Merge gate|Verdict):/gi;

/** Every posted text passes through this, on any host. Apply it after any truncation. Applying it twice is harmless. */
export function makeSafe(body: string, knownSecrets: readonly string[]): string {
  const marker = MARKER.exec(body)?.[0] ?? "";
  const text = redact(visible(body.slice(marker.length)), knownSecrets.flatMap(spellings));
  return marker + text.replace(COMMAND, "\\");
}

/** A secret with punctuation may have been escaped by rendering, so its escaped forms are redacted too. */
function spellings(secret: string): string[] {
  return [...new Set([secret, escapeLine(secret), quote(secret).slice(1, -1)])];
}

/** Redacts keys, even those split by hidden characters. Text without a key is returned unchanged. */
export function withoutSecrets(text: string): string {
  const seen = visible(text);
  const redacted = redact(seen);
  if (redacted !== seen) return redacted;
  return seen === text ? text : redact(text);
}

/** A string that JSON, YAML 1.1 and YAML 1.2 all read back exactly, and that posting leaves as it is. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(HIDDEN, unicodeEscapes).replace(ACTIVE, unicodeEscapes);
}

function unicodeEscapes(text: string): string {
  const units = text.split("");
  return units.map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
}
