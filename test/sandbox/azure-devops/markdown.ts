import { fromMarkdown } from "mdast-util-from-markdown";
import { readNote } from "../gitlab/markdown.ts";

const MENTION = /@<[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}>/gi;

/** What a comment would set off. A plain `@name` and a line such as `/close` do nothing on this host. */
export function effectsOf(content: string): string[] {
  const shared = readNote(content).effects.filter((effect) => !/^(quick action|mention)/.test(effect));
  // No source says that code spares a mention, so here it does not.
  const mentions = (content.match(MENTION) ?? []).map((mention) => `mention: ${mention}`);
  return [...shared.map((effect) => effect.replace(/^issue link/, "work item or pull request link")), ...mentions];
}

export function suggestionIn(content: string): string | undefined {
  const blocks = fromMarkdown(content).children.filter((node) => node.type === "code");
  return blocks.find(({ lang }) => lang === "suggestion")?.value;
}
