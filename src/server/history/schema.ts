import type { Sql } from "../../ports/sql.ts";

/** Each entry takes the database one version further. A released entry never changes. */
const MIGRATIONS = [
  [
    `CREATE TABLE merge_requests (
      id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, project TEXT NOT NULL, title TEXT NOT NULL, url TEXT NOT NULL,
      state TEXT NOT NULL, state_at INTEGER NOT NULL, at INTEGER NOT NULL)`,
    "CREATE INDEX merge_requests_by_time ON merge_requests (at)",
    "CREATE INDEX merge_requests_by_url ON merge_requests (url COLLATE NOCASE)",
    // `at` is the time of the stored version, and `first_at` that of the earliest. `list` names the list that shows it.
    `CREATE TABLE records (
      merge_request INTEGER NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, project TEXT NOT NULL,
      first_at INTEGER NOT NULL, at INTEGER NOT NULL, list TEXT, data TEXT NOT NULL,
      PRIMARY KEY (merge_request, kind, id)) WITHOUT ROWID`,
    "CREATE INDEX records_by_time ON records (first_at)",
    "CREATE INDEX records_by_list ON records (list, first_at, project) WHERE list IS NOT NULL",
    // The sums of one project over `days` days from day `start`.
    `CREATE TABLE totals (
      days INTEGER NOT NULL, start INTEGER NOT NULL, project TEXT NOT NULL, overall TEXT NOT NULL, parts TEXT NOT NULL,
      PRIMARY KEY (days, start, project))`,
    "CREATE TABLE rules (id TEXT PRIMARY KEY, text TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE tokens (id TEXT PRIMARY KEY, at INTEGER NOT NULL, problem TEXT, expires_at INTEGER) WITHOUT ROWID",
  ],
];

export function migrate(sql: Sql): void {
  sql.transaction(() => {
    sql.run("CREATE TABLE IF NOT EXISTS history_format (version INTEGER NOT NULL)");
    const version = sql.run<{ version: number }>("SELECT version FROM history_format")[0]?.version ?? 0;
    if (version > MIGRATIONS.length)
      throw new Error(`The history has format ${version}, from a later release. Deploy that release or a newer one.`);
    if (version === MIGRATIONS.length) return;
    for (const statement of MIGRATIONS.slice(version).flat()) sql.run(statement);
    sql.run("DELETE FROM history_format");
    sql.run("INSERT INTO history_format VALUES (?)", MIGRATIONS.length);
  });
}
