import type { Heading, List, ListItem, RootContent } from "mdast";
import type { ReportProblem, Value } from "../../config/document.ts";
import { field, readGlobs, readSwitch, switchOf } from "../../config/values.ts";
import { truncate } from "../../text/strings.ts";
import { readFrontMatter, SCOPE_KEYS } from "./front-matter.ts";
import { innerSourceOf, lineOf, outlineOf, sourceOf, tagsAsHeadings } from "./markdown.ts";
import { hasWordsBesideImports, importsOf } from "./mentions.ts";
import { delimiterIndex, isTable, rowText } from "./table.ts";
import { onlyId, splitId } from "./team-id.ts";

const MAX_RULE_FILE_LENGTH = 64 * 1024;
export const MAX_RULE_LENGTH = 4000;
/** A list item up to this length is one rule, with all that is nested in it. */
const WHOLE_ITEM_LENGTH = 500;
const CONTEXT_LENGTH = 120;
const LEAD_IN = /[:：]([*_]{0,2})$/;
/** A short line in bold, or up to three capitalized words on a line of their own. */
const TITLE =
  /^(?!\W*(?:No|Never|Always|Avoid|Use|Prefer) )(?:\*\*[^*.!\n]{1,40}\*\*|\p{Lu}\p{L}*(?: (?:\p{Lu}\p{L}*|and|&)){0,2})$/u;
