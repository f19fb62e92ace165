import type { Host, Network } from "../ports/platform.ts";
import { type Checkpoints, Postponed } from "../ports/store.ts";

/** The checkpoint for the bytes that an attempt was refused. The first release stored this key. */
const REFUSED_BYTES = "room:need";
const WAIT_MS = 2000;
const TURN_POLL_MS = 50;
const TURN_POLLS = 400;
/** A turn to read expires, so that one slow host cannot keep all other jobs from reading. */
const TURN_MS = 60_000;

/** An amount that the jobs of one process share, such as bytes of memory. */
export class ResourcePool {
  readonly #capacity: number;
  readonly #reserved = new Map<string, { amount: number; until: number }>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Sets a job's amount, if it fits. A job that is alone always fits. It expires at `until`, in case the job is killed. */
  reserve(job: string, amount: number, now: number, until: number): boolean {
    let others = 0;
    for (const [other, reserved] of this.#reserved) {
      if (reserved.until < now) this.#reserved.delete(other);
      else if (other !== job) others += reserved.amount;
    }
    const grows = amount > (this.#reserved.get(job)?.amount ?? 0);
    if (grows && others > 0 && others + amount > this.#capacity) return false;
    this.#reserved.set(job, { amount, until });
    return true;
  }

  release(job: string): void {
    this.#reserved.delete(job);
  }
}

export interface AdmissionInput {
  memory: ResourcePool;
  readers: ResourcePool;
  network: Network;
  now(): number;
}

/** One attempt's share of the memory. An attempt that does not fit is postponed, and so holds nothing. */
export class MemoryReservation {
  readonly #name: string;
  readonly #checkpoints: Checkpoints;
  readonly #input: AdmissionInput;
  readonly #until: number;
  /** What an earlier attempt was refused. Asking for it at the start avoids reading the change only to drop it. */
  #refusedBytes: number;
  #bytes = 0;
  #isReleased = false;

  constructor(name: string, checkpoints: Checkpoints, input: AdmissionInput, lifetimeMs: number) {
    this.#name = name;
    this.#checkpoints = checkpoints;
    this.#input = input;
    this.#until = input.now() + lifetimeMs;
    this.#refusedBytes = Number(checkpoints.get(REFUSED_BYTES) ?? 0);
  }

  /** Takes more or, if negative, gives some back. Throws `Postponed` when it does not fit. */
  admit(bytes: number): void {
    if (this.#isReleased) return;
    const wanted = Math.max(this.#bytes + bytes, this.#refusedBytes);
    if (!this.#input.memory.reserve(this.#name, wanted, this.#input.now(), this.#until)) {
      this.#checkpoints.set(REFUSED_BYTES, wanted);
      throw outOfMemory();
    }
    this.#bytes += bytes;
    if (this.#bytes >= this.#refusedBytes) this.#refusedBytes = 0;
  }

  /** The same host, but it reads a change only when one of the readers' places is free. */
  limitReads(host: Host): Host {
    return {
      ...host,
      mergeRequest: (address) => {
        const real = host.mergeRequest(address);
        return { ...real, change: (revision) => this.#inTurn(() => real.change(revision)) };
      },
    };
  }

  release(): void {
    this.#isReleased = true;
    this.#input.memory.release(this.#name);
  }

  // It polls, because a runtime may forbid one merge request's job to settle a promise of another's.
  async #inTurn<Value>(read: () => Promise<Value>): Promise<Value> {
    const { readers, network, now } = this.#input;
    for (let poll = 0; !readers.reserve(this.#name, 1, now(), now() + TURN_MS); poll++) {
      if (poll === TURN_POLLS || this.#isReleased) throw outOfMemory();
      await network.sleep(TURN_POLL_MS);
    }
    return read().finally(() => readers.release(this.#name));
  }
}

function outOfMemory(): Postponed {
  return new Postponed("Other reviews are using the memory.", WAIT_MS * (1 + Math.random()));
}
