import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

const QUICK_ACTIONS = `approve unapprove close reopen draft ready title target_branch rebase merge run_pipeline assign
  unassign assign_reviewer reviewer request_review label unlabel relabel lock unlock submit_review request_changes
  milestone subscribe unsubscribe todo done award react estimate spend shrug tableflip cc copy_metadata`;
const QUICK_ACTION = new RegExp(`^/(${QUICK_ACTIONS.split(/\s+/).join("|")})( .*)?$`, "gim");
const HARMLESS_TAG = /^<\/?(details|summary)( open)?>$/i;
const LIVE_TEXT = { mention: /(?<![\w/])@\w[\w./-]*/g, "issue link": /(?<!&)[#!]\d+\b/g };

function* walk(node: Nodes, inLink = false): Generator<[Nodes, boolean]> {
  yield [node, inLink];
  if (!("children" in node)) return;
  for (const child of node.children) yield* walk(child, inLink || node.type.startsWith("link"));
}

type Note = Readonly<{ stored: string; effects: readonly string[] }>;

/** Parsing is slow, and tests post the same notes many times. */
const notes = new Map<string, Note>();

/** What GitLab would store of a note, and what the note would set off. */
export function readNote(sent: string): Note {
  if (notes.size > 500) notes.clear();
  if (!notes.has(sent)) notes.set(sent, parseNote(sent.replaceAll("\r", "")));
  return notes.get(sent);
}

function parseNote(body: string): Note {
  const tree = fromMarkdown(body);
  const sourceOf = ({ position }: Nodes) => body.slice(position.start.offset, position.end.offset);
  const actions = tree.children.filter(({ type }) => type === "paragraph").flatMap((node) => quickActions(node, body));
  const effects = actions.map((action) => `quick action run: ${action[0]}`);
  for (const [node, inLink] of walk(tree)) {
    if (node.type.startsWith("image")) effects.push(`image: ${sourceOf(node)}`);
    if (node.type === "html") effects.push(...htmlEffects(node.value));
    if (node.type === "text" && !inLink) effects.push(...references(sourceOf(node).replace(/\\[!-/:-@[-`{-~]/g, " ")));
  }
  const cut = (text: string, { index, 0: line }: RegExpExecArray) =>
    text.slice(0, index) + text.slice(index + line.length + 1);
  return { stored: actions.reduceRight(cut, body).trimEnd(), effects };
}

/** Matches whose `index` counts from the body's start. */
function quickActions(paragraph: Nodes, body: string): RegExpExecArray[] {
  const { start, end } = paragraph.position;
  const from = start.offset - (start.column - 1);
  const code = [...walk(paragraph)].filter(([{ type }]) => type === "inlineCode").map(([{ position }]) => position);
  return [...body.slice(from, end.offset).matchAll(QUICK_ACTION)]
    .map((match) => Object.assign(match, { index: from + match.index }))
    .filter(({ index }) => !code.some((span) => span.start.offset < index && index < span.end.offset));
}

function htmlEffects(html: string): string[] {
  const visible = html.replace(/<!--.*?-->/gs, "");
  const tags = visible.match(/<[a-z/!?][^>]*>?/gi) ?? [];
  const foreign = tags.filter((tag) => !HARMLESS_TAG.test(tag)).map((tag) => `raw HTML: ${tag}`);
  return [...foreign, ...references(visible.replace(/<[^>]*>/g, " "))];
}

/** GitLab looks for references in rendered text, so a character entity hides none. */
function references(source: string): string[] {
  const text = source
    .replace(/https?:\/\/\S+/g, " ")
    .replace(/&#(x[\da-f]{1,4}|\d{1,5});/gi, (_, code) => String.fromCodePoint(Number(code.replace(/^x/i, "0x"))));
  return Object.entries(LIVE_TEXT).flatMap(([kind, pattern]) =>
    (text.match(pattern) ?? []).map((hit) => `${kind}: ${hit}`),
  );
}

export function suggestionIn(body: string): { above: number; below: number; text: string } | undefined {
  for (const [node] of walk(fromMarkdown(body))) {
    const match = node.type === "code" && /^suggestion(?::-(\d+)\+(\d+))?$/.exec(node.lang ?? "");
    if (!match) continue;
    const [above, below] = [match[1], match[2]].map((count) => Math.min(Number(count ?? 0), 100));
    return { above, below, text: node.value };
  }
}
