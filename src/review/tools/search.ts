import * as z from "zod";
import { redactAt } from "../../secrets/redact.ts";
import { globMatcher, globProblem } from "../../text/glob.ts";
import { oneLine, splitLines, truncate, wellFormed } from "../../text/strings.ts";
import { untrusted } from "../prompt/text.ts";
import { result, type ToolResult, toolError, wording } from "./result.ts";
import type { SearchIndex } from "./search-index.ts";

const MAX_MATCHES = 50;
const MAX_EXCERPT_LENGTH = 160;
const MAX_NAMED_FILES = 25;
const MAX_OFFSET = 10_000;
/** Once the page is full, matches are counted in this many files. */
const MAX_COUNTED_FILES = 200;

const DECLARES =
  "class|struct|interface|enum|trait|type|typedef|record|object|module|namespace|protocol|function|func|fun|fn|def|sub|macro|define|const|let|var|val|table";
const NOT_A_TYPE = "return|await|new|throw|else|yield|case|if|not|and|or|in|assert|go|defer|import|from|print|echo";

export const searchInput = z.object({
  query: z.string(),
  whole_word: z.boolean().nullish(),
  definitions_first: z.boolean().nullish(),
  glob: z.string().nullish(),
  offset: z.int().nullish(),
});

interface Match {
  path: string;
  /** The line's number and text. */
  row: string;
}

export async function search(
  openIndex: () => Promise<SearchIndex>,
  input: z.output<typeof searchInput>,
): Promise<ToolResult> {
  const { query, glob } = input;
  if (!/^.{2,200}$/.test(query) || (glob && globProblem(glob))) return toolError("bad-search");
  const index = await openIndex();
  const isWanted = glob ? globMatcher([glob]) : (): boolean => true;
  const candidates = index.candidates(query, input.whole_word ?? false).filter(({ path }) => isWanted(path));
  const offset = Math.min(Math.max(0, input.offset ?? 0), MAX_OFFSET);
  const end = offset + MAX_MATCHES;
  const pattern = patternOf(query, input.whole_word ?? false);
  const definition = input.definitions_first ? definitionOf(query) : null;
  const definitions: Match[] = [];
  const others: Match[] = [];
  const counts = new Map<string, number>();
  let unread = candidates.length;
  for await (const [path, text] of index.read(candidates)) {
    unread--;
    // The redacted text is searched, so that repeated searches cannot reveal a key.
    for (const [number, line] of splitLines(pattern.test(text) ? redactAt(path, text) : "").entries()) {
      const column = line.search(pattern);
      if (column < 0) continue;
      counts.set(path, (counts.get(path) ?? 0) + 1);
      const list = definition?.test(line.slice(0, 2 * MAX_EXCERPT_LENGTH).trim()) ? definitions : others;
      // Joining copies the excerpt. A slice would keep the whole file in memory.
      if (list.length < end) list.push({ path, row: [number + 1, excerpt(line, column)].join(": ") });
    }
    const isPageFull = definitions.length + others.length >= end && (!definition || definitions.length > 0);
    if (isPageFull && counts.size >= MAX_COUNTED_FILES) break;
  }
  const seen = [...definitions, ...others].slice(0, end);
  const page = seen.slice(offset);
  for (const { path } of seen) counts.set(path, (counts.get(path) ?? 0) - 1);
  return result(
    "matches",
    page.map(({ path, row }, at) => (path === page[at - 1]?.path ? ` ${row}` : `${oneLine(path)}:${row}`)).join("\n"),
    page.length === 0 && wording("nothing-found"),
    remainder(counts, end),
    unread > 0 && wording("more-files", { count: unread }),
    index.partial && wording("partial"),
  );
}

function remainder(counts: Map<string, number>, offset: number): string | false {
  const files = [...counts].filter(([, count]) => count > 0);
  if (files.length === 0) return false;
  const count = files.reduce((sum, [, matches]) => sum + matches, 0);
  const named = files.slice(0, MAX_NAMED_FILES).map(([path, matches]) => `${oneLine(path)} (${matches})`);
  return `${wording("more-matches", { count, files: files.length, offset })}\n${untrusted("files", named.join("\n"))}`;
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** A whole word has no letter, digit or underscore next to an end that is one itself. */
function patternOf(query: string, wholeWord: boolean): RegExp {
  const edge = (end: RegExp): string => (wholeWord && end.test(query) ? "\\b" : "");
  return new RegExp(edge(/^\w/) + escaped(query) + edge(/\w$/), "i");
}

/** Matches a trimmed line that looks like a declaration of the query's last name, in most languages. */
function definitionOf(query: string): RegExp {
  const name = `${escaped(query.match(/\w+/g)?.at(-1) ?? query)}\\b`;
  const forms = [
    // class Name, func (r *T) Name
    `\\b(?:${DECLARES})[\\s*]+(?:\\([^)]*\\)\\s*|\\w+\\.)?${name}`,
    // static int *Name(, public string Name {
    `^(?!(?:${NOT_A_TYPE})\\b)(?:\\w(?:[\\w.<>[\\],*&?]|::)*\\s+)+(?:[*&]+\\s*)?(?:\\w+::)*${name}\\s*[({=]`,
    // name(a, b) {, NAME = 1
    `^${name}\\s*(?:\\([^()]*\\)[^;()]*\\{$|:?=(?!=))`,
  ];
  return new RegExp(forms.join("|"), "i");
}

/** The part of a line around the match. */
function excerpt(line: string, column: number): string {
  const isInReach = line.trim().length <= MAX_EXCERPT_LENGTH || column < MAX_EXCERPT_LENGTH / 2;
  const text = isInReach ? line.trim() : `…${line.slice(column - MAX_EXCERPT_LENGTH / 4).trim()}`;
  return wellFormed(truncate(text, MAX_EXCERPT_LENGTH));
}
