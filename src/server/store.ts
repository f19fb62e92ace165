import type { Checkpoints, Store } from "../ports/store.ts";
import { chunks } from "../text/chunks.ts";

const FORMAT = 1;

/** Records the version of an object's rows. Refuses rows of a later release, which a rollback could misread. */
export function claimFormat(store: Store): void {
  const format = store.get<number>("format");
  if (format === undefined) store.put("format", FORMAT);
  else if (format > FORMAT) throw new Error(`The stored rows are of format ${format}. Deploy the later release again.`);
}

/** The rows under one prefix, as checkpoints. A long value is kept in pieces. */
export class CheckpointStore implements Checkpoints {
  readonly #store: Store;
  readonly #prefix: string;
  readonly #rowLength: number;
  #isSealed = false;

  constructor(store: Store, name: string, rowLength: number) {
    this.#rowLength = rowLength;
    this.#store = store;
    this.#prefix = `${name}/`;
  }

  /** How many keys were ever set. It shows whether an attempt made progress. */
  get size(): number {
    return this.#store.get<number>(`${this.#prefix}size`) ?? 0;
  }

  get(key: string): unknown {
    const row = this.#store.get<Row>(this.#rowOf(key, 0));
    if (!row) return undefined;
    const rest = Array.from({ length: row.pieces - 1 }, (_, index) =>
      this.#store.get<Row>(this.#rowOf(key, index + 1)),
    );
    return JSON.parse([row, ...rest].map((piece) => piece?.text).join(""));
  }

  set(key: string, value: unknown): void {
    if (this.#isSealed) return;
    const json = JSON.stringify(value);
    const pieces = chunks(json, Math.min(json.length, this.#rowLength));
    const before = this.#store.get<Row>(this.#rowOf(key, 0));
    if (!before) this.#store.put(`${this.#prefix}size`, this.size + 1);
    for (let index = pieces.length; index < (before?.pieces ?? 0); index++) this.#store.delete(this.#rowOf(key, index));
    for (const [index, text] of pieces.entries()) {
      this.#store.put(this.#rowOf(key, index), { pieces: pieces.length, text } satisfies Row);
    }
  }

  /** Ignores later writes, which could only come from work that has been given up. */
  seal(): void {
    this.#isSealed = true;
  }

  clear(): void {
    const keys = Array.from(this.#store.list({ prefix: this.#prefix }), ([key]) => key);
    for (const key of keys) this.#store.delete(key);
  }

  #rowOf(key: string, piece: number): string {
    return `${this.#prefix}${piece}/${key}`;
  }
}

interface Row {
  pieces: number;
  text: string;
}
