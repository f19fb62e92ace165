import type { ReportProblem, Value } from "./document.ts";
import { MAX_TEXT_LENGTH } from "./settings.ts";
import { knownName, quoted } from "./spelling.ts";
import { bounded, field, readGlobs, reportWrong, switchOf } from "./values.ts";

export interface ChecklistEntry {
  globs: string[];
  text: string;
  line: number;
  /** Whether the built-in checklist still applies to the files that it matches. */
  merge: boolean;
}

const FORM = 'Write `"GLOB": text` lines, or a list of `{ path: GLOB, rule: text }`.';

/** Reads `rules`, of a settings file or a rule.json: a map of globs to text, or a list of `{ path, rule }`. */
export function readChecklist(value: Value, mergeByDefault: boolean, report: ReportProblem): ChecklistEntry[] {
  if (value.kind === "empty") return [];
  if (value.kind === "text") return reportWrong(value, "rules", FORM, report) ?? [];
  const merge = switchOf(field(value, "merge") ?? value) ?? mergeByDefault;
  if (value.kind === "list") {
    return bounded(value.items, "rules", report).flatMap((item) => fromItem(item, merge, report));
  }
  if (field(value, "path") && field(value, "rule")) return fromItem(value, merge, report);
  return bounded(value.entries, "rules", report)
    .filter((entry) => !knownName(entry.key, ["merge"]) || switchOf(entry.value) === undefined)
    .flatMap(({ key, line, value: text }) => entryOf({ kind: "text", text: key, line }, text, merge, report));
}

function fromItem(item: Value, merge: boolean, report: ReportProblem): ChecklistEntry[] {
  if (item.kind === "empty") return [];
  const [path, text] = [field(item, "path", "paths", "glob", "globs"), field(item, "rule", "text")];
  if (path && text) return entryOf(path, text, switchOf(field(item, "merge") ?? item) ?? merge, report);
  if (!path && !text && item.kind === "map" && item.entries.length === 1) return readChecklist(item, merge, report);
  return (
    report(item.line, `an entry of \`rules\` lacks \`${path ? "rule" : "path"}\`, so it is ignored. ${FORM}`) ?? []
  );
}

function entryOf(path: Value, body: Value, merge: boolean, report: ReportProblem): ChecklistEntry[] {
  const globs = readGlobs(path, "rules", report);
  const key = `rules.${globs.join(",")}`;
  const parts = body.kind === "list" ? body.items : [body];
  const wrong = parts.find((part) => part.kind === "map" || part.kind === "list");
  if (wrong) return reportWrong(wrong, key, "Write the rule as text, in quotes if it holds a colon.", report) ?? [];
  const text = parts.flatMap((part) => (part.kind === "text" ? [part.text] : [])).join("\n");
  if (!text) report(path.line, `${quoted(key)} has no text, so it is ignored. Write the rule, or remove the entry.`);
  if (text.length > MAX_TEXT_LENGTH) {
    report(path.line, `${quoted(key)} is cut at ${MAX_TEXT_LENGTH} characters. Shorten it.`);
  }
  return text && globs.length > 0 ? [{ globs, text: text.slice(0, MAX_TEXT_LENGTH), line: path.line, merge }] : [];
}
