import type { Sql } from "../../ports/sql.ts";

export const DAY_MS = 86_400_000;
/** Sums are kept for periods of these many days, so that any range is a few rows for each project. */
export const PERIODS = [49, 7, 1] as const;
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
  parts: Record<Part, Counts>;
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
  parts[part] ??= [];
  return parts[part];
}

export function addTotals(sum: Totals, totals: Totals, sign = 1): void {
  addCounts(sum.overall, totals.overall, sign);
  for (const part in totals.parts) addCounts(partOf(sum, part as Part), totals.parts[part as Part] ?? [], sign);
}

export function parseTotals(row: { overall: string; parts: string } | undefined): Totals {
  return row ? { overall: JSON.parse(row.overall), parts: JSON.parse(row.parts) } : { overall: [], parts: {} };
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
  readonly #days = new Map<string, { day: number; project: string; totals: Totals }>();

  of(day: number, project: string): Totals {
    const key = `${day} ${project}`;
    const entry = this.#days.get(key) ?? { day, project, totals: parseTotals(undefined) };
    this.#days.set(key, entry);
    return entry.totals;
  }

  save(sql: Sql): void {
    for (const days of PERIODS) {
      const periods = new TotalsChange();
      for (const { day, project, totals } of this.#days.values())
        addTotals(periods.of(periodStart(day, days), project), totals);
      for (const { day, project, totals } of periods.#days.values()) addToRow(sql, [days, day, project], totals);
    }
  }
}

function addToRow(sql: Sql, key: [number, number, string], change: Totals): void {
  const isEmpty = (counts: Counts): boolean => counts.every((count) => count === 0);
  if (isEmpty(change.overall) && Object.values(change.parts).every(isEmpty)) return;
  const where = "WHERE days = ? AND start = ? AND project = ?";
  const [row] = sql.run<{ overall: string; parts: string }>(`SELECT overall, parts FROM totals ${where}`, ...key);
  const sum = parseTotals(row);
  addTotals(sum, change);
  const parts = Object.entries(sum.parts).filter(([, counts]) => !isEmpty(counts));
  if (isEmpty(sum.overall) && parts.length === 0) sql.run(`DELETE FROM totals ${where}`, ...key);
  else {
    const values = [JSON.stringify(sum.overall), JSON.stringify(Object.fromEntries(parts))];
    sql.run("INSERT OR REPLACE INTO totals VALUES (?, ?, ?, ?, ?)", ...key, ...values);
  }
}
