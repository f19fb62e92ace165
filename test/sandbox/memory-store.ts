import { deserialize, serialize } from "node:v8";
import type { Store } from "../../src/ports/store.ts";

const MAX_ROW_BYTES = 2_000_000;

/** A Durable Object's storage, with the bound on a row that local workerd does not enforce. */
export class MemoryStore implements Store {
  readonly rows = new Map<string, Buffer>();
  writes = 0;

  get(key: string) {
    const row = this.rows.get(key);
    return row && deserialize(row);
  }

  put(key: string, value: unknown): void {
    const row = serialize(value);
    if (row.length + key.length > MAX_ROW_BYTES) throw new Error(`The row ${key} is over 2 MB.`);
    this.writes++;
    this.rows.set(key, row);
  }

  delete(key: string): boolean {
    this.writes++;
    return this.rows.delete(key);
  }

  list({ prefix }: { prefix: string }) {
    const keys = [...this.rows.keys()].filter((key) => key.startsWith(prefix)).sort();
    return keys.map((key): [string, never] => [key, this.get(key) as never]);
  }
}
