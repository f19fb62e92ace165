import type { ReportProblem, Value } from "../../config/document.ts";
import { knownName, quoted } from "../../config/spelling.ts";
import { bounded, field, itemsOf, readGlobs, readSwitch, reportWrong } from "../../config/values.ts";
import { parseRuleFile, type WrittenRule, withinLength } from "../parse/rule-file.ts";
import { onlyId, splitId } from "../parse/team-id.ts";
import { fromRoot } from "./format.ts";

const MAX_CHECK_LENGTH = 10_000;

/** The entries of the list `key` in a YAML rule file. */
export function entriesOf(parent: Value | undefined, key: string, report: ReportProblem): Value[] {
  const list = parent && field(parent, key);
  if (!list || list.kind === "empty") return [];
  if (list.kind === "text") return reportWrong(list, key, "Write a list of entries, each after a dash.", report) ?? [];
  return bounded(itemsOf(list), key, report);
}

/** The same, for a file that exists only for that list. */
export function requiredEntriesOf(document: Value, key: string, report: ReportProblem): Value[] {
  if (document.kind === "empty" || field(document, key)) return entriesOf(document, key, report);
  return report(null, `It has no \`${key}\`, so no rule is read from it. Put its entries under that key.`) ?? [];
}

/** The text of an entry's key; empty without any. A list of texts is read as a Markdown list. */
export function textOf(entry: Value, key: string): string {
  const value = field(entry, key);
  if (value?.kind !== "list") return value?.kind === "text" ? value.text : "";
  return value.items.map((item) => `- ${flatText(item)}`).join("\n");
}

/** The rules in an entry's `instructions`, which are Markdown, for the files that its `scopeKey` matches. */
export function instructionRules(entry: Value, scopeKey: string, report: ReportProblem): WrittenRule[] {
  const [value, scope] = [field(entry, "instructions"), field(entry, scopeKey)];
  const [name, text] = [splitId(textOf(entry, "name")), textOf(entry, "instructions")];
  if (!value || !text) return report(entry.line, "this entry has no `instructions`, so it is ignored. Add them.") ?? [];
  const paths = scope ? readGlobs(scope, scopeKey, report).map(fromRoot) : [];
  if (scope && paths.length === 0 && itemsOf(scope).length > 0) return [];
  warnOfMisspelling(entry, scopeKey, report);
  if (name.id || onlyId(name.text)) return [{ ...wholeRule(entry, "name", text, report), paths }];
  const blocking = readSwitch(entry, "blocking", report);
  // Only a literal block and a list keep their lines.
  const isBlock = value.kind === "text" && value.literal;
  const lineAt = (line: number | null): number =>
    value.line + (isBlock ? (line ?? 1) : value.kind === "list" ? (line ?? 1) - 1 : 0);
  const { rules } = parseRuleFile(text, (line, message) => report(lineAt(line), message));
  return rules.map((rule) => ({
    ...rule,
    text: name.text ? `${name.text}: ${rule.text}` : rule.text,
    line: lineAt(rule.line),
    paths,
    blocking,
  }));
}

/** An entry that passes or fails as a whole. */
export function wholeRule(entry: Value, nameKey: string, body: string, report: ReportProblem): WrittenRule {
  const name = textOf(entry, nameKey);
  const { id, text } = splitId(name ? `${name}: ${body}` : body);
  return {
    id,
    text: withinLength(text, MAX_CHECK_LENGTH, entry.line, report),
    words: text,
    line: entry.line,
    paths: [],
    blocking: readSwitch(entry, "blocking", report),
  };
}

/** An entry whose scope is under a wrong key would cover every file. */
function warnOfMisspelling(entry: Value, scopeKey: string, report: ReportProblem): void {
  if (entry.kind !== "map" || field(entry, scopeKey)) return;
  const other = entry.entries.find(({ key }) => !knownName(key, ["name", "instructions", "blocking"]));
  if (other)
    report(other.line, `${quoted(other.key)} is not read, so this entry covers every file. Use \`${scopeKey}\`.`);
}

/** To YAML, `- Money: integers` is a map. */
function flatText(value: Value): string {
  if (value.kind === "map") return value.entries.map((entry) => `${entry.key}: ${flatText(entry.value)}`).join("; ");
  if (value.kind === "list") return value.items.map(flatText).join("; ");
  return value.kind === "text" ? value.text.replace(/\s+/g, " ") : "";
}
