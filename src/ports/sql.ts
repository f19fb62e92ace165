export type SqlValue = string | number | null;

/** Synchronous SQLite, as a Durable Object has it. A statement may bind 100 values at most, and may not be BEGIN. */
export interface Sql {
  /** Runs one statement, and gives its rows. */
  run<Row = Record<string, SqlValue>>(statement: string, ...values: SqlValue[]): Row[];
  /** Keeps all of the writes of `work`, or none if it throws. Transactions do not nest. */
  transaction<Value>(work: () => Value): Value;
}
