import type { Usage } from "../../domain/result.ts";
import type { Question } from "../../ports/model.ts";
import type { Cap, Quota } from "../../ports/quota.ts";
import type { Checkpoints, Postponed } from "../../ports/store.ts";
import type { Tokens } from "./prices.ts";
import { addSpending, readSpending, toNanos, totalSpent } from "./spending.ts";

const REVIEW_SHARE = 0.75;
/** A lease is raised by this much more than is needed, so that not every call asks the ledger. */
const LEASE_MARGIN = toNanos(0.25);

/** One question's requests, as the budget sees them. */
export interface Claim {
  pool: BudgetPool;
  role?: string;
  /** From `Budget.ticket`. Lower tickets go first, so a question that has started is served before a new one. */
  ticket: number;
  /** The worst case of a short final answer. It changes as the conversation grows and its input is counted. */
  answerUsd(): number;
}

/** Ends with `settle`, `refund` or `forfeit`, whichever comes first. */
export interface Reservation {
  /** Less than the worst case if only that much is left, but at least the claim's `answerUsd`. */
  usd: number;
  /** Frees the rest when a smaller worst case becomes known. */
  narrow(usd: number): void;
  /** Notes what is known to be billed so far. It frees nothing. */
  count(usd: number): void;
  settle(tokens: Tokens, usd: number): void;
  /** The request was refused or never sent. */
  refund(): void;
  /** What the call cost is unknown, so all of the reservation is charged. */
  forfeit(): void;
}

interface Waiter {
  claim: Claim;
  /** Ends the wait and returns true, or returns false to go on waiting. */
  tryToServe(): boolean;
  reject(reason: unknown): void;
}

type BudgetPool = Question<unknown>["purse"];

/** A hard cap on one job's spending, across all attempts at it. With a quota, money is leased as it is needed. */
export class Budget {
  readonly #checkpoints: Checkpoints;
  readonly #quota: Quota | undefined;
  readonly #open = new Set<{ pool: BudgetPool; nanos: number }>();
  readonly #begun = new Set<Claim>();
  readonly #waiting = { toBegin: new Set<Waiter>(), toReserve: new Set<Waiter>() };
  #cap: Cap;
  #leased: number;
  /** `refused` lasts until a call ends. */
  #extension: "none" | "asked" | "refused" = "none";
  #tickets = 0;

  constructor(cap: Cap, checkpoints: Checkpoints, quota?: Quota) {
    this.#cap = cap;
    this.#checkpoints = checkpoints;
    this.#quota = quota;
    this.#leased = quota ? toNanos(quota.leasedUsd) : Infinity;
  }

  get exhaustedReason(): string {
    return this.#cap.exhausted;
  }

