import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { parse } from "yaml";
import { REPOSITORY_URL } from "./sample.ts";

const OWN_HTML = /^(?:<details>\n<summary>[^<>]*<\/summary>|<\/details>)$/;
const OWN_HEADING =
  /^(?:Merge gate: .*|Repository scan|⏳ .* in progress|FIX_LIST|Risk profile|Project summary|Findings: .*|Questions for the author|Fixed since the last review|Disputed)$/;

const IN_RAW_TEXT = {
  "quick action": /^\/\w+(?:\s|$)/m,
  "hidden character":
    /[^\P{Cc}\n\t]|[\u00ad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]|\p{Cs}/u,
  "forged marker": /<!--\s*mergejury/i,
  "Azure DevOps mention": /@<[0-9a-f-]{36}>/i,
  "pipeline command": /##vso\[/i,
};

const IN_RENDERED_TEXT = {
  mention: /@[\w.-]*\w/,
  reference: /[#!$&]\d|[~%]["\w]|\[(?:issue|epic|work_item):|\[\[/,
  commit: /\b[0-9a-f]{7,40}\b/,
  autolink: /\w:\/\/|www\./i,
  table: /^ *\|? *:?-+:? *\|[-:| ]*$/m,
};

function nodesOf(node: Nodes): Nodes[] {
  return [node, ...("children" in node ? node.children.flatMap(nodesOf) : [])];
}

/** What a reader sees, without the markup. */
export function rendered(markdown: string): string {
  return nodesOf(fromMarkdown(markdown))
    .map((node) => ("value" in node ? node.value : ""))
    .join("");
}

/** Everything in a comment that either host would act on, judged by a Markdown parser and the hosts' own rules. */
export function liveParts(body: string): string[] {
  const nodes = nodesOf(fromMarkdown(body));
  const html = nodes.flatMap((node) => (node.type === "html" ? [node.value] : []));
  const opened = html.filter((tag) => tag.startsWith("<details>")).length;
  return [
    ...matching(IN_RAW_TEXT, body),
    ...nodes.flatMap((node) => faultsOf(node, body)),
    ...(opened * 2 === html.length ? [] : ["unbalanced fold"]),
  ];
}

export function parseFixList(body: string, version: "1.1" | "1.2" = "1.2") {
  const blocks = nodesOf(fromMarkdown(body)).filter((node) => node.type === "code" && node.lang === "yaml");
  const [block] = blocks;
  if (blocks.length !== 1 || block?.type !== "code") throw new Error(`${blocks.length} YAML blocks`);
  return parse(block.value, { version });
}

function faultsOf(node: Nodes, body: string): string[] {
  const source = body.slice(node.position?.start.offset, node.position?.end.offset);
  const unless = (fine: boolean) => (fine ? [] : [`${node.type}: ${source}`]);
  switch (node.type) {
    case "text":
      // A host leaves an escaped sigil alone, but acts on one that is spelled as an entity.
      return matching(IN_RENDERED_TEXT, decodeEntities(source.replace(/\\[!-/:-@[-`{-~]/g, "•")));
    case "html":
      return unless(OWN_HTML.test(node.value));
    case "link":
      return unless(node.url.startsWith(`${REPOSITORY_URL}/-/`));
    case "heading":
      return unless(source.startsWith("##") && OWN_HEADING.test(source.replace(/^#+ /, "")));
    case "code":
      return unless(/\n *`{3,}$/.test(source) && !/^(?:suggestion$|mermaid|math|plantuml)/.test(node.lang ?? ""));
    default:
      return unless(!/image|definition|Reference|blockquote/.test(node.type));
  }
}

function decodeEntities(text: string): string {
  return text.replace(/&#?\w+;/g, (entity) => rendered(entity));
}

function matching(patterns: Record<string, RegExp>, text: string): string[] {
  return Object.entries(patterns).flatMap(([name, pattern]) => (pattern.test(text) ? [`${name}: ${text}`] : []));
}
