import notesText from "../../../prompts/panel/notes.md";
import { oneLine } from "../../text/strings.ts";

const NOTES = new Map(
  notesText
    .split(/^## /m)
    .slice(1)
    .map((section) => [section.slice(0, section.indexOf("\n")).trim(), section.slice(section.indexOf("\n")).trim()]),
);

const MAX_NAMED_FILES = 400;

/** One section of `prompts/panel/notes.md`, with its `{{blanks}}` filled. */
export function note(name: string, values: Record<string, string | number> = {}): string {
  const text = NOTES.get(name);
  if (text === undefined) throw new Error(`prompts/panel/notes.md has no section named ${name}.`);
  return text.replace(/\{\{(\w+)\}\}/g, (_, blank: string) => String(values[blank]));
}

/** Marks other people's text as data. The text can neither close its tag nor open one of ours. */
export function untrusted(kind: string, text: string): string {
  return text.trim() && `<untrusted_data kind="${kind}">\n${defuseTags(text)}\n</untrusted_data>`;
}

export function defuseTags(text: string): string {
  return text.replace(/<(?=\s{0,9}\/?\s{0,9}(?:untrusted_data|rules\s+tier))/gi, "&lt;");
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.flatMap((part) => (part ? [part.trimEnd()] : [])).join("\n\n");
}

/** A note and the files that it introduces; nothing if there are none. */
export function fileList(name: string, entries: string[], values: Record<string, number> = {}): string {
  const named = entries.slice(0, MAX_NAMED_FILES).map(oneLine);
  if (entries.length > named.length) named.push(`(+${entries.length - named.length})`);
  return entries.length > 0 ? `${note(name, values)}\n${untrusted("files", named.join("\n"))}` : "";
}
