import { NO_USAGE, type Usage } from "../../domain/result.ts";
import type { Question } from "../../ports/model.ts";
import type { Checkpoints } from "../../ports/store.ts";
import type { Tokens } from "./prices.ts";

const REVIEW_SHARE = 0.75;

const SPENDING_KEY = "model:ledger";

export interface ReservationRequest {
  pool: BudgetPool;
  /** From `Budget.ticket`. Lower tickets go first, so a question that has started is served before a new one. */
  ticket: number;
  /** Called again while the request waits, because other calls refine the size of the shared input. */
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
  request: ReservationRequest;
  resolve(reservation: Reservation | null): void;
  reject(reason: unknown): void;
}

export type BudgetPool = Question<unknown>["purse"];

/** Money is in billionths of a dollar, so that sums are exact. An open reservation counts as spent. */
type Spending = Tokens & Record<BudgetPool, number> & { calls: number };

/** A hard cap on one job's spending, across all attempts at it. */
export class Budget {
  readonly exhaustedReason: string;
  readonly #cap: number;
  readonly #checkpoints: Checkpoints;
  readonly #open = new Set<{ pool: BudgetPool; nanos: number }>();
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

  /** Waits until the request fits under the cap. Null if it would not fit even if every open call cost nothing. */
  async reserve(request: ReservationRequest, signal: AbortSignal): Promise<Reservation | null> {
    signal.throwIfAborted();
    let onAbort = (): void => {};
    return new Promise<Reservation | null>((resolve, reject) => {
      const waiter = { request, resolve, reject };
      onAbort = () => {
        this.#waiting.delete(waiter);
        reject(signal.reason);
        // Deferred, so that every waiter on the same signal is removed before any is admitted.
        queueMicrotask(() => this.#admit());
      };
      signal.addEventListener("abort", onAbort);
      this.#waiting.add(waiter);
      this.#admit();
    }).finally(() => signal.removeEventListener("abort", onAbort));
  }

  #admit(): void {
    const blocked = new Set<BudgetPool>();
    for (const waiter of [...this.#waiting].sort((a, b) => a.request.ticket - b.request.ticket)) {
      const { pool } = waiter.request;
      if (blocked.has(pool)) continue;
      try {
        const nanos = toNanos(waiter.request.worstCaseUsd());
        const available = this.#available(pool);
        if (nanos <= available.now) waiter.resolve(this.#hold(pool, nanos));
        else if (nanos <= available.atBest) blocked.add(pool);
        else waiter.resolve(null);
      } catch (error) {
        waiter.reject(error);
      }
      if (!blocked.has(pool)) this.#waiting.delete(waiter);
    }
  }

  #available(pool: BudgetPool): { now: number; atBest: number } {
    const left = (spent: Record<BudgetPool, number>): number => {
      const ofCap = this.#cap - spent.review - spent.verification;
      return pool === "review" ? Math.min(ofCap, this.#cap * REVIEW_SHARE - spent.review) : ofCap;
    };
    const spent = readSpending(this.#checkpoints);
    const now = left(spent);
    for (const held of this.#open) spent[held.pool] -= held.nanos;
    return { now, atBest: left(spent) };
  }

  #hold(pool: BudgetPool, nanos: number): Reservation {
    const held = { pool, nanos };
    addSpending(this.#checkpoints, { calls: 1, [pool]: nanos });
    this.#open.add(held);
    const revise = (to: number, isFinal: boolean, counts: Partial<Usage> = {}): void => {
      if (!this.#open.has(held)) return;
      if (isFinal) this.#open.delete(held);
      try {
        addSpending(this.#checkpoints, { ...counts, [pool]: to - held.nanos });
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

function toNanos(usd: number): number {
  return Math.round(usd * 1e9);
}

function readSpending(checkpoints: Checkpoints): Spending {
  const { usd: _, ...counts } = NO_USAGE;
  return { ...counts, review: 0, verification: 0, ...(checkpoints.get(SPENDING_KEY) as Spending | undefined) };
}

/** Adds to the stored totals, so that a call that outlives its attempt cannot overwrite a later attempt's spending. */
function addSpending(checkpoints: Checkpoints, change: Partial<Spending>): void {
  const spending = readSpending(checkpoints);
  for (const key of Object.keys(change) as (keyof Spending)[]) spending[key] += change[key] ?? 0;
  checkpoints.set(SPENDING_KEY, spending);
}

/** What all attempts at a job have spent, with each unfinished call at its reservation. */
export function totalSpent(checkpoints: Checkpoints): Usage {
  const { review, verification, ...counts } = readSpending(checkpoints);
  return { ...counts, usd: (review + verification) / 1e9 };
}
