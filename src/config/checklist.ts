import type { ReportProblem, Value } from "./document.ts";
import { MAX_TEXT_LENGTH } from "./settings.ts";
import { knownName, quoted } from "./spelling.ts";
import { bounded, field, readGlobs, readSwitch, reportWrong, switchOf } from "./values.ts";

/** Set on a whole checklist, or on one entry. */
export interface ChecklistSwitches {
  /** Whether the built-in checklist still applies to the files that it matches. */
  merge: boolean;
  blocking: boolean;
}

export interface ChecklistEntry extends ChecklistSwitches {
  globs: string[];
  text: string;
  line: number;
}

const FORM = 'Write `"GLOB": text` lines, or a list of `{ path: GLOB, rule: text }`.';
const SWITCHES = ["merge", "blocking"];

/** Reads `rules`, of a settings file or a rule.json: a map of globs to text, or a list of `{ path, rule }`. */
export function readChecklist(value: Value, outer: ChecklistSwitches, report: ReportProblem): ChecklistEntry[] {
  if (value.kind === "empty") return [];
  if (value.kind === "text") return reportWrong(value, "rules", FORM, report) ?? [];
  if (value.kind === "list") {
    return bounded(value.items, "rules", report).flatMap((item) => fromItem(item, outer, report));
  }
  if (field(value, "path") && field(value, "rule")) return fromItem(value, outer, report);
  const switches = switchesOf(value, outer, report);
  return bounded(value.entries, "rules", report)
    .filter((entry) => !knownName(entry.key, SWITCHES) || switchOf(entry.value) === undefined)
    .flatMap(({ key, line, value: body }) => {
      const text = field(body, "rule", "text") ?? body;
      return entryOf({ kind: "text", text: key, line }, text, switchesOf(body, switches, report), report);
    });
}

export function switchesOf(value: Value, outer: ChecklistSwitches, report: ReportProblem): ChecklistSwitches {
  return {
    merge: switchOf(field(value, "merge") ?? { kind: "empty", line: value.line }) ?? outer.merge,
    blocking: readSwitch(value, "blocking", report) ?? outer.blocking,
  };
}

function fromItem(item: Value, outer: ChecklistSwitches, report: ReportProblem): ChecklistEntry[] {
  if (item.kind === "empty") return [];
  const [path, text] = [field(item, "path", "paths", "glob", "globs"), field(item, "rule", "text")];
  if (path && text) return entryOf(path, text, switchesOf(item, outer, report), report);
  const isOneGlob = item.kind === "map" && item.entries.filter(({ key }) => !knownName(key, SWITCHES)).length <= 1;
  if (!path && !text && isOneGlob) return readChecklist(item, outer, report);
  return (
    report(item.line, `an entry of \`rules\` lacks \`${path ? "rule" : "path"}\`, so it is ignored. ${FORM}`) ?? []
  );
}

function entryOf(path: Value, body: Value, switches: ChecklistSwitches, report: ReportProblem): ChecklistEntry[] {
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
  return text && globs.length > 0
    ? [{ globs, text: text.slice(0, MAX_TEXT_LENGTH), line: path.line, ...switches }]
    : [];
}
