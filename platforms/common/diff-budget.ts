import { MAX_CHANGE_BYTES } from "../../src/domain/content.ts";
import type { DiffBody } from "../../src/domain/hunks.ts";

export const tooLarge = (): DiffBody => ({ hunks: [], opaque: "too-large" });

/** Keeps the diffs of one change within `MAX_CHANGE_BYTES`. */
export class DiffBudget {
  /** True once a diff has been refused. A smaller one may still fit. */
  exceeded = false;
  #left = MAX_CHANGE_BYTES;

  /** Counts the diff and returns it, or returns `too-large` when it does not fit. */
  admit(body: DiffBody): DiffBody {
    const size = sizeOf(body);
    if (size > this.#left) {
      this.exceeded = true;
      return tooLarge();
    }
    this.#left -= size;
    return body;
  }
}

/** Each line counts with its marker and its line break. */
function sizeOf({ hunks }: DiffBody): number {
  return hunks.reduce((sum, { lines }) => lines.reduce((size, { text }) => size + text.length + 2, sum), 0);
}
