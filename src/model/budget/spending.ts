import { NO_USAGE, type Usage } from "../../domain/result.ts";
import type { Question } from "../../ports/model.ts";
import type { Checkpoints } from "../../ports/store.ts";
import type { Tokens } from "./prices.ts";

const SPENDING_KEY = "model:ledger";

/** Money is in billionths of a dollar, so that sums are exact. An open reservation counts as spent. */
type Spending = Tokens & Record<Question<unknown>["purse"], number> & { calls: number };

export function toNanos(usd: number): number {
  return Math.round(usd * 1e9);
}

export function readSpending(checkpoints: Checkpoints): Spending {
  const { usd: _, ...counts } = NO_USAGE;
  return { ...counts, review: 0, verification: 0, ...(checkpoints.get(SPENDING_KEY) as Spending | undefined) };
}

/** Adds to the stored totals, so that a call that outlives its attempt cannot overwrite a later attempt's spending. */
export function addSpending(checkpoints: Checkpoints, change: Partial<Spending>): void {
  const spending = readSpending(checkpoints);
  for (const key of Object.keys(change) as (keyof Spending)[]) spending[key] += change[key] ?? 0;
  checkpoints.set(SPENDING_KEY, spending);
}

/** What all attempts at a job have spent, with each unfinished call at its reservation. */
export function totalSpent(checkpoints: Checkpoints): Usage {
  const { review, verification, ...counts } = readSpending(checkpoints);
  return { ...counts, usd: (review + verification) / 1e9 };
}
