import type { Heading, ListItem, RootContent } from "mdast";
import { type ReportProblem, readDocument } from "../config/document.ts";
import { field, readGlobs, readSwitch, switchOf } from "../config/values.ts";
import { truncate } from "../text/strings.ts";
import { innerSourceOf, lineOf, outlineOf, sourceOf } from "./markdown.ts";

const MAX_RULE_FILE_LENGTH = 64 * 1024;
export const MAX_RULE_LENGTH = 2000;
/** A list item up to this length is one rule, with all that is nested in it. */
const WHOLE_ITEM_LENGTH = 500;
const CONTEXT_LENGTH = 120;
const EXAMPLE_LENGTH = 400;
const LEAD_IN = /:([*_]{0,2})$/;
const IMPORT_MENTION = /(?<=^|[\s(])@([\p{L}\p{N}_.~/\\-]+)/gu;

export interface RuleFile {
  /** `folders` is set under a heading that limits its section to them. */
  rules: { text: string; line: number; folders: string[] }[];
  /** From the front matter; empty for all files. */
  paths: string[];
  blocking?: boolean;
  imports: { path: string; line: number }[];
}

/** The state of parsing one file. */
interface ParseState {
  file: RuleFile;
  source: string;
  /** Those above the current block, outermost first. */
  headings: { depth: number; text: string; folders: string[] }[];
  report: ReportProblem;
}

/** Each paragraph and each list item is a rule, prefixed with the headings and the lead-in that give it its sense. */
export function parseRuleFile(text: string, report: ReportProblem): RuleFile {
  if (text.length > MAX_RULE_FILE_LENGTH) report(null, "Only its first 64 KB are read. Shorten it, or split it.");
  const { tree, source, frontMatter } = outlineOf(text.slice(0, MAX_RULE_FILE_LENGTH));
  const file: RuleFile = { rules: [], paths: frontMatterPaths(frontMatter, report), imports: [] };
  if (/^blocking:/m.test(frontMatter))
    file.blocking = readSwitch(readDocument(frontMatter, report), "blocking", report);
  readBlocks({ file, source, headings: [], report }, tree.children, []);
  return file;
}

function readBlocks(state: ParseState, nodes: RootContent[], leads: string[]): void {
  let lead: string[] = [];
  for (const [index, node] of nodes.entries()) {
    const [next, written] = [nodes[index + 1], sourceOf(node, state.source)];
    if (node.type === "heading") readHeading(state, node, next);
    else if (node.type === "listItem") readItem(state, node, leads);
    else if (node.type === "list" || node.type === "blockquote") {
      readBlocks(state, node.children, [...leads, ...lead]);
      lead = [];
    } else if (node.type === "paragraph" && next?.type === "list" && LEAD_IN.test(written.trimEnd())) {
      lead = [collapseSpaces(written).replace(LEAD_IN, "$1")];
      const saysMore = written.length > CONTEXT_LENGTH || importsOf(written).length > 0;
      if (saysMore) addProse(state, written, lineOf(node), leads);
    } else if (node.type === "paragraph" || node.type === "html") {
      const example = next?.type === "code" ? `\n${truncate(next.value, EXAMPLE_LENGTH)}` : "";
      addProse(state, written, lineOf(node), leads, example);
    } else if (node.type === "code" && nodes[index - 1]?.type !== "paragraph" && node.value.trim()) {
      addRule(state, node.value.slice(0, MAX_RULE_LENGTH), lineOf(node), leads);
    }
  }
}

function readHeading(state: ParseState, node: Heading, next: RootContent | undefined): void {
  const title = collapseSpaces(innerSourceOf(node, state.source));
  state.headings = state.headings.filter(({ depth }) => depth < node.depth);
  // A sentence with nothing under it is the rule itself.
  const isEmptySection = !next || (next.type === "heading" && next.depth <= node.depth);
  if (isEmptySection && title.split(" ").length > 2) addRule(state, title, lineOf(node), []);
  const text = /^\S+\.md$/i.test(title) ? "" : title;
  state.headings.push({ depth: node.depth, text, folders: foldersOf(title) });
}

function readItem(state: ParseState, node: ListItem, leads: string[]): void {
  const body = innerSourceOf(node, state.source).replace(/^\[[ xX]\] /, "");
  const isWhole = body.length <= WHOLE_ITEM_LENGTH && !node.children.some(({ type }) => type === "code");
  if (isWhole) addProse(state, body, lineOf(node), leads);
  else readBlocks(state, node.children, leads);
}

function addProse(state: ParseState, written: string, line: number, leads: string[], example = ""): void {
  const prose = withoutComments(written);
  state.file.imports.push(...importsOf(prose).map((path) => ({ path, line })));
  if (/[\p{L}\p{N}]/u.test(prose.replace(IMPORT_MENTION, "")))
    addRule(state, `${collapseSpaces(prose)}${example}`, line, leads);
}

function addRule({ file, headings, report }: ParseState, body: string, line: number, leads: string[]): void {
  const titles = headings.map(({ text }) => text).filter(Boolean);
  const context = [...titles.slice(-2), ...leads.slice(-2)].map((part) => truncate(part, CONTEXT_LENGTH)).join(" > ");
  if (body.length > MAX_RULE_LENGTH) report(line, `this rule is cut at ${MAX_RULE_LENGTH} characters. Split it.`);
  const folders = headings.findLast((heading) => heading.folders.length > 0)?.folders ?? [];
  file.rules.push({ text: `${context && `${context}: `}${truncate(body, MAX_RULE_LENGTH)}`, line, folders });
}

function frontMatterPaths(frontMatter: string, report: ReportProblem): string[] {
  if (!/^"?(paths|globs|applyTo)"? ?:/im.test(frontMatter)) return [];
  const document = readDocument(frontMatter, report);
  const paths = field(document, "paths", "globs", "applyTo");
  return !paths || switchOf(field(document, "alwaysApply") ?? document) ? [] : readGlobs(paths, "paths", report);
}

/** "Front end only (`web/`)" limits its section. A heading that merely names a folder may say anything about it. */
function foldersOf(text: string): string[] {
  if (text.length > 200 || !/(?<![\w-])only\b/i.test(text) || /\b(not|except|outside|from)\b/i.test(text)) return [];
  const words = text.split(/[\s`(),:"]+/);
  return words.filter((word) => /^[\w.][\w./-]*\/(\*\*)?$/.test(word));
}

function importsOf(prose: string): string[] {
  const matches = [...prose.replace(/`[^`]*`/g, " ").matchAll(IMPORT_MENTION)];
  return matches.map(([, path = ""]) => path.slice(0, 300).replace(/\.+$/, "")).filter(Boolean);
}

function withoutComments(text: string): string {
  return text.replace(/<!--[\s\S]*?(?:-->|$)/g, "");
}

function collapseSpaces(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
