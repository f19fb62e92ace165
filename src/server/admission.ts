import type { Host, Network } from "../ports/platform.ts";
import type { Checkpoints } from "../ports/store.ts";
import { PLACE_KEPT_MS, type Place, Waiting } from "./waiting.ts";

/** The checkpoint for the bytes that an attempt was refused. The first release stored this key. */
const REFUSED_BYTES = "room:need";
/** The memory that any job takes once it reads a change, whatever its size. */
const BASE_BYTES = 2 * 1024 * 1024;
const TURN_POLL_MS = 50;
const TURN_POLLS = 400;
/** A turn to read expires, so that one slow host cannot keep all other jobs from reading. */
const TURN_MS = 60_000;

interface Share {
  amount: number;
  until: number;
}

/** An amount that the jobs of one process share, such as bytes of memory. */
export class ResourcePool {
  readonly #capacity: number;
  readonly #reserved = new Map<string, Share>();
  readonly #waiting = new Map<string, Place & Share>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /**
   * Sets a job's amount, if it fits. A job that holds nothing yet must leave room for older jobs that wait. A job that
   * is alone always fits. The amount expires at `until`, in case the job is killed.
   */
  reserve({ id, since }: Pick<Place, "id" | "since">, amount: number, now: number, until: number): boolean {
    this.#expire(now);
    const held = this.#reserved.get(id)?.amount ?? 0;
    const older = held > 0 ? [] : [...this.#waiting.values()].filter((waiter) => waiter.since < since);
    const others = sum(this.#reserved.values()) - held + sum(older);
    if (amount > held && !this.#fits(others, amount)) return false;
    this.#reserved.set(id, { amount, until });
    this.#waiting.delete(id);
    return true;
  }

  /** Frees a job's amount, and takes it out of the line. */
  release(id: string): void {
    this.#reserved.delete(id);
    this.#waiting.delete(id);
  }

  wait(place: Place, amount: number, now: number): void {
    this.#waiting.set(place.id, { ...place, amount, until: now + PLACE_KEPT_MS });
  }

  /** The merge requests whose waiting jobs now fit, oldest first. */
  due(now: number): string[] {
    this.#expire(now);
    let taken = sum(this.#reserved.values());
    const line = [...this.#waiting.values()].sort((a, b) => a.since - b.since);
    return line.flatMap(({ amount, mergeRequest }) => {
      taken += amount;
      return this.#fits(taken - amount, amount) ? [mergeRequest] : [];
    });
  }

  #fits(others: number, amount: number): boolean {
    return others === 0 || others + amount <= this.#capacity;
  }

  #expire(now: number): void {
    for (const shares of [this.#reserved, this.#waiting]) {
      for (const [id, { until }] of shares) if (until < now) shares.delete(id);
    }
  }
}

function sum(shares: Iterable<Share>): number {
  return [...shares].reduce((total, { amount }) => total + amount, 0);
}

export interface AdmissionInput {
  memory: ResourcePool;
  readers: ResourcePool;
  network: Network;
  now(): number;
}

/** One attempt's share of the memory. An attempt that does not fit is postponed, and so holds nothing. */
export class MemoryReservation {
  readonly #place: Place;
  readonly #checkpoints: Checkpoints;
  readonly #input: AdmissionInput;
  readonly #until: number;
  /** What an earlier attempt was refused. Asking for it at the start avoids reading the change only to drop it. */
  #refusedBytes: number;
  #bytes = BASE_BYTES;
  #isReleased = false;

  constructor(place: Place, checkpoints: Checkpoints, input: AdmissionInput, lifetimeMs: number) {
    this.#place = place;
    this.#checkpoints = checkpoints;
    this.#input = input;
    this.#until = input.now() + lifetimeMs;
    this.#refusedBytes = Number(checkpoints.get(REFUSED_BYTES) ?? 0);
  }

  /** Takes more or, if negative, gives some back. Throws `Waiting` when it does not fit. */
  admit(bytes: number): void {
    if (this.#isReleased) return;
    const wanted = Math.max(this.#bytes + bytes, this.#refusedBytes);
    if (!this.#input.memory.reserve(this.#place, wanted, this.#input.now(), this.#until)) {
      this.#checkpoints.set(REFUSED_BYTES, wanted);
      throw new Waiting("memory", wanted);
    }
    this.#bytes += bytes;
    if (this.#bytes >= this.#refusedBytes) this.#refusedBytes = 0;
  }

  /** The same host, but it reads a change only when the job is admitted and one of the readers' places is free. */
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
    if (!this.#isReleased) this.#input.memory.release(this.#place.id);
    this.#isReleased = true;
  }

  // It polls, because a runtime may forbid one merge request's job to settle a promise of another's.
  async #inTurn<Value>(read: () => Promise<Value>): Promise<Value> {
    const { readers, network, now } = this.#input;
    this.admit(0);
    for (let poll = 0; !readers.reserve(this.#place, 1, now(), now() + TURN_MS); poll++) {
      if (poll === TURN_POLLS || this.#isReleased) throw new Waiting("memory", this.#bytes);
      await network.sleep(TURN_POLL_MS);
    }
    return read().finally(() => readers.release(this.#place.id));
  }
}
