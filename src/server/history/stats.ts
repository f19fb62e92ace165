import * as z from "zod";
import type { Sql } from "../../ports/sql.ts";
import { globMatcher } from "../../text/glob.ts";
import {
  addCounts,
  addRow,
  type Counts,
  countOf,
  cover,
  DAY_MS,
  noTotals,
  OUTCOMES,
  type Outcome,
  periodStart,
  type TotalsRow,
} from "./totals.ts";

/** Days since 1970, both included, and a glob. Null sets no limit. */
export interface Filter {
  since: number | null;
  until: number | null;
  project: string | null;
}

const LAST_DAY = 3_000_000;

/** A function, so that no schema is built when a Worker starts. */
export function statsSchema() {
  const count = z.int().min(0);
  const figures = {
    reviews: count.describe("Reviews that reached their report. For a reviewer or a rule, those that it was part of."),
    usd: z.number().describe("All spending on models, with commands and with jobs that failed or were overtaken."),
    findings: z
      .object({
        posted: count.describe("The sum of the other counts."),
        fixed: count,
        dismissed: count.describe("Dismissed by a person, or withdrawn by the bot."),
        deferred: count,
        resolved: count.describe("A person resolved the thread without a fix or a command."),
        open: count,
        merged_open: count.describe("Still open when the merge request was merged."),
        closed_open: count.describe("Still open when the merge request was closed without merging."),
      })
      .describe("Findings that were first posted in the range, by their outcome today."),
    fix_rate: z.number().min(0).max(1).nullable().describe("Fixed, of those no longer open. Null if there are none."),
    feedback: z.object({ up: count, down: count }).describe("Thumbs and likes on the findings' threads."),
  };
  const date = z.string().describe("A day in UTC, as YYYY-MM-DD.");
  const seconds = z.number().nullable().describe("Rounded up to the end of a band. Null if there is no review.");
  const ownUsd = z.number().nullable().describe("The cost of its own conversations. Null if that is not known.");
  return z
    .object({
      since: date.nullable(),
      until: date.nullable(),
      project: z.string().nullable(),
      ...figures,
      commands_usd: z.number().describe("The part of `usd` that commands and replies cost."),
      critical_merged: count.describe("Critical findings that were merged neither fixed nor dismissed."),
      overrides: count,
      time_to_report: z.object({ median_seconds: seconds, p90_seconds: seconds }),
      failures: z.object({ total: count, by_cause: z.array(z.object({ cause: z.string(), count })) }),
      by_project: z.array(z.object({ project: z.string(), ...figures })),
      by_reviewer: z.array(z.object({ reviewer: z.string(), ...figures, usd: ownUsd })),
      by_rule: z.array(z.object({ rule: z.string(), ...figures, usd: z.null().describe("Rules share one call.") })),
      by_week: z.array(z.object({ week: date.describe("Its Monday."), ...figures })),
    })
    .meta({ title: "mergejury statistics" });
}

export type Stats = z.infer<ReturnType<typeof statsSchema>>;
export type Figures = Pick<Stats, "reviews" | "usd" | "findings" | "fix_rate" | "feedback">;

