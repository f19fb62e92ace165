import { Postponed } from "../checkpoints.ts";

/** Half of an isolate's 128 MB. The rest is for the code, for webhooks and for garbage. */
export const ROOM_BYTES = 64 * 1024 * 1024;
const WAIT_MS = 2000;

/** The memory that the jobs in one isolate share. A job that does not fit is postponed, and so holds nothing. */
export class Room {
  readonly #capacity: number;
  readonly #held = new Map<string, { bytes: number; until: number }>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** The job that came first is never refused, so one always gets through. `until` frees the hold of a killed job. */
  take(job: string, bytes: number, now: number, until: number): void {
    for (const [other, hold] of this.#held) if (hold.until < now) this.#held.delete(other);
    const used = [...this.#held.values()].reduce((sum, hold) => sum + hold.bytes, 0);
    const [first = job] = this.#held.keys();
    if (bytes > 0 && first !== job && used + bytes > this.#capacity) {
      throw new Postponed("Other reviews are using the memory.", WAIT_MS * (1 + Math.random()));
    }
    this.#held.set(job, { bytes: (this.#held.get(job)?.bytes ?? 0) + bytes, until });
  }

  leave(job: string): void {
    this.#held.delete(job);
  }
}
