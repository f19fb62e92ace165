import type { Host } from "../ports/platform.ts";
import { type Checkpoints, Postponed } from "../ports/store.ts";
import type { Surroundings } from "./runtime.ts";
import { SLICE } from "./slice.ts";

/** Half of an isolate's 128 MB. The rest is for the code, for webhooks and for garbage. */
export const ROOM_BYTES = 64 * 1024 * 1024;
/** The size of a change is known only once it is in memory, so few are read at a time. */
export const READERS = 4;

/** The memory that the jobs in one isolate share. A job that does not fit is postponed, and so holds nothing. */
export class MemoryPool {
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

const NEED = "room:need";
const WAIT_MS = 2000;
const TURN_POLL_MS = 50;
const TURN_POLLS = 400;
/** A turn ends by then, so that one slow host cannot keep all others from reading. */
const TURN_MS = 60_000;

/** One attempt's share of the isolate's memory. */
export class Hold {
  readonly #name: string;
  readonly #checkpoints: Checkpoints;
  readonly #around: Surroundings;
  readonly #until: number;
  /** What an earlier attempt was refused. Asking for it first spares reading the change in vain. */
  #need: number;
  #bytes = 0;
  #isOver = false;

  constructor(name: string, checkpoints: Checkpoints, around: Surroundings) {
    this.#name = name;
    this.#checkpoints = checkpoints;
    this.#around = around;
    this.#until = around.now() + SLICE.host.milliseconds;
    this.#need = Number(checkpoints.get(NEED) ?? 0);
  }

  /** Takes more or, if negative, gives some back. Throws `Postponed` when there is no room. */
  admit(bytes: number): void {
    if (this.#isOver) return;
    const need = Math.max(this.#bytes + bytes, this.#need);
    if (!this.#around.room.hold(this.#name, need, this.#around.now(), this.#until)) {
      this.#checkpoints.set(NEED, need);
      throw noRoom();
    }
    this.#bytes += bytes;
    if (this.#bytes >= this.#need) this.#need = 0;
  }

  /** The same host, whose changes are read when it is this job's turn. */
  readingInTurn(host: Host): Host {
    return {
      ...host,
      mergeRequest: (address) => {
        const real = host.mergeRequest(address);
        return { ...real, change: (revision) => this.#inTurn(() => real.change(revision)) };
      },
    };
  }

  end(): void {
    this.#isOver = true;
    this.#around.room.leave(this.#name);
  }

  // It polls, since a promise of one Durable Object must not be settled by another.
  async #inTurn<Value>(read: () => Promise<Value>): Promise<Value> {
    const { readers, network, now } = this.#around;
    for (let poll = 0; !readers.hold(this.#name, 1, now(), now() + TURN_MS); poll++) {
      if (poll === TURN_POLLS || this.#isOver) throw noRoom();
      await network.sleep(TURN_POLL_MS);
    }
    return read().finally(() => readers.leave(this.#name));
  }
}

function noRoom(): Postponed {
  return new Postponed("Other reviews are using the memory.", WAIT_MS * (1 + Math.random()));
}
