import { type Checkpoints, Postponed } from "../checkpoints.ts";
import type { Host } from "../platform.ts";
import { SLICE } from "./slice.ts";
import type { Surroundings } from "./surroundings.ts";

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
