import type { Figures, Stats } from "../history/stats.ts";
import { OUTCOMES } from "../history/totals.ts";

export type AnyFigures = Omit<Figures, "usd"> & { usd: number | null };

const FINDINGS = ["posted", ...OUTCOMES] as const;

/** The total, then each project, reviewer, rule and week. */
export function statsRows(stats: Stats): [by: string, name: string, figures: AnyFigures][] {
  type Row = [string, string, AnyFigures];
  return [
    ["total", "", stats],
    ...stats.by_project.map((row): Row => ["project", row.project, row]),
    ...stats.by_reviewer.map((row): Row => ["reviewer", row.reviewer, row]),
    ...stats.by_rule.map((row): Row => ["rule", row.rule, row]),
    ...stats.by_week.map((row): Row => ["week", row.week, row]),
  ];
}

export function statsCsv(stats: Stats): string {
  const header = ["by", "name", "reviews", "usd", ...FINDINGS, "fix_rate", "thumbs_up", "thumbs_down"];
  const rows = statsRows(stats).map(([by, name, { reviews, usd, findings, fix_rate, feedback }]) => [
    by,
    textCell(name),
    reviews,
    usd?.toFixed(6),
    ...FINDINGS.map((outcome) => findings[outcome]),
    fix_rate?.toFixed(4),
    feedback.up,
    feedback.down,
  ]);
  return [header, ...rows].map((row) => `${row.join(",")}\r\n`).join("");
}

/**
 * A spreadsheet runs a cell that opens with = + - or @, so that gets an apostrophe first. Some spreadsheets split at
 * semicolons, so the same goes for what follows one.
 */
function textCell(text: string): string {
  const inert = text.replace(/\p{Cc}+/gu, " ").replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
