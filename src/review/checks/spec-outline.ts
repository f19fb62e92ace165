import { splitLines, withoutBom } from "../../text/strings.ts";

/** A line of an OpenSpec file that is not blank. */
export interface Row {
  line: number;
  /** A heading's depth; 0 for any other line. */
  depth: number;
  text: string;
  /** Inside a code fence, where a heading is only an example. */
  fenced: boolean;
}

/** A heading, and the rows under it. */
export interface Section {
  head: Row;
  rows: Row[];
}

/** Reads as OpenSpec does, not as Markdown does: a heading starts in the first column, and a comment hides none. */
export function rowsOf(text: string): Row[] {
  let fence: string | undefined;
  // A lone CR ends a row, but not a line: findings are placed by git's numbers.
  const pieces = splitLines(withoutBom(text)).flatMap((whole, index) =>
    whole.split("\r").map((written) => ({ written, line: index + 1 })),
  );
  return pieces.flatMap(({ written, line }) => {
    const row = written.trim();
    const marks = /^(`{3,}|~{3,})/.exec(row)?.[0];
    const fenced = Boolean(fence ?? marks);
    if (!fence) fence = marks;
    else if (marks === row && marks.startsWith(fence)) fence = undefined;
    const depth = fenced ? 0 : (/^(#{1,6}(?=\s)|###(?=Requirement:))/i.exec(written)?.[0].length ?? 0);
    return row ? [{ line, depth, text: row.slice(depth).trim(), fenced }] : [];
  });
}

/** Each section runs up to the next row that starts one or ends one. */
export function sectionsOf(rows: Row[], starts: (row: Row) => boolean, ends = starts): Section[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  for (const row of rows) {
    if (starts(row)) {
      open = { head: row, rows: [] };
      sections.push(open);
    } else if (ends(row)) open = undefined;
    else open?.rows.push(row);
  }
  return sections;
}

/** The sections that the headings of one depth open. */
export function sectionsAt(rows: Row[], depth: number): Section[] {
  return sectionsOf(
    rows,
    (row) => row.depth === depth,
    (row) => row.depth > 0 && row.depth < depth,
  );
}

export function isRequirement({ depth, text }: Row): boolean {
  return depth === 3 && /^Requirement:./i.test(text);
}

export function requirementsOf(rows: Row[]): Section[] {
  return sectionsOf(rows, isRequirement, ({ depth }) => depth === 2);
}

/** What follows `Requirement:` or `Scenario:` in a heading, or in a list item that quotes one. */
export function nameIn({ text, depth }: Row): string {
  if (depth === 4) return text.replace(/^Scenario:\s*|[ \t]#+$/gi, "").trim();
  const name = text.replace(/^.*?Requirement:/i, "");
  return (depth === 0 ? name.replace(/`$/, "") : name).trim();
}
