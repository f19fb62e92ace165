/** Half of an isolate's 128 MB. The rest is for the code, for webhooks and for garbage. */
export const ROOM_BYTES = 64 * 1024 * 1024;
/** The size of a change is known only once it is in memory, so few are read at a time. */
export const READERS = 4;

/** The memory that the jobs in one isolate share. A job that does not fit is postponed, and so holds nothing. */
export class Room {
  readonly #capacity: number;
  readonly #held = new Map<string, { bytes: number; until: number }>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Sets what a job holds, if that fits. A job that is alone always fits. `until` frees the hold of a killed job. */
  hold(job: string, bytes: number, now: number, until: number): boolean {
    let others = 0;
    for (const [other, held] of this.#held) {
      if (held.until < now) this.#held.delete(other);
      else if (other !== job) others += held.bytes;
    }
    const grows = bytes > (this.#held.get(job)?.bytes ?? 0);
    if (grows && others > 0 && others + bytes > this.#capacity) return false;
    this.#held.set(job, { bytes, until });
    return true;
  }

  leave(job: string): void {
    this.#held.delete(job);
  }
}
