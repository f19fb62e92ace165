import { createRequire } from "node:module";
import type Database from "libsql";
import type { Sql, SqlValue } from "../ports/sql.ts";

export interface SqliteFile extends Sql {
  close(): void;
}

/** Opens or creates a database file. `:memory:` gives one that is not saved. */
export function openSqlite(path: string): SqliteFile {
  // Loaded here, so that a command with no database does not need the native module.
  const database: Database.Database = new (createRequire(import.meta.url)("libsql"))(path);
  database.exec("PRAGMA journal_mode = WAL");
  return { ...sqlOn(database), close: () => void database.close() };
}

/** A transaction is a savepoint, so it may start inside one that was begun with `run`. */
function sqlOn(database: Database.Database): Sql {
  const prepared = new Map<string, Database.Statement>();
  return {
    run<Row>(text: string, ...values: SqlValue[]): Row[] {
      const statement = prepared.get(text) ?? database.prepare(text);
      prepared.set(text, statement);
      if (/^\s*(SELECT|WITH|PRAGMA)\b|\bRETURNING\b/i.test(text)) return statement.all(values) as Row[];
      statement.run(values);
      return [];
    },
    transaction(work) {
      database.exec("SAVEPOINT work");
      try {
        const value = work();
        database.exec("RELEASE work");
        return value;
      } catch (error) {
        // On a full disk, SQLite has already rolled back.
        if (database.inTransaction) database.exec("ROLLBACK TO work; RELEASE work");
        throw error;
      }
    },
  };
}