  usage(): Usage {
    return totalSpent(this.#checkpoints);
  }

  ticket(): number {
    return this.#tickets++;
  }

  /**
   * Waits until the conversations that have begun, and this one, could each make a call and then answer. Otherwise all
   * could run out of money halfway. One that `isResumed` does not wait.
   */
  async begin(claim: Claim, isResumed: boolean, signal: AbortSignal): Promise<void> {
    if (isResumed) this.#begun.add(claim);
    if (this.#begun.has(claim)) return;
    await this.#wait(this.#waiting.toBegin, claim, signal, () => {
      const others = this.#answersOfBegun(claim.pool);
      if (others > 0 && 2 * (others + toNanos(claim.answerUsd())) > this.#available(claim.pool).atBest) return;
      return this.#begun.add(claim);
    });
  }

  end(claim: Claim): void {
    if (this.#begun.delete(claim)) this.#serve();
  }

  /** Whether one more turn with tools could leave a conversation that has begun without the money for its answer. */
  mustAnswer(claim: Claim, isInputCounted: boolean): boolean {
    // The turn and its tool results need room. Input that the API has not counted yet is overestimated already.
    const room = toNanos(claim.answerUsd()) * (isInputCounted ? 2 : 1);
    return this.#answersOfBegun(claim.pool) + room > this.#available(claim.pool).atBest;
  }

  /**
   * Waits until a call fits under the cap. Null if it would not fit even if every open call cost nothing, and
   * `Postponed` if other jobs hold the money. `worstCaseUsd` is called again while it waits.
   */
  reserve(claim: Claim, worstCaseUsd: () => number, signal: AbortSignal): Promise<Reservation | Postponed | null> {
    return this.#wait(this.#waiting.toReserve, claim, signal, () => {
      const { now, atBest, unleased } = this.#available(claim.pool);
      const nanos = Math.min(toNanos(worstCaseUsd()), atBest);
      if (nanos < toNanos(Math.min(claim.answerUsd(), worstCaseUsd()))) return null;
      if (nanos > now) return;
      if (nanos <= now - unleased || !this.#quota) return this.#hold(claim, nanos);
      if (this.#extension === "none") this.#extend(this.#quota, nanos);
      if (this.#extension === "refused" && this.#open.size === 0) return this.#quota.waitFor(nanos / 1e9);
    });
  }

  /** Waits until `serve` returns anything but undefined. */
  async #wait<Value>(
    line: Set<Waiter>,
    claim: Claim,
    signal: AbortSignal,
    serve: () => Value | undefined,
  ): Promise<Value> {
    signal.throwIfAborted();
    let onAbort = (): void => {};
    return new Promise<Value>((resolve, reject) => {
      const tryToServe = (): boolean => {
        const value = serve();
        if (value !== undefined) resolve(value);
        return value !== undefined;
      };
      const waiter = { claim, tryToServe, reject };
      onAbort = () => {
        line.delete(waiter);
        reject(signal.reason);
        // Deferred, so that every waiter on the same signal is removed before any is served.
        queueMicrotask(() => this.#serve());
      };
      signal.addEventListener("abort", onAbort);
      line.add(waiter);
      this.#serve();
    }).finally(() => signal.removeEventListener("abort", onAbort));
  }

  #serve(): void {
    for (const line of [this.#waiting.toReserve, this.#waiting.toBegin]) {
      const blocked = new Set<BudgetPool>();
      for (const waiter of [...line].sort((a, b) => a.claim.ticket - b.claim.ticket)) {
        const { pool } = waiter.claim;
        try {
          if (blocked.has(pool) || !waiter.tryToServe()) blocked.add(pool);
        } catch (error) {
          waiter.reject(error);
        }
        if (!blocked.has(pool)) line.delete(waiter);
      }
    }
  }

  #extend(quota: Quota, nanos: number): void {
    const committed = toNanos(this.usage().usd);
    const spent = [...this.#open].reduce((rest, held) => rest - held.nanos, committed);
    this.#extension = "asked";
    quota.extend((committed + nanos + LEASE_MARGIN) / 1e9, spent / 1e9).then(
      ({ leasedUsd, cap }) => {
        this.#extension = toNanos(leasedUsd) > this.#leased ? "none" : "refused";
        [this.#leased, this.#cap] = [toNanos(leasedUsd), cap];
        this.#serve();
      },
      (error) => {
        this.#extension = "none";
        for (const waiter of this.#waiting.toReserve) waiter.reject(error);
        this.#waiting.toReserve.clear();
      },
    );
  }

  #answersOfBegun(pool: BudgetPool): number {
    return [...this.#begun].reduce((sum, claim) => sum + (claim.pool === pool ? toNanos(claim.answerUsd()) : 0), 0);
  }

  /** What the cap leaves now, and if every open call cost nothing. `unleased` is the part of `now` not yet leased. */
  #available(pool: BudgetPool): { now: number; atBest: number; unleased: number } {
    const cap = toNanos(this.#cap.usd);
    const left = (spent: Record<BudgetPool, number>): number => {
      const ofCap = cap - spent.review - spent.verification;
      return pool === "review" ? Math.min(ofCap, Math.floor(cap * REVIEW_SHARE) - spent.review) : ofCap;
    };
    const spent = readSpending(this.#checkpoints);
    const now = left(spent);
    const unleased = Math.max(0, now - (this.#leased - spent.review - spent.verification));
    for (const held of this.#open) spent[held.pool] -= held.nanos;
    return { now, atBest: left(spent), unleased };
  }

  #hold({ pool, role = pool }: Claim, nanos: number): Reservation {
    const held = { pool, nanos, billed: 0 };
    addSpending(this.#checkpoints, { calls: 1, [pool]: nanos });
    this.#open.add(held);
    const revise = (to: number, isFinal: boolean, counts: Partial<Usage> = {}, billed = held.billed): void => {
      if (!this.#open.has(held)) return;
      if (isFinal) this.#open.delete(held);
      if (isFinal && this.#extension === "refused") this.#extension = "none";
      try {
        addSpending(this.#checkpoints, { ...counts, [pool]: to - held.nanos }, [role, billed - held.billed]);
        [held.nanos, held.billed] = [to, billed];
      } finally {
        this.#serve();
      }
    };
    return {
      usd: nanos / 1e9,
      narrow: (usd) => revise(Math.min(toNanos(usd), held.nanos), false),
      count: (usd) => revise(held.nanos, false, {}, toNanos(usd)),
      settle: (tokens, usd) => revise(toNanos(usd), true, tokens, toNanos(usd)),
      refund: () => revise(0, true, { calls: -1 }),
      forfeit: () => revise(held.nanos, true),
    };
  }
}