export function dateOf(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

/** The SQL condition on `project` for a filter, and the value to bind to it. */
export function projectCondition(sql: Sql, { project }: Filter): [string, string | null] {
  if (project === null) return ["? IS NULL", null];
  const matches = globMatcher([project], { nocase: true, anchored: true });
  const known = sql.run<{ project: string }>("SELECT DISTINCT project FROM totals WHERE days = 49");
  const names = known.map((row) => row.project).filter((name) => name === project || matches(name));
  return ["+project IN (SELECT value FROM json_each(?))", JSON.stringify([project, ...names])];
}

export function readStats(sql: Sql, filter: Filter): Stats {
  const [start, end] = [filter.since ?? -LAST_DAY, (filter.until ?? LAST_DAY) + 1];
  const [condition, projects] = projectCondition(sql, filter);
  const where = `WHERE days = ? AND start >= ? AND start < ? AND ${condition}`;
  const rows = <Row>(columns: string, run: [number, number, number]): Row[] =>
    sql.run<Row>(`SELECT ${columns} FROM totals ${where}`, ...run, projects);
  const sum = noTotals();
  const [byProject, byWeek] = [new Map<string, Counts>(), new Map<number, Counts>()];
  // One period at a time, so that few rows are in memory at once.
  for (const [days, from, to] of cover(start, end)) {
    for (const { start: day } of rows<{ start: number }>("DISTINCT start", [days, from, to])) {
      for (const row of rows<TotalsRow>("*", [days, day, day + 1])) {
        addRow(sum, row);
        addTo(byProject, row.project, JSON.parse(row.overall));
      }
    }
  }
  for (const run of cover(start, end, [7, 1])) {
    const periods = sql.run<{ start: number; list: string }>(
      `SELECT start, group_concat(overall) AS list FROM totals ${where} GROUP BY start`,
      ...run,
      projects,
    );
    for (const { start: day, list } of periods)
      for (const counts of JSON.parse(`[${list}]`)) addTo(byWeek, periodStart(day, 7), counts);
  }

  const parts = (kind: string): [string, Counts][] =>
    [...sum.parts]
      .filter(([part]) => part.startsWith(`${kind}:`))
      .map(([part, counts]): [string, Counts] => [part.slice(kind.length + 1), counts])
      .sort(byName);
  const causes = parts("cause").map(([cause, counts]) => ({ cause, count: countOf(counts, "failures") }));
  return {
    since: filter.since === null ? null : dateOf(filter.since),
    until: filter.until === null ? null : dateOf(filter.until),
    project: filter.project,
    ...figuresOf(sum.overall),
    commands_usd: figuresOf(sum.parts.get("purpose:command") ?? []).usd,
    critical_merged: countOf(sum.overall, "criticalMerged"),
    overrides: countOf(sum.overall, "overrides"),
    time_to_report: { median_seconds: percentile(parts("time"), 0.5), p90_seconds: percentile(parts("time"), 0.9) },
    failures: { total: countOf(sum.overall, "failures"), by_cause: causes.sort((a, b) => b.count - a.count) },
    by_project: [...byProject].sort(byName).map(([project, counts]) => ({ project, ...figuresOf(counts) })),
    by_reviewer: parts("reviewer").map(([reviewer, counts]) => {
      const figures = figuresOf(counts);
      return { reviewer, ...figures, usd: figures.usd || null };
    }),
    by_rule: parts("rule").map(([rule, counts]) => ({ rule, ...figuresOf(counts), usd: null })),
    by_week: [...byWeek].sort(byName).map(([day, counts]) => ({ week: dateOf(day), ...figuresOf(counts) })),
  };
}

export function fixRate({ posted, open, fixed }: Figures["findings"]): number | null {
  return posted > open ? fixed / (posted - open) : null;
}

function figuresOf(counts: Counts): Figures {
  const outcomes = OUTCOMES.map((outcome) => [outcome, countOf(counts, outcome)] as const);
  const posted = outcomes.reduce((sum, [, count]) => sum + count, 0);
  const findings = { posted, ...(Object.fromEntries(outcomes) as Record<Outcome, number>) };
  return {
    reviews: countOf(counts, "reviews"),
    usd: countOf(counts, "nanoUsd") / 1e9,
    findings,
    fix_rate: fixRate(findings),
    feedback: { up: countOf(counts, "up"), down: countOf(counts, "down") },
  };
}

function percentile(bands: [string, Counts][], share: number): number | null {
  const sorted = bands.map(([end, counts]) => [Number(end), countOf(counts, "reviews")] as const).sort(byName);
  let left = share * sorted.reduce((sum, [, count]) => sum + count, 0);
  for (const [end, count] of sorted) {
    left -= count;
    if (left <= 0) return end;
  }
  return null;
}

function addTo<Key>(sums: Map<Key, Counts>, key: Key, counts: Counts): void {
  const sum = sums.get(key);
  if (sum) addCounts(sum, counts);
  else sums.set(key, [...counts]);
}

function byName<Key>([a]: readonly [Key, unknown], [b]: readonly [Key, unknown]): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
