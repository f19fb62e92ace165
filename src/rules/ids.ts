import { quoted } from "../config/spelling.ts";
import type { Warning } from "../domain/result.ts";
import type { Rule } from "../domain/rule.ts";
import { shortId } from "../text/hash.ts";
import { byPriority } from "./room.ts";

/** An id that lasts while other rules are added and moved, and while its own words are wrapped anew. */
export function idFromText({ origin, tier }: Pick<Rule, "origin" | "tier">, ...parts: string[]): string {
  return `${origin === "company" ? "company" : tier}-${shortId(parts.join("\0").normalize().replace(/\s+/g, " "))}`;
}

/** Gives a new id to each rule whose id a rule of higher priority has, so a repository cannot take the company's. */
export function makeIdsUnique(rules: Rule[], warnings: Warning[]): void {
  const owners = new Map<string, Rule>();
  for (const rule of byPriority(rules)) {
    const [written, owner] = [rule.id, owners.get(rule.id.toLowerCase())];
    for (let attempt = 0; owners.has(rule.id.toLowerCase()); attempt++) {
      rule.id = idFromText(rule, rule.text, rule.source, ...rule.paths, attempt ? String(rule.line) + attempt : "");
    }
    owners.set(rule.id.toLowerCase(), rule);
    // Only a team's own id starts with a capital.
    if (!owner || !/^[A-Z]/.test(written)) continue;
    const fault = `On line ${rule.line}: the id \`${written}\` belongs to line ${owner.line} of ${quoted(owner.source)}`;
    const message = `${fault}, so this rule is \`${rule.id}\`. Give it an id of its own.`;
    warnings.push({ file: rule.source, message, configuration: true });
  }
}

/** A team may well call a rule `SQL-1`. The built-in rule of that id gives way. */
export function besideWritten(builtIn: Rule[], written: Rule[]): Rule[] {
  const taken = new Set(written.map(({ id }) => id.toLowerCase()));
  return builtIn.map((rule) => (taken.has(rule.id) ? { ...rule, id: `built-in-${rule.id}` } : rule));
}
