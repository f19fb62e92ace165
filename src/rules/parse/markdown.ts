import type { Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { withoutBom } from "../../text/strings.ts";

/**
 * Inline constructs that are switched off: text is taken from the source as written, and they are slow on long runs of
 * markers.
 */
const INLINE = ["attention", "autolink", "codeText", "htmlText", "labelEnd", "labelStartImage", "labelStartLink"];
/**
 * Each level of nesting slows the parsing of every later line, so markers and indentation past this width are dropped.
 */
const DEEP_PREFIX = /^(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t]){41,}/gm;
const FENCE_OR_TAG =
  /^ {0,8}(```|~~~)[\s\S]*?(?:^ {0,8}\1|$(?![\s\S]))|^<(\/?)(?!(?:details|div|p|table|t[rdh]|[ou]l|li|br|hr|pre)>)([a-z][\w-]{0,40})>[ \t]*$/gim;
const FRONT_MATTER = /^\s*---[ \t]*\n(\s{0,20}[\w"'#][\s\S]*?\n)?---[ \t]*(?:\n|$)/;

export interface Outline {
  tree: Root;
  /** What the tree's offsets point into. Its lines have the numbers of the file's. */
  source: string;
  /** The YAML between the leading `---` lines, at its own line numbers; empty without any. */
  frontMatter: string;
}

/** Parses the blocks of a Markdown file as people save it. */
export function outlineOf(text: string): Outline {
  const clean = withoutBom(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[\u00A0\u202F]/g, " ")
    .replace(/^([ \t]*)[•●▪◦–][ \t]/gm, "$1- ");
  const candidate = FRONT_MATTER.exec(clean)?.[0] ?? "";
  const head = isFrontMatter(candidate) ? candidate : "";
  const source = (head.replace(/[^\n]/g, "") + clean.slice(head.length)).replace(DEEP_PREFIX, "  ");
  const tree = fromMarkdown(source, { extensions: [{ disable: { null: [...INLINE, "definition"] } }] });
  return { tree, source, frontMatter: head.replace(/^---[ \t]*$/gm, "") };
}

/** Prompts are often divided by tags such as `<testing>`, inside which Markdown would see no lists or tables. */
export function tagsAsHeadings(text: string): string {
  return text.replace(FENCE_OR_TAG, (all, fence, closing, name) => (fence ? all : `###### ${closing ? "" : name}`));
}

/** Prose between two horizontal rules is not front matter. It starts after an empty line, and has no key of ours. */
function isFrontMatter(block: string): boolean {
  const startsAtOnce = /^\s*---[ \t]*\n[\w"#]/.test(block);
  return (startsAtOnce ? /^[\w"-]+ ?:/m : /^[ \t]*["']?(paths|globs|applyTo|alwaysApply|blocking)["']? ?:/im).test(
    block,
  );
}

export function sourceOf(node: { position?: Root["position"] }, source: string): string {
  return source.slice(node.position?.start.offset, node.position?.end.offset);
}

/** A heading's words, without its `#` or its underline. */
export function innerSourceOf({ children }: { children: { position?: Root["position"] }[] }, source: string): string {
  if (children.length === 0) return "";
  return source.slice(children[0]?.position?.start.offset, children.at(-1)?.position?.end.offset);
}

export function lineOf(node: { position?: Root["position"] }): number {
  return node.position?.start.line ?? 1;
}
