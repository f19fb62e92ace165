import type { Checkpoints } from "../checkpoints.ts";
import { addToLedger, type Purse, readLedger, spentSoFar, toNanos } from "./ledger.ts";
import type { Usage } from "./model.ts";
import type { Tokens } from "./prices.ts";

export { spentSoFar };

const REVIEW_SHARE = 0.75;

export interface Claim {
  purse: Purse;
  /** From `ticket`. Lower goes first, so a question under way is served before one that has not begun. */
  ticket: number;
  /** Asked again while the claim waits, since other calls tell more about the size of shared input. */
  worstCaseUsd(): number;
}

/** Ends with `settle`, `refund` or `forfeit`, whichever comes first. */
export interface Reservation {
  /** Frees the rest when a smaller worst case becomes known. */
  narrow(usd: number): void;
  settle(tokens: Tokens, usd: number): void;
  /** The request was refused or never sent. */
  refund(): void;
  /** What the call cost is unknown, so all of the reservation is charged. */
  forfeit(): void;
}

interface Waiter {
  claim: Claim;
  resolve(reservation: Reservation | null): void;
  reject(reason: unknown): void;
}

/** A hard cap on one job's spending, across all attempts at it. */
export class Budget {
  readonly exhaustedReason: string;
  readonly #cap: number;
  readonly #checkpoints: Checkpoints;
  readonly #open = new Set<{ purse: Purse; nanos: number }>();
  readonly #waiting = new Set<Waiter>();
  #tickets = 0;

  constructor(capUsd: number, checkpoints: Checkpoints, exhaustedReason: string) {
    this.#cap = toNanos(capUsd);
    this.#checkpoints = checkpoints;
    this.exhaustedReason = exhaustedReason;
  }

  usage(): Usage {
    return spentSoFar(this.#checkpoints);
  }

  ticket(): number {
    return this.#tickets++;
  }

  /** Waits until the claim fits. Null when it cannot, however little the open calls turn out to cost. */
  async reserve(claim: Claim, signal: AbortSignal): Promise<Reservation | null> {
    signal.throwIfAborted();
    let leave = (): void => {};
    return new Promise<Reservation | null>((resolve, reject) => {
      const waiter = { claim, resolve, reject };
      leave = () => {
        this.#waiting.delete(waiter);
        reject(signal.reason);
        // One abort reaches many waiters: none of them may be admitted before it has heard.
        queueMicrotask(() => this.#admit());
      };
      signal.addEventListener("abort", leave);
      this.#waiting.add(waiter);
      this.#admit();
    }).finally(() => signal.removeEventListener("abort", leave));
  }

  #admit(): void {
    const blocked = new Set<Purse>();
    for (const waiter of [...this.#waiting].sort((a, b) => a.claim.ticket - b.claim.ticket)) {
      const { purse } = waiter.claim;
      if (blocked.has(purse)) continue;
      try {
        const nanos = toNanos(waiter.claim.worstCaseUsd());
        const room = this.#room(purse);
        if (nanos <= room.now) waiter.resolve(this.#hold(purse, nanos));
        else if (nanos <= room.atBest) blocked.add(purse);
        else waiter.resolve(null);
      } catch (error) {
        waiter.reject(error);
      }
      if (!blocked.has(purse)) this.#waiting.delete(waiter);
    }
  }

  #room(purse: Purse): { now: number; atBest: number } {
    const left = (spent: Record<Purse, number>): number => {
      const ofCap = this.#cap - spent.review - spent.verification;
      return purse === "review" ? Math.min(ofCap, this.#cap * REVIEW_SHARE - spent.review) : ofCap;
    };
    const spent = readLedger(this.#checkpoints);
    const now = left(spent);
    for (const held of this.#open) spent[held.purse] -= held.nanos;
    return { now, atBest: left(spent) };
  }

  #hold(purse: Purse, nanos: number): Reservation {
    const held = { purse, nanos };
    addToLedger(this.#checkpoints, { calls: 1, [purse]: nanos });
    this.#open.add(held);
    const revise = (to: number, isFinal: boolean, counts: Partial<Usage> = {}): void => {
      if (!this.#open.has(held)) return;
      if (isFinal) this.#open.delete(held);
      try {
        addToLedger(this.#checkpoints, { ...counts, [purse]: to - held.nanos });
        held.nanos = to;
      } finally {
        this.#admit();
      }
    };
    return {
      narrow: (usd) => revise(Math.min(toNanos(usd), held.nanos), false),
      settle: (tokens, usd) => revise(toNanos(usd), true, tokens),
      refund: () => revise(0, true, { calls: -1 }),
      forfeit: () => revise(held.nanos, true),
    };
  }
}
