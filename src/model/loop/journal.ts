import type { Checkpoints } from "../../ports/store.ts";
import { chunks } from "../../text/chunks.ts";

/** Stored as JSON, a character takes at most six bytes, which keeps a row under 1 MB. */
const PART_LENGTH = 150_000;

/** One question's checkpoints, under the hash of its content. */
export class Journal {
  readonly #checkpoints: Checkpoints;
  readonly #id: string;

  constructor(checkpoints: Checkpoints, id: string) {
    this.#checkpoints = checkpoints;
    this.#id = id;
  }

  read<T>(name: string): T | undefined {
    const head = this.#checkpoints.get(this.#key(name, 0)) as { parts: number; text: string } | undefined;
    if (!head) return undefined;
    let json = head.text;
    for (let part = 1; part < head.parts; part++) json += this.#checkpoints.get(this.#key(name, part));
    return JSON.parse(json);
  }

  write<T>(name: string, value: T): T {
    const [text, ...rest] = chunks(JSON.stringify(value), PART_LENGTH);
    for (const [index, part] of rest.entries()) this.#checkpoints.set(this.#key(name, index + 1), part);
    // Part 0 is written last, so that a crash leaves the value either whole or absent.
    this.#checkpoints.set(this.#key(name, 0), { parts: rest.length + 1, text });
    return value;
  }

  #key(name: string, part: number): string {
    return `model:${this.#id}:${name}:${part}`;
  }
}
