import type { Sql } from "../../ports/sql.ts";
import { insertAll } from "./rows.ts";

export const DAY_MS = 86_400_000;
/** Sums are kept for periods of these many days, so that any range is a few rows for each project. */
const PERIODS = [49, 7, 1] as const;
/** 5 January 1970 was a Monday. Every period of a week or more starts on one. */
const FIRST_MONDAY = 4;

export const OUTCOMES = ["fixed", "dismissed", "deferred", "resolved", "open", "merged_open", "closed_open"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Stored by position, so a new one goes at the end. Money is in whole billionths of a dollar, which add exactly. */
const COUNTERS = ["reviews", "nanoUsd", ...OUTCOMES, "up", "down", "failures", "overrides", "criticalMerged"] as const;
export type Counter = (typeof COUNTERS)[number];
export type Counts = number[];

/** What is counted apart: `time` by the upper end of a band of seconds, and `purpose` for spending. */
export type Part = `${"reviewer" | "rule" | "cause" | "time" | "purpose"}:${string}`;

export interface Totals {
  overall: Counts;
  parts: Map<Part, Counts>;
}

export interface TotalsRow {
  start: number;
  project: string;
  overall: string;
  parts: string;
}

const POSITIONS = Object.fromEntries(COUNTERS.map((name, index) => [name, index])) as Record<Counter, number>;

export function countOf(counts: Counts, counter: Counter): number {
  return counts[POSITIONS[counter]] ?? 0;
}

export function increase(counts: Counts, counter: Counter, amount: number): void {
  const position = POSITIONS[counter];
  while (counts.length <= position) counts.push(0);
  counts[position] = (counts[position] ?? 0) + amount;
}

export function addCounts(sum: Counts, counts: Counts, sign = 1): void {
  for (let index = 0; index < counts.length; index++) sum[index] = (sum[index] ?? 0) + sign * (counts[index] ?? 0);
}

export function partOf({ parts }: Totals, part: Part): Counts {
  let counts = parts.get(part);
  if (!counts) {
    counts = [];
    parts.set(part, counts);
  }
  return counts;
}

export function noTotals(): Totals {
  return { overall: [], parts: new Map() };
}

export function addRow(sum: Totals, row: TotalsRow, sign = 1): void {
  addTotals(sum, JSON.parse(row.overall), JSON.parse(row.parts), sign);
}

function addTotals(sum: Totals, overall: Counts, parts: Iterable<[Part, Counts]>, sign = 1): void {
  addCounts(sum.overall, overall, sign);
  for (const entry of parts) addCounts(partOf(sum, entry[0]), entry[1], sign);
}

/** Whole days since 1970, in UTC. */
export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS);
}

export function periodStart(day: number, days: number): number {
  return FIRST_MONDAY + Math.floor((day - FIRST_MONDAY) / days) * days;
}

/** The fewest runs of whole periods that cover the days from `start` up to, but without, `end`. */
export function cover(start: number, end: number, periods: readonly number[] = PERIODS): [number, number, number][] {
  const [days, ...shorter] = periods;
  if (days === undefined || start >= end) return [];
  const [from, to] = [periodStart(start + days - 1, days), periodStart(end, days)];
  if (from >= to) return cover(start, end, shorter);
  return [...cover(start, from, shorter), [days, from, to], ...cover(to, end, shorter)];
}

/** Changes to the stored sums, gathered so that each row is written once. */
export class TotalsChange {
  /** By day, then by project. */
  readonly #days = new Map<number, Map<string, Totals>>();

  of(day: number, project: string): Totals {
    const projects = this.#days.get(day) ?? new Map<string, Totals>();
    const totals = projects.get(project) ?? noTotals();
    this.#days.set(day, projects.set(project, totals));
    return totals;
  }

  /** Adds the changes to the rows of each period, the shortest first. The object is then used up. */
  save(sql: Sql, [days, ...longer]: readonly number[] = PERIODS.toReversed()): void {
    if (days === undefined) return;
    const next = new TotalsChange();
    for (const [start, projects] of this.#days) {
      if (longer[0] !== undefined)
        for (const [project, { overall, parts }] of projects)
          addTotals(next.of(periodStart(start, longer[0]), project), overall, parts);
      addToRows(sql, days, start, projects);
    }
    next.save(sql, longer);
  }
}

function addToRows(sql: Sql, days: number, start: number, changes: Map<string, Totals>): void {
  const isUsed = (counts: Counts): boolean => counts.some((count) => count !== 0);
  const where = "WHERE days = ? AND start = ? AND project IN (SELECT value FROM json_each(?))";
  for (const row of sql.run<TotalsRow>(
    `SELECT * FROM totals ${where}`,
    days,
    start,
    JSON.stringify([...changes.keys()]),
  ))
    addRow(changes.get(row.project) ?? noTotals(), row);
  const [rows, emptied]: [unknown[][], string[]] = [[], []];
  for (const [project, { overall, parts }] of changes) {
    const used = [...parts].filter(([, counts]) => isUsed(counts));
    if (isUsed(overall) || used.length > 0) rows.push([days, start, project, overall, used]);
    else emptied.push(project);
  }
  insertAll(sql, "totals", rows);
  if (emptied.length > 0) sql.run(`DELETE FROM totals ${where}`, days, start, JSON.stringify(emptied));
}
