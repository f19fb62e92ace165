import { redact } from "../../secrets/redact.ts";
import { truncate } from "../../text/strings.ts";
import { inert, visible } from "./hidden.ts";
import { codeSpan, escapeLine } from "./inline.ts";

const OPENING_FENCE = /^([ \t]*)(`{3,}(?=[^`]*$)|~{3,})[ \t]*(\S*)/;
const LIST_ITEM = /^(?:[-*+]|(\d{1,9})[.)])\s+(?=\S)/;

// An allow-list, because hosts act on some info strings: suggestions, diagrams, queries.
const HIGHLIGHTED_LANGUAGES = new Set(
  `bash c cpp cs csharp css dart diff dockerfile go hcl html ini java javascript js json jsx kotlin kt php py python rb
  ruby rs rust scala sh shell sql swift toml ts tsx typescript xml yml`.split(/\s+/),
);

interface Fenced {
  markdown: string;
  lastRow: number;
}

/** For terminals, logs and status descriptions: no escape sequence, hidden character or key. Line breaks stay. */
export function plain(text: string): string {
  // Redact first: a key that has been escaped or cut would not be recognised by `makeSafe`.
  return inert(redact(visible(text.replace(/[\v\f\x85\u2028\u2029]/g, "\n"))));
}

/**
 * Untrusted text as Markdown that keeps its paragraphs, code and flat lists. All other syntax is escaped. It may
 * follow a label on the same line. `maxLength` counts the text before it is escaped.
 */
export function prose(text: string, maxLength = Infinity): string {
  const rows = truncate(plain(text).trim(), maxLength).split("\n");
  const output: string[] = [];
  let fencesClose = true;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] ?? "";
    const fence: Fenced | null | undefined = fencesClose ? fencedAt(rows, at) : undefined;
    // After an unclosed fence, code and text cannot be told apart, so the rest is treated as text.
    if (fence === null) fencesClose = false;
    if (output.length === 0 && (fence || LIST_ITEM.test(row))) output.push("", "");
    if (fence && output.at(-1) !== "") output.push("");
    if (fence) output.push(fence.markdown, "");
    else if (row.trim() || output.at(-1) !== "") output.push(textRow(row.trim()));
    at = fence?.lastRow ?? at;
  }
  return output.join("\n");
}

/** The same as `prose`, on one line. */
export function line(text: string, maxLength = Infinity): string {
  return escapeLine(truncate(plainLine(text), maxLength));
}

/** An inline code span for any text. */
export function code(text: string, maxLength = Infinity): string {
  return codeSpan(truncate(plainLine(text), maxLength) || " ");
}

/** A fenced block that `text` cannot close. `text` is taken as it is. */
export function fenced(text: string, info = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${info}\n${text === "" ? "" : `${text}\n`}${fence}`;
}

/** The info string that highlights a language or file extension; empty when it is not known to be harmless. */
export function highlighting(language: string): string {
  // `yaml` is kept for the FIX_LIST, so that a script can find it by its fence.
  const name = language.toLowerCase().replace(/^yaml$/, "yml");
  return HIGHLIGHTED_LANGUAGES.has(name) ? name : "";
}

function plainLine(text: string): string {
  return plain(text).replace(/\s+/g, " ").trim();
}

function textRow(row: string): string {
  const item = LIST_ITEM.exec(row);
  if (!item) return escapeLine(row);
  return `${item[1] ? `${item[1]}.` : "-"} ${escapeLine(row.slice(item[0].length))}`;
}

/** Undefined when no fence opens at this row; null when one opens and never closes. */
function fencedAt(rows: string[], first: number): Fenced | null | undefined {
  const [, indent = "", fence, language = ""] = OPENING_FENCE.exec(rows[first] ?? "") ?? [];
  if (!fence) return undefined;
  const body: string[] = [];
  for (let at = first + 1; at < rows.length; at++) {
    const row = rows[at] ?? "";
    if (row.trim().startsWith(fence) && /^(?:`+|~+)$/.test(row.trim())) {
      return { markdown: fenced(body.join("\n"), highlighting(language)), lastRow: at };
    }
    body.push(row.startsWith(indent) ? row.slice(indent.length) : row);
  }
  return null;
}
