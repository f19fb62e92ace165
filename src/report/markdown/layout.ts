import type { Result } from "../../domain/result.ts";
import type { Page } from "./links.ts";

/** How much of each list and text is shown. */
export interface Limits {
  /** Entries in each list. */
  items: number;
  /** Open findings. */
  findings: number;
  /** Characters in each piece of free text. */
  text: number;
}

/** What every section of the report is drawn from. */
export interface SectionInput {
  result: Result;
  page: Page;
  limits: Limits;
}

type OptionalText = string | false | null | undefined;

/** Each of these leaves out its empty parts, and is empty when they all are. */
export function blocks(...parts: OptionalText[]): string {
  return joined(parts, "\n\n");
}

export function dotted(...parts: OptionalText[]): string {
  return joined(parts, " · ");
}

export function bullets(parts: OptionalText[]): string {
  const items = parts.map((part) => part && `- ${part.trim().replace(/\n(?=[^\n])/g, "\n  ")}`);
  return joined(items, "\n");
}

export function section(heading: string, body: string): string {
  return body && `### ${heading}\n\n${body}`;
}

export function labelled(label: string, body: string): string {
  return body && `**${label}:**${body.startsWith("\n") ? "" : " "}${body}`;
}

export function titled(label: string, body: string): string {
  return body && `**${label}**\n\n${body}`;
}

/** `summary` is our own text. The blank lines are what makes a host read the body as Markdown. */
export function folded(summary: string, body: string): string {
  return body && `<details>\n<summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

/** A list that shows its first `unfolded` items and folds the rest. */
export function partlyFolded(items: string[], unfolded: number, join: (items: string[]) => string = bullets): string {
  return blocks(join(items.slice(0, unfolded)), folded("More", join(items.slice(unfolded))));
}

/** The first `limit` items, and a last entry that counts the rest. */
export function some<Item>(items: readonly Item[], limit: number, render: (item: Item) => string): string[] {
  const shown = items.slice(0, limit).map((item) => render(item));
  return items.length > limit ? [...shown, `${items.length - limit} more left out`] : shown;
}

function joined(parts: OptionalText[], separator: string): string {
  return parts.flatMap((part) => (part ? part.trim() || [] : [])).join(separator);
}
