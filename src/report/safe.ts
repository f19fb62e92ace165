import { redact } from "../secrets/redact.ts";
import { visible } from "./hidden.ts";
import { escapeLine } from "./inline.ts";
import { quote } from "./quote.ts";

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
