import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type { Warning } from "../domain/result.ts";

export const NOT_TEXT = "It is not a text file, or is far too large. Save it as UTF-8, under 64 KB.";
const MAX_DOCUMENT_LENGTH = 64 * 1024;
const MAX_DEPTH = 8;
/** Counted with aliases expanded, so that a few lines cannot expand to millions of values. */
const MAX_VALUES = 10_000;
const MAX_WARNINGS = 20;
/** A value that starts as a glob does, and that YAML takes for an alias, a tag or a map. */
const BARE_GLOBS =
  /^( *(?:- +)?(?:[\w-]+: +)?)((?:\*(?![\w-]+ *$)|![*./{]|\{[^{}:\n]*\}[^\s,\]}])(?:(?! #|: |:$).)*)/gm;
const BARE_LIST = /^( *(?:- +)?[\w-]+: +)\[([^"'\n:]*[*{][^"'\n:]*)\] *$/gm;
const LIST_WITHOUT_BRACKETS = /^( *(?:- +)?[\w-]+: +)((?:"[^"\n]*"|'[^'\n]*')(?: *, *(?:"[^"\n]*"|'[^'\n]*'))+) *$/gm;

/** Every scalar is text: what it means depends on its key. */
export type Value = { line: number } & (
  | { kind: "empty" }
  | { kind: "text"; text: string /** A `|` block, whose text starts on the next line. */; literal?: boolean }
  | { kind: "list"; items: Value[] }
  | { kind: "map"; entries: Entry[] }
);

export interface Entry {
  key: string;
  line: number;
  value: Value;
}

export interface Problem extends Warning {
  /** None of the file is used. */
  unread?: true;
}

/** Returns undefined, so that a reader can report a fault and give up in one statement. */
export type ReportProblem = (line: number | null, message: string, extent?: "unread") => undefined;

export function reportTo(warnings: Problem[], file: string): ReportProblem {
  let count = 0;
  return (line, message, extent) => {
    if (++count > MAX_WARNINGS + 1) return;
    const located = line === null ? message : `On line ${line}: ${message}`;
    const text = count > MAX_WARNINGS ? "There are more faults. Fix those above to see them." : located;
    warnings.push({ file, message: text, configuration: true, ...(extent && { unread: true }) });
  };
}

/** Reads YAML or JSON. A text that cannot be read is reported, and counts as empty. */
export function readDocument(text: string, report: ReportProblem): Value {
  const refuse = (line: number | null, fault: string): Value =>
    report(line, `${fault} None of it is used.`, "unread") ?? { kind: "empty", line: 1 };
  if (text.length > MAX_DOCUMENT_LENGTH) return refuse(null, "It is over 64 KB. Shorten it.");
  const clean = tidy(text);
  try {
    const asWritten = parse(clean);
    const { document, lineCounter } = asWritten.document.errors.length > 0 ? parse(quoteGlobs(clean)) : asWritten;
    const [error] = document.errors;
    if (!error) return toValue(document, lineCounter);
    const { line } = lineCounter.linePos(error.pos[0]);
    const key = /^[\s"-]*([\w-]{1,40})"?:/.exec(clean.split("\n")[line - 1] ?? "")?.[1];
    const fault = `it is not valid YAML or JSON${key ? ` at \`${key}\`` : ""} (${error.message.slice(0, 120)}).`;
    return refuse(line, `${fault} Check the indentation, and quote a glob or a text that holds a colon.`);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return refuse(null, `It is nested over ${MAX_DEPTH} deep or holds over ${MAX_VALUES} values. Simplify it.`);
  }
}

function parse(text: string): { document: Document; lineCounter: LineCounter } {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema: "failsafe", uniqueKeys: false, prettyErrors: false, lineCounter });
  return { document, lineCounter };
}

/** `globs: *.ts, web/**`, `- {app,lib}/**`, `[*.{js,css}]` and `"a", "b"` are not YAML, but their meaning is plain. */
function quoteGlobs(text: string): string {
  const quote = (_: string, start: string, globs: string): string => start + JSON.stringify(globs);
  return text.replace(BARE_LIST, quote).replace(BARE_GLOBS, quote).replace(LIST_WITHOUT_BRACKETS, "$1[$2]");
}

/** Undoes what editors and pasting do, and keeps every line's number. */
function tidy(text: string): string {
  const plain = text
    .replace(/\r\r?\n|\r/g, "\n")
    .replace(/[\uFEFF\u200B]/g, "")
    .replace(/[\u00A0\u202F]/g, " ")
    .trimEnd()
    .replace(/^(\n*)```\w*(\n[\s\S]*)\n```$/, "$1$2");
  const isJson = /^ *[{[]/.test(plain.split("\n").find((line) => !/^\s*(\/\/|$)/.test(line)) ?? "");
  // In a file indented with spaces, a tab counts as one level of that indentation.
  const tab = /^ {1,8}(?=[\w"-])/m.exec(plain)?.[0] ?? "  ";
  return (isJson ? plain.replace(/^[ \t]*\/\/.*/gm, "") : plain)
    .replace(/^[ \t]+/gm, (indent) => indent.replaceAll("\t", tab))
    .replace(/\n---$/, "");
}

function toValue(document: Document, lineCounter: LineCounter): Value {
  const targets = aliasTargets(document);
  let count = 0;
  function convert(node: unknown, depth: number, fallbackLine: number): Value {
    if (depth > MAX_DEPTH || ++count > MAX_VALUES) throw new RangeError("The document is too large.");
    const line = isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : fallbackLine;
    if (targets.has(node)) return convert(targets.get(node), depth, line);
    if (isSeq(node)) return { kind: "list", line, items: node.items.map((item) => convert(item, depth + 1, line)) };
    if (!isMap(node)) return scalar(node, line);
    const entries = node.items.flatMap((pair): Entry[] => {
      const key = convert(pair.key, depth + 1, line);
      const value = convert(pair.value, depth + 1, key.line);
      const name = key.kind === "text" ? key.text : "";
      return name === "<<" && value.kind === "map" ? value.entries : [{ key: name, line: key.line, value }];
    });
    return { kind: "map", line, entries };
  }
  return convert(document.contents, 0, 1);
}

/** In one pass: the library's own look-up walks the whole document for each alias. */
function aliasTargets(document: Document): Map<unknown, unknown> {
  const [anchors, targets] = [new Map<string, unknown>(), new Map<unknown, unknown>()];
  visit(document, {
    Node(_, node) {
      if (isAlias(node) && anchors.has(node.source)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return targets;
}

/** To YAML an unquoted `*.md` is an alias and `!docs` a tag. People mean globs. */
function scalar(node: unknown, line: number): Value {
  if (isAlias(node)) return { kind: "text", line, text: `*${node.source}` };
  if (!isScalar(node)) return { kind: "empty", line };
  const written = String(node.value ?? "").trim();
  if (!written && node.tag?.startsWith("!")) return { kind: "text", line, text: node.tag };
  if (!written || (node.type === "PLAIN" && /^(~|null)$/i.test(written))) return { kind: "empty", line };
  return {
    kind: "text",
    line,
    text: written.replace(/^[“‘]([^“”‘’]*)[”’]$/, "$1"),
    literal: node.type === "BLOCK_LITERAL",
  };
}