const EXAMPLE_LABEL = /^\W{0,8}(good|bad|(in)?correct|wrong|right|example)s?( examples?)?\W{0,8}$/i;
const CODE_OR_COMMENT = /(```|~~~)[\s\S]*?\1|`[^`\n]+`|<!--[\s\S]*?(?:-->|$)/g;
const SHORT_ORDER = /^(no|never|always|avoid|use|prefer) |[\u3040-\uD7AF]{6}/i;

export interface WrittenRule {
  /** The team's own, which is then not in the text. */
  id?: string;
  text: string;
  /** The text without its headings, which can change while the rule stays the same. */
  words: string;
  line: number;
  /** In place of the file's; empty to keep those. */
  paths: string[];
  blocking?: boolean;
}

export interface RuleFile {
  rules: WrittenRule[];
  /** Empty for all files. */
  paths: string[];
  /** See `Rule.anchored`. */
  anchored?: true;
  blocking?: boolean;
  imports: { path: string; line: number }[];
  /** Why none of its rules apply, where its format says so and its author may not know. */
  unused?: string;
}

/** The state of parsing one file. */
interface ParseState {
  file: RuleFile;
  source: string;
  /** Those above the current block, outermost first. */
  headings: { depth: number; text: string; folders: string[] }[];
  /** The last rule since the last heading, to which a labelled example belongs. */
  previous?: WrittenRule;
  report: ReportProblem;
}

/** Each paragraph, list item and table row is a rule, prefixed with the headings and the lead-in that give it its sense. */
export function parseRuleFile(text: string, report: ReportProblem): RuleFile & { frontMatter: Value } {
  if (text.length > MAX_RULE_FILE_LENGTH) report(null, "Only its first 64 KB are read. Shorten it, or split it.");
  const outline = outlineOf(tagsAsHeadings(text.slice(0, MAX_RULE_FILE_LENGTH)));
  const frontMatter = readFrontMatter(outline.frontMatter, report);
  const scope = field(frontMatter, ...SCOPE_KEYS);
  const paths = !scope || isAlwaysApplied(frontMatter) ? [] : readGlobs(scope, "paths", report);
  const file = { rules: [], paths, blocking: readSwitch(frontMatter, "blocking", report), imports: [], frontMatter };
  readBlocks({ file, source: outline.source, headings: [], report }, outline.tree.children, []);
  return file;
}

export function isAlwaysApplied(frontMatter: Value): boolean {
  return switchOf(field(frontMatter, "alwaysApply") ?? frontMatter) ?? false;
}

export function withinLength(text: string, maxLength: number, line: number | null, report: ReportProblem): string {
  if (text.length > maxLength) report(line, `this rule is cut at ${maxLength} characters. Split it.`);
  return truncate(text, maxLength);
}

function readBlocks(state: ParseState, nodes: RootContent[], leads: string[]): void {
  let [lead, resumeAt]: [string[], number] = [[], 0];
  for (const [index, node] of nodes.entries()) {
    if (index < resumeAt) continue;
    const [next, written, line] = [nodes[index + 1], sourceOf(node, state.source), lineOf(node)];
    const [following, context] = [next ? sourceOf(next, state.source) : "", [...leads, ...lead]];
    const introduces = next?.type === "list" || (next?.type === "paragraph" && isTable(following));
    lead = [];
    if (node.type === "heading") resumeAt = readHeading(state, node, nodes, index);
    else if (node.type === "listItem") readItem(state, node, leads);
    else if (node.type === "list" || node.type === "blockquote") {
      // A list that is indented too little follows the item that it belongs to.
      const last = node.type === "list" && next?.type === "list" ? node.children.at(-1) : undefined;
      const opening = last ? innerSourceOf(last, state.source) : "";
      if (isLeadIn(opening) && opening.length <= CONTEXT_LENGTH && !splitId(opening).id) lead = [asLead(opening)];
      readBlocks(state, node.children.slice(0, node.children.length - lead.length), context);
    } else if (node.type === "code") {
      if (node.value.trim()) addRule(state, node.value, line, leads);
    } else if (node.type === "paragraph" && isTable(written)) readTable(state, written.split("\n"), line, context);
    else if (node.type === "paragraph" && next?.type === "list" && isOneText(written, following, next)) {
      addProse(state, `${written}\n${following}`, line, leads);
      resumeAt = index + 2;
    } else if (node.type === "paragraph" && introduces && (isLeadIn(written) || TITLE.test(written))) {
      lead = [asLead(written)];
      const saysMore = written.length > CONTEXT_LENGTH || importsOf(written).length > 0 || splitId(written).id;
      if (saysMore) addProse(state, written, line, leads);
    } else if (node.type === "paragraph" || node.type === "html") {
      const example = next?.type === "code" ? `\n${next.value}` : "";
      if (readParagraph(state, written, line, leads, example) && example) resumeAt = index + 2;
    }
  }
}

/** A rule with an id takes in the list that it introduces. To Markdown, a sentence wrapped before a `+` is a list too. */
function isOneText(paragraph: string, list: string, node: List): boolean {
  if (isLeadIn(paragraph)) return isOneRule(`${paragraph}\n${list}`);
  return node.children.length === 1 && list.startsWith("+") && paragraph.length > 40 && !/[.!?]$/.test(paragraph);
}

function isLeadIn(written: string): boolean {
  return LEAD_IN.test(written.trimEnd());
}

function asLead(written: string): string {
  return collapseSpaces(written).replace(LEAD_IN, "$1");
}

/** Returns the index of the next block to read. A heading with an id and its section are one rule. */
function readHeading(state: ParseState, node: Heading, nodes: RootContent[], index: number): number {
  const title = collapseSpaces(innerSourceOf(node, state.source));
  const endsSection = (other: RootContent | undefined): boolean =>
    !other || (other.type === "heading" && other.depth <= node.depth);
  let end = index + 1;
  while (!endsSection(nodes[end])) end++;
  const section = innerSourceOf({ children: nodes.slice(index + 1, end) }, state.source);
  state.headings = state.headings.filter(({ depth }) => depth < node.depth);
  const text = /^\S+\.md$/i.test(title) ? "" : title;
  const whole = withoutComments(`${onlyId(title) ? `${title}:` : title}\n${section}`).trim();
  const isWhole = isOneRule(whole);
  // A sentence with nothing under it is the rule itself.
  const isSentence = end === index + 1 && (title.split(" ").length > 2 || SHORT_ORDER.test(title));
  if (isWhole) {
    const outsideCode = whole.replace(/(```|~~~)[\s\S]*?\1/g, "");
    state.file.imports.push(...importsOf(outsideCode).map((path) => ({ path, line: lineOf(node) })));
    state.headings.push({ depth: node.depth, text: "", folders: foldersOf(title) });
    addRule(state, whole, lineOf(node), []);
    return end;
  }
  if (isSentence || title.length > CONTEXT_LENGTH) addRule(state, title, lineOf(node), []);
  state.headings.push({ depth: node.depth, text, folders: foldersOf(title) });
  state.previous = undefined;
  return index + 1;
}

function readItem(state: ParseState, node: ListItem, leads: string[]): void {
  const body = innerSourceOf(node, state.source).replace(/^\[[ xX]\] /, "");
  const lines = body.split("\n");
  const hasCode = node.children.some(({ type }) => type === "code");
  const isShort = body.length <= WHOLE_ITEM_LENGTH && !isTable(body) && !lines.slice(1).some(startsWithId);
  if (!hasCode && (isShort || isOneRule(body))) addProse(state, body, lineOf(node), leads);
  else readBlocks(state, node.children, leads);
}

/** Returns whether the example was used. A line that starts with an id starts a rule. */
function readParagraph(state: ParseState, written: string, line: number, leads: string[], example: string): boolean {
  const { previous } = state;
  if (previous && example && EXAMPLE_LABEL.test(written) && previous.text.length + example.length < MAX_RULE_LENGTH) {
    previous.text += `\n${written}${example}`;
    return true;
  }
  const lines = withoutComments(written).split("\n");
  const starts = lines.flatMap((text, index) => (index === 0 || startsWithId(text) ? [index] : []));
  const added = starts.map((start, index) => {
    const end = starts[index + 1];
    return addProse(state, lines.slice(start, end).join("\n"), line + start, leads, end ? "" : example);
  });
  return added.at(-1) ?? false;
}

function readTable(state: ParseState, lines: string[], line: number, leads: string[]): void {
  const at = delimiterIndex(lines);
  addProse(state, lines.slice(0, at - 1).join("\n"), line, leads);
  for (const [index, row] of lines.entries()) {
    if (index > at) addProse(state, rowText(lines[at - 1] ?? "", row), line + index, leads);
  }
}

/** Returns whether it made a rule. */
function addProse(state: ParseState, written: string, line: number, leads: string[], example = ""): boolean {
  const prose = withoutComments(written);
  state.file.imports.push(...importsOf(prose).map((path) => ({ path, line })));
  if (!hasWordsBesideImports(prose)) return false;
  addRule(state, collapseSpaces(prose), line, leads, example);
  return true;
}

function addRule(state: ParseState, written: string, line: number, leads: string[], example = ""): void {
  const { file, headings, report } = state;
  const titles = headings.map(({ text }) => text).filter(Boolean);
  const context = [...titles.slice(-2), ...leads.slice(-2)].map((part) => truncate(part, CONTEXT_LENGTH)).join(" > ");
  const { id, text: body } = splitId(written);
  const text = `${context && `${context}: `}${withinLength(body + example, MAX_RULE_LENGTH, line, report)}`;
  const paths = headings.findLast((heading) => heading.folders.length > 0)?.folders ?? [];
  state.previous = { id, text, words: [...leads.slice(-1), body].join(" "), line, paths };
  file.rules.push(state.previous);
}

/** Whether this starts with an id, fits in one rule, and holds no other id. */
function isOneRule(written: string): boolean {
  if (written.length > MAX_RULE_LENGTH || !splitId(written).id) return false;
  return !written.split("\n").slice(1).some(startsWithId);
}

function startsWithId(line: string): boolean {
  const start = line.replace(/^\s*(?:[-+*>|]|#{1,6}|\d{1,9}[.)])?\s+/, "");
  return (
    splitId(start).id !== undefined ||
    (/^\s*[|#]/.test(line) && onlyId(start.split("|")[0]?.trim() ?? "") !== undefined)
  );
}

/** "Front end only (`web/`)" limits its section. A heading that merely names a folder may say anything about it. */
function foldersOf(text: string): string[] {
  if (text.length > 200 || !/(?<![\w-])only\b/i.test(text) || /\b(not|except|outside|from)\b/i.test(text)) return [];
  const words = text.split(/[\s`(),:"]+/);
  return words.filter((word) => /^[\w.][\w./-]*\/(\*\*)?$/.test(word));
}

/** Keeps the line ends, so that lines keep their numbers. A comment inside code is part of the rule. */
function withoutComments(text: string): string {
  return text.replace(CODE_OR_COMMENT, (found) => (found.startsWith("<") ? found.replace(/[^\n]/g, "") : found));
}

function collapseSpaces(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
