import { NO_USAGE, type Usage } from "../../domain/result.ts";
import type { Question } from "../../ports/model.ts";
import type { Checkpoints } from "../../ports/store.ts";
import type { Tokens } from "./prices.ts";

const REVIEW_SHARE = 0.75;

export interface ReservationRequest {
  purse: BudgetPool;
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
  claim: ReservationRequest;
  resolve(reservation: Reservation | null): void;
  reject(reason: unknown): void;
}

/** A hard cap on one job's spending, across all attempts at it. */
export class Budget {
  readonly exhaustedReason: string;
  readonly #cap: number;
  readonly #checkpoints: Checkpoints;
  readonly #open = new Set<{ purse: BudgetPool; nanos: number }>();
  readonly #waiting = new Set<Waiter>();
  #tickets = 0;

  constructor(capUsd: number, checkpoints: Checkpoints, exhaustedReason: string) {
    this.#cap = toNanos(capUsd);
    this.#checkpoints = checkpoints;
    this.exhaustedReason = exhaustedReason;
  }

  usage(): Usage {
    return totalSpent(this.#checkpoints);
  }

  ticket(): number {
    return this.#tickets++;
  }

  /** Waits until the claim fits. Null when it cannot, however little the open calls turn out to cost. */
  async reserve(claim: ReservationRequest, signal: AbortSignal): Promise<Reservation | null> {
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
    const blocked = new Set<BudgetPool>();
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

  #room(purse: BudgetPool): { now: number; atBest: number } {
    const left = (spent: Record<BudgetPool, number>): number => {
      const ofCap = this.#cap - spent.review - spent.verification;
      return purse === "review" ? Math.min(ofCap, this.#cap * REVIEW_SHARE - spent.review) : ofCap;
    };
    const spent = readSpending(this.#checkpoints);
    const now = left(spent);
    for (const held of this.#open) spent[held.purse] -= held.nanos;
    return { now, atBest: left(spent) };
  }

  #hold(purse: BudgetPool, nanos: number): Reservation {
    const held = { purse, nanos };
    addSpending(this.#checkpoints, { calls: 1, [purse]: nanos });
    this.#open.add(held);
    const revise = (to: number, isFinal: boolean, counts: Partial<Usage> = {}): void => {
      if (!this.#open.has(held)) return;
      if (isFinal) this.#open.delete(held);
      try {
        addSpending(this.#checkpoints, { ...counts, [purse]: to - held.nanos });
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

export type BudgetPool = Question<unknown>["purse"];

/** Money is in billionths of a dollar, so that sums are exact. An open reservation counts as spent. */
type Spending = Tokens & Record<BudgetPool, number> & { calls: number };

const KEY = "model:ledger";

export function toNanos(usd: number): number {
  return Math.round(usd * 1e9);
}

export function readSpending(checkpoints: Checkpoints): Spending {
  const { usd: _, ...counts } = NO_USAGE;
  return { ...counts, review: 0, verification: 0, ...(checkpoints.get(KEY) as Spending | undefined) };
}

/** Adds to the stored totals, so that a call that outlives its attempt cannot overwrite a later attempt's spending. */
export function addSpending(checkpoints: Checkpoints, change: Partial<Spending>): void {
  const spending = readSpending(checkpoints);
  for (const key of Object.keys(change) as (keyof Spending)[]) spending[key] += change[key] ?? 0;
  checkpoints.set(KEY, spending);
}

/** What all attempts at a job have spent, with each unfinished call at its reservation. */
export function totalSpent(checkpoints: Checkpoints): Usage {
  const { review, verification, ...counts } = readSpending(checkpoints);
  return { ...counts, usd: (review + verification) / 1e9 };
}
