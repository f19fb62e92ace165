import { DRY_RUN_KEPT_MS } from "../../merge-request/context/dry-run.ts";
import type { Sql } from "../../ports/sql.ts";
import { findMergeRequest, readList, readMergeRequest, readRuleTexts, readTokens } from "./lists.ts";
import type { HistoryRecord } from "./records.ts";
import { migrate } from "./schema.ts";
import { readStats } from "./stats.ts";
import { addRow, DAY_MS, dayOf, TotalsChange, type TotalsRow } from "./totals.ts";
import { writeRecords } from "./write.ts";

export const PILOT_DAYS = DRY_RUN_KEPT_MS / DAY_MS;

const QUERIES = {
  stats: readStats,
  list: readList,
  mergeRequest: readMergeRequest,
  find: findMergeRequest,
  ruleTexts: readRuleTexts,
  tokens: readTokens,
};

export type QueryName = keyof typeof QUERIES;
export type QueryInput<Name extends QueryName> = WithoutFirst<Parameters<(typeof QUERIES)[Name]>>;
type WithoutFirst<All> = All extends [unknown, ...infer Rest] ? Rest : never;
export type QueryAnswer<Name extends QueryName> = ReturnType<(typeof QUERIES)[Name]>;

/** Plain data, so that it can be sent to a Durable Object. */
export interface HistoryQuery {
  name: QueryName;
  input: QueryInput<QueryName>;
}
export type HistoryAnswer = QueryAnswer<QueryName>;

export interface HistoryOptions {
  now(): number;
  /** `HISTORY_DAYS`. */
  days: number;
}

/** Every review, finding, override and failure of one deployment. */
export class ReviewHistory {
  readonly #sql: Sql;
  readonly #options: HistoryOptions;

  constructor(sql: Sql, options: HistoryOptions) {
    this.#sql = sql;
    this.#options = options;
    migrate(sql);
  }

  /** Stores all of the records or none. Harmless to repeat. */
  write(records: readonly HistoryRecord[]): void {
    const [start, pilotStart] = [this.#start(), this.#pilotStart()];
    const kept = records.filter(({ kind, at }) => at >= (kind === "pilot" ? pilotStart : start));
    this.#sql.transaction(() => writeRecords(this.#sql, kept));
  }

  read({ name, input }: HistoryQuery): HistoryAnswer {
    return (QUERIES[name] as (sql: Sql, ...input: unknown[]) => HistoryAnswer)(this.#sql, ...input);
  }

  /** Deletes what is too old, one day of it at most. True if it should be called again. */
  prune(): boolean {
    const sql = this.#sql;
    return sql.transaction(() => {
      sql.run("DELETE FROM records WHERE list = 'pilot' AND first_at < ?", this.#pilotStart());
      const [oldest] = sql.run<{ at: number | null }>("SELECT min(first_at) AS at FROM records");
      const end = Math.min(this.#start(), (dayOf(oldest?.at ?? Infinity) + 1) * DAY_MS);
      const change = new TotalsChange();
      const expired = sql.run<TotalsRow>("SELECT * FROM totals WHERE days = 1 AND start < ?", dayOf(end));
      for (const row of expired) addRow(change.of(row.start, row.project), row, -1);
      change.save(sql);
      sql.run("DELETE FROM records WHERE first_at < ?", end);
      for (const table of ["merge_requests", "rules", "tokens"]) sql.run(`DELETE FROM ${table} WHERE at < ?`, end);
      return end < this.#start();
    });
  }

  #start(): number {
    return (dayOf(this.#options.now()) - Math.ceil(this.#options.days)) * DAY_MS;
  }

  #pilotStart(): number {
    return Math.max(this.#start(), this.#options.now() - DRY_RUN_KEPT_MS);
  }
}
