import { splitLines } from "../../../text/strings.ts";

export interface TomlEntry {
  table: string;
  key: string;
  /** As written, without comments; an array's lines are joined. */
  value: string;
}

const STRING_OR_COMMENT = /"[^"]*"|'[^']*'|#.*/g;

/** As much of TOML as manifests use to list dependencies. It never fails: a line that it cannot read is left out. */
export function tomlEntries(text: string): TomlEntry[] {
  const entries: TomlEntry[] = [];
  let [table, depth] = ["", 0];
  for (const row of splitLines(text)) {
    const line = row.replace(STRING_OR_COMMENT, (found) => (found.startsWith("#") ? "" : found)).trim();
    const open = depth > 0 ? entries.at(-1) : undefined;
    const equals = line.indexOf("=");
    if (open) open.value += line;
    else if (line.startsWith("[")) table = line.replace(/[[\]"'\s]/g, "");
    else if (equals > 0)
      entries.push({ table, key: line.slice(0, equals).replace(/["'\s]/g, ""), value: line.slice(equals + 1).trim() });
    else continue;
    const bare = line.replace(STRING_OR_COMMENT, "");
    depth = Math.max(0, depth + bare.split(/[[{]/).length - bare.split(/[\]}]/).length);
  }
  return entries;
}

export function stringsIn(value: string): string[] {
  return [...value.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, double, single]) => double ?? single ?? "");
}
