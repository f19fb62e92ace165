import { onlyId, splitId } from "./team-id.ts";

const DELIMITER_CELL = /^:?-+:?$/;

export function isTable(text: string): boolean {
  return delimiterIndex(text.split("\n")) > 0;
}

/** Where the line under a table's header is, or -1 without a table. */
export function delimiterIndex(lines: string[]): number {
  return lines.findIndex(
    (line, index) => index > 0 && line.includes("|") && cellsOf(line).every((cell) => DELIMITER_CELL.test(cell)),
  );
}

/** A row as a sentence: each cell after its column's name, and the row's id first if it has one. */
export function rowText(header: string, row: string): string {
  const [names, cells] = [cellsOf(header), cellsOf(row)];
  const idColumn = names.findIndex((name) => /^\W*(rule[ _-]?)?id\W*$/i.test(name));
  const at = Math.max(0, idColumn);
  const inCell = splitId(cells[at] ?? "");
  const whole = onlyId(cells[at] ?? "");
  const parts = cells
    .map((cell, index) => (index !== at ? cell : whole ? "" : inCell.text))
    .flatMap((cell, index) => (cell ? [names[index] ? `${names[index]}: ${cell}` : cell] : []));
  const id = whole ?? inCell.id;
  return `${id ? `${id}: ` : ""}${parts.join("; ")}`;
}

function cellsOf(line: string): string[] {
  const inner = line.replace(/^[\s>]*\|?/, "").trimEnd();
  return inner
    .replace(/(?<!\\)\|$/, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll("\\|", "|"));
}
