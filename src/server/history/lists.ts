import type { Sql } from "../../ports/sql.ts";
import type { Entry, List, State } from "./entries.ts";
import type { MergeRequestName, TokenRecord } from "./records.ts";
import { type Filter, projectCondition } from "./stats.ts";
import { DAY_MS } from "./totals.ts";

export interface MergeRequestSummary extends Required<MergeRequestName> {
  state: State;
}

export interface Dated<Data extends Entry = Entry> {
  id: string;
  firstAt: number;
  at: number;
  entry: Data;
}

export interface Listed<Data extends Entry = Entry> extends Dated<Data> {
  mergeRequest: MergeRequestSummary;
}

export interface MergeRequestHistory extends MergeRequestSummary {
  /** Oldest first. */
  entries: Dated[];
}

/** Newest first. */
export function readList(sql: Sql, list: List, filter: Filter, limit: number, offset: number): Listed[] {
  const [condition, projects] = projectCondition(sql, filter);
  const rows = sql.run<MergeRequestSummary & Omit<Dated, "entry"> & { data: string }>(
    `SELECT key, m.project, title, url, state, r.id, first_at AS firstAt, r.at, data
     FROM (SELECT merge_request, kind, id FROM records
           WHERE list = ? AND first_at >= ? AND first_at < ? AND ${condition}
           ORDER BY first_at DESC LIMIT ? OFFSET ?) AS page
     CROSS JOIN records AS r USING (merge_request, kind, id)
     JOIN merge_requests AS m ON m.id = r.merge_request ORDER BY first_at DESC`,
    ...[list, (filter.since ?? 0) * DAY_MS, ((filter.until ?? 1e7) + 1) * DAY_MS, projects, limit, offset],
  );
  return rows.map(({ id, firstAt, at, data, ...mergeRequest }) => ({
    id,
    firstAt,
    at,
    entry: JSON.parse(data),
    mergeRequest,
  }));
}

export function readMergeRequest(sql: Sql, key: string): MergeRequestHistory | null {
  const [found] = sql.run<MergeRequestSummary & { id: number }>(
    "SELECT id, key, project, title, url, state FROM merge_requests WHERE key = ?",
    key,
  );
  if (!found) return null;
  const { id, ...summary } = found;
  const rows = sql.run<Omit<Dated, "entry"> & { data: string }>(
    "SELECT id, first_at AS firstAt, at, data FROM records WHERE merge_request = ? ORDER BY +first_at",
    id,
  );
  return { ...summary, entries: rows.map(({ data, ...row }) => ({ ...row, entry: JSON.parse(data) })) };
}

/** The key of the merge request at a web address. */
export function findMergeRequest(sql: Sql, url: string): string | null {
  return sql.run<{ key: string }>("SELECT key FROM merge_requests WHERE url = ? COLLATE NOCASE", url)[0]?.key ?? null;
}

/** By a rule's id, its latest wording. By a wording's key, that one. */
export function readRuleTexts(sql: Sql, ids: string[]): [id: string, text: string][] {
  const rows = sql.run<{ id: string; text: string }>(
    "SELECT id, text FROM rules WHERE id IN (SELECT value FROM json_each(?))",
    JSON.stringify(ids),
  );
  return rows.map(({ id, text }) => [id, text]);
}

export function readTokens(sql: Sql): Omit<TokenRecord, "kind">[] {
  return sql.run("SELECT id, at, problem, expires_at AS expiresAt FROM tokens ORDER BY id");
}
