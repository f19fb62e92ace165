import * as z from "zod";
import { globProblem } from "../text/glob.ts";
import type { Entry, ReportProblem, Value } from "./document.ts";
import { knownName, nearestName, normalizedName, quoted, spellingFix } from "./spelling.ts";

const MAX_LIST_LENGTH = 200;
const GLOB_LIST = /(^|\.)(ignore|rule_files|branches|labels|authors|paths?)$/;
const PEOPLE_LIST = /(^|\.)(authors|allow_commands)$/;

/** Reads a value as the schema's type, however it is spelled. Undefined when it is empty, or wrong and reported. */
export function readValue(wrapped: z.core.$ZodType, value: Value, key: string, report: ReportProblem): unknown {
  if (value.kind === "empty") return undefined;
  const schema = unwrap(wrapped);
  if (schema instanceof z.ZodObject) return readObject(schema, value, key, report);
  if (schema instanceof z.ZodArray) return readList(schema.element, value, key, report);
  const parsed = z.safeParse(schema, value.kind === "text" ? coerce(schema, value.text) : undefined);
  return parsed.success ? parsed.data : reportWrong(value, key, fixFor(schema, value), report);
}

export function reportWrong(value: Value, key: string, fix: string, report: ReportProblem): undefined {
  const found = value.kind === "text" ? quoted(value.text) : value.kind === "empty" ? "empty" : `a ${value.kind}`;
  return report(value.line, `${quoted(key)} cannot be ${found}, so it is ignored. ${fix}`);
}

export function switchOf(value: Value): boolean | undefined {
  return value.kind === "text" ? booleanOf(value.text) : undefined;
}

export function field(value: Value, ...names: string[]): Value | undefined {
  return value.kind === "map" ? value.entries.findLast(({ key }) => knownName(key, names))?.value : undefined;
}

/** The switch `name` of a map. A wrong value and a misspelt name are reported, as either would quietly read as off. */
export function readSwitch(map: Value, name: string, report: ReportProblem): boolean | undefined {
  const value = field(map, name);
  if (value?.kind === "empty" || map.kind !== "map") return undefined;
  if (value) return switchOf(value) ?? reportWrong(value, name, "Write true or false.", report);
  const near = map.entries.find((entry) => switchOf(entry.value) && nearestName(entry.key, [name]));
  return near && report(near.line, `${quoted(near.key)} is not a known key. ${spellingFix(near.key, [name])}`);
}

/** A map's entries under their proper names. Unknown and repeated keys are reported. */
export function knownEntries(value: Value, names: readonly string[], parent: string, report: ReportProblem): Entry[] {
  if (value.kind === "empty") return [];
  if (value.kind !== "map") {
    const fix = `Write \`key: value\` lines, with a space after the colon. The keys are: ${names.join(", ")}.`;
    if (parent) return reportWrong(value, parent, fix, report) ?? [];
    return report(value.line, `it holds no keys. ${fix}`, "unread") ?? [];
  }
  const entries = new Map<string, Entry>();
  for (const entry of value.entries) {
    const name = knownName(entry.key, names);
    const label = quoted(parent ? `${parent}.${entry.key}` : entry.key);
    if (!name) report(entry.line, `${label} is not a known key, so it is ignored. ${spellingFix(entry.key, names)}`);
    else if (entries.has(name)) report(entry.line, `${label} is set twice, and the last one counts. Remove one.`);
    if (name) entries.set(name, { ...entry, key: name });
  }
  return [...entries.values()];
}

export function bounded<Item extends { line: number }>(items: Item[], key: string, report: ReportProblem): Item[] {
  const extra = items[MAX_LIST_LENGTH];
  if (extra) report(extra.line, `${quoted(key)} has over ${MAX_LIST_LENGTH} entries; the rest are ignored. Use fewer.`);
  return items.slice(0, MAX_LIST_LENGTH);
}

/** A list's items. A single text is read as a list too, split at line ends and at commas outside braces. */
export function itemsOf(value: Value): Value[] {
  if (value.kind === "list") return value.items.filter((item) => item.kind !== "empty");
  if (value.kind !== "text") return value.kind === "empty" ? [] : [value];
  const texts = (value.text.match(/(?:\{[^{}\n]*\}|[^,\n])+/g) ?? []).map((text) => text.trim());
  return texts.filter(Boolean).map((text) => ({ ...value, text }));
}

/** The good globs of a list; the others are reported. */
export function readGlobs(value: Value, key: string, report: ReportProblem): string[] {
  return bounded(itemsOf(value), key, report).flatMap((item) => {
    if (item.kind !== "text") return reportWrong(item, key, 'Write globs in quotes, such as "src/**".', report) ?? [];
    const problem = globProblem(item.text);
    if (!problem) return [item.text];
    return report(item.line, `${quoted(item.text)} in ${quoted(key)} is ignored: ${problem}.`) ?? [];
  });
}

function readObject(schema: z.ZodObject, value: Value, key: string, report: ReportProblem): Record<string, unknown> {
  const pairs = knownEntries(value, Object.keys(schema.shape), key, report).map((entry) => [
    entry.key,
    readValue(schema.shape[entry.key], entry.value, `${key}.${entry.key}`, report),
  ]);
  return Object.fromEntries(pairs.filter(([, read]) => read !== undefined));
}

function readList(element: z.core.$ZodType, value: Value, key: string, report: ReportProblem): unknown[] | undefined {
  const isChoice = element instanceof z.ZodEnum;
  if (isChoice && value.kind === "text") {
    if (switchOf(value) === false || normalizedName(value.text) === "none") return [];
    if (switchOf(value) === true || normalizedName(value.text) === "all") return element.options;
  }
  const read = GLOB_LIST.test(key)
    ? readGlobs(value, key, report)
    : bounded(itemsOf(value), key, report).map((item) => readValue(element, item, key, report));
  const good = read.filter((item) => item !== undefined);
  // A misspelt choice must not quietly switch that choice off.
  if (isChoice ? good.length < read.length : good.length === 0 && itemsOf(value).length > 0) return undefined;
  return PEOPLE_LIST.test(key) ? good.map((name) => String(name).replace(/^(!?)@(?=\w)/, "$1")) : good;
}

function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  const isWrapper =
    schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional;
  return isWrapper ? unwrap(schema.unwrap()) : schema;
}

function booleanOf(text: string): boolean | undefined {
  if (/^(true|on|yes|y|1|enabled?)$/i.test(text)) return true;
  return /^(false|off|no|n|0|disabled?)$/i.test(text) ? false : undefined;
}

function coerce(schema: z.core.$ZodType, text: string): unknown {
  if (schema instanceof z.ZodBoolean) return booleanOf(text);
  if (schema instanceof z.ZodEnum) return knownName(text, schema.options.map(String));
  if (schema instanceof z.ZodNumber) return Number(/^[$+]?(\d+(?:\.\d+)?|\.\d+) ?%?$/.exec(text)?.[1]);
  return text;
}

function fixFor(schema: z.core.$ZodType, value: Value): string {
  if (schema instanceof z.ZodBoolean) return "Write true or false.";
  if (schema instanceof z.ZodEnum)
    return spellingFix(value.kind === "text" ? value.text : "", schema.options.map(String));
  if (schema instanceof z.ZodNumber) {
    if (!schema.format?.includes("int")) return "Write a number such as 2.5.";
    return `Write a whole number from ${schema.minValue} to ${schema.maxValue}.`;
  }
  return schema instanceof z.ZodString ? `Write one text of at most ${schema.maxLength} characters.` : "Remove it.";
}
