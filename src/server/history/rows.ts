import type { Sql } from "../../ports/sql.ts";
import { wellFormed } from "../../text/strings.ts";

/** Keeps a statement's one value well under the 2 MB that a Durable Object allows. */
const MAX_BATCH_LENGTH = 400_000;

/**
 * Inserts rows, or replaces them unless `onConflict` says otherwise. They are bound as one JSON list, because a
 * statement may bind only 100 values.
 */
export function insertAll(sql: Sql, table: string, rows: unknown[][], onConflict = ""): void {
  const columns = rows[0]?.map((_, index) => `value ->> ${index}`);
  const statement = `INSERT OR REPLACE INTO ${table} SELECT ${columns} FROM json_each(?) WHERE true ${onConflict}`;
  let batch = "";
  for (const [index, row] of rows.entries()) {
    // SQLite would store a lone surrogate as invalid UTF-8, and libsql ends the process when it reads that.
    batch += `,${JSON.stringify(row.map((cell) => (typeof cell === "string" ? wellFormed(cell) : cell)))}`;
    if (batch.length < MAX_BATCH_LENGTH && index < rows.length - 1) continue;
    sql.run(statement, `[${batch.slice(1)}]`);
    batch = "";
  }
}
