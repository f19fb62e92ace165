import toolsText from "../../../prompts/tools/tools.md";
import type { Tool } from "../../ports/model.ts";
import { paragraphs, untrusted } from "../prompt/text.ts";

export type ToolResult = Awaited<ReturnType<Tool["run"]>>;

/** One section of `prompts/tools/tools.md`, with its `{{blanks}}` filled. */
export function wording(name: string, values: Record<string, number> = {}): string {
  const text = new RegExp(`^## ${name}\\s+(.+)`, "m").exec(toolsText)?.[1];
  if (text === undefined) throw new Error(`prompts/tools/tools.md has no section named ${name}.`);
  return text.replace(/\{\{(\w+)\}\}/g, (_, blank: string) => String(values[blank]));
}

export function result(kind: string, text: string, ...remarks: (string | false)[]): ToolResult {
  return { text: paragraphs(untrusted(kind, text), ...remarks), isError: false };
}

export function toolError(name: string, values?: Record<string, number>): ToolResult {
  return { text: wording(name, values), isError: true };
}
