import type { Checkpoints } from "../checkpoints.ts";
import { NO_USAGE, type Question, type Usage } from "./model.ts";
import type { Tokens } from "./prices.ts";

export type Purse = Question<unknown>["purse"];

/** Money is in billionths of a dollar, so that sums are exact. An open reservation counts as spent. */
type Ledger = Tokens & Record<Purse, number> & { calls: number };

const KEY = "model:ledger";

export function toNanos(usd: number): number {
  return Math.round(usd * 1e9);
}

export function readLedger(checkpoints: Checkpoints): Ledger {
  const { usd: _, ...counts } = NO_USAGE;
  return { ...counts, review: 0, verification: 0, ...(checkpoints.get(KEY) as Ledger | undefined) };
}

/** Adds to the stored totals, so that a call that outlives its attempt cannot overwrite a later attempt's spending. */
export function addToLedger(checkpoints: Checkpoints, change: Partial<Ledger>): void {
  const ledger = readLedger(checkpoints);
  for (const key of Object.keys(change) as (keyof Ledger)[]) ledger[key] += change[key] ?? 0;
  checkpoints.set(KEY, ledger);
}

/** What all attempts at a job have spent, with each unfinished call at its reservation. */
export function spentSoFar(checkpoints: Checkpoints): Usage {
  const { review, verification, ...counts } = readLedger(checkpoints);
  return { ...counts, usd: (review + verification) / 1e9 };
}
