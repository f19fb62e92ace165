import Database from "libsql";
import type { Sql, SqlValue } from "../ports/sql.ts";

export interface SqliteFile extends Sql {
  close(): void;
}

/** Opens or creates a database file. `:memory:` gives one that is not saved. */
export function openSqlite(path: string): SqliteFile {
  const database = new Database(path);
  database.exec("PRAGMA journal_mode = WAL");
  const prepared = new Map<string, Database.Statement>();
  return {
    run<Row>(text: string, ...values: SqlValue[]): Row[] {
      const statement = prepared.get(text) ?? database.prepare(text);
      prepared.set(text, statement);
      if (/^\s*(SELECT|WITH|PRAGMA)\b|\bRETURNING\b/i.test(text)) return statement.all(values) as Row[];
      statement.run(values);
      return [];
    },
    transaction: (work) => database.transaction(work)(),
    close: () => void database.close(),
  };
}
