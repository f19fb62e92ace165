import type { Warning } from "../domain/result.ts";
import type { Rule } from "../domain/rule.ts";
import { count } from "../text/strings.ts";

/** How much rule text one reader is given, as `ruleLength` counts it. */
export const RULE_SHARE_LENGTH = 20_000;
const ROOM = 4 * RULE_SHARE_LENGTH;
/** What a rule's id and paths cost in a request. */
const RULE_OVERHEAD = 20;
const MAX_NAMED = 5;

export function ruleLength({ text }: Pick<Rule, "text">): number {
  return text.length + RULE_OVERHEAD;
}

/** The company's rules, then blocking ones, then those written for review, then agent instructions. */
export function byPriority<Ranked extends Pick<Rule, "origin" | "blocking">>(rules: Ranked[]): Ranked[] {
  const rank = ({ origin, blocking }: Ranked): number =>
    (origin === "company" ? 0 : 4) + (blocking ? 0 : 2) + (origin === "agent" ? 1 : 0);
  return [...rules].sort((a, b) => rank(a) - rank(b));
}

/** Keeps the written rules that fit, in order of priority, and warns of the others file by file. */
export function withinRoom(written: Rule[], warnings: Warning[]): { kept: Rule[]; leftOut: Rule[] } {
  let length = 0;
  const rules = byPriority(written);
  const kept = rules.filter((rule) => {
    length += ruleLength(rule);
    return length <= ROOM;
  });
  const leftOut = rules.slice(kept.length);
  const files = [...new Set(leftOut.map(({ source }) => source))];
  for (const file of files.slice(0, MAX_NAMED)) {
    const lost = leftOut.filter(({ source }) => source === file);
    const named = lost.slice(0, MAX_NAMED).map(({ id, line }) => `\`${id}\` (line ${line})`);
    const more = lost.length > named.length ? ` and the ${lost.length - named.length} after them` : "";
    const fault = `The rules for this change are over ${ROOM} characters, so these are left out: ${named.join(", ")}${more}.`;
    const fix = "Shorten them, limit each file to the paths that it concerns, or leave a file out with `rule_files`.";
    warnings.push({ file, message: `${fault} ${fix}`, configuration: true });
  }
  if (files.length > MAX_NAMED) {
    const message = `Rules of ${count(files.length - MAX_NAMED, "more file")} are left out too. \`mergejury rules\` lists them.`;
    warnings.push({ file: null, message, configuration: true });
  }
  return { kept, leftOut };
}
