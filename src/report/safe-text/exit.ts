import { redact } from "../../secrets/redact.ts";
import { HIDDEN, visible } from "./hidden.ts";
import { escapeLine } from "./inline.ts";

const MARKER = /^<!-- [\w :.=+/-]+ -->(?=\n|$)/;

// GitLab runs such a line as a quick action. Its versions disagree on what a fence is, so fences are not spared.
const COMMAND = /^(?=\/\w[\w-]*(?:\s|$))/gm;

/** The one exit for posted text, on any host. Apply it after any cutting. Applying it again changes nothing. */
export function makeSafe(body: string, knownSecrets: readonly string[]): string {
  const marker = MARKER.exec(body)?.[0] ?? "";
  const text = redact(visible(body.slice(marker.length)), knownSecrets.flatMap(spellings));
  return marker + text.replace(COMMAND, "\\");
}

/** By now a secret with punctuation in it may have been escaped. */
function spellings(secret: string): string[] {
  return [...new Set([secret, escapeLine(secret), quote(secret).slice(1, -1)])];
}

/** Exactly `text`, unless it holds a key, which hidden characters may be splitting. */
export function withoutSecrets(text: string): string {
  const seen = visible(text);
  const redacted = redact(seen);
  if (redacted !== seen) return redacted;
  return seen === text ? text : redact(text);
}

/** What a host, or a script that reads the raw comment, might act on even inside a fence. */
const ACTIVE = /<(?=!--|\/?details)|@(?=<)|[#!](?=\d)|#(?=\s+FIX_LIST|#vso\[|#\[)|`(?=``)|(?<=Merge gate|Verdict):/gi;

/** A string that JSON, YAML 1.1 and YAML 1.2 all read back exactly, and that posting leaves as it is. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(HIDDEN, unicodeEscapes).replace(ACTIVE, unicodeEscapes);
}

function unicodeEscapes(text: string): string {
  const units = text.split("");
  return units.map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
}
