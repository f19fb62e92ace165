import { NO_USAGE, type Usage } from "../../domain/result.ts";
import type { Question } from "../../ports/model.ts";
import type { Checkpoints } from "../../ports/store.ts";
import type { Tokens } from "./prices.ts";

const SPENDING_KEY = "model:ledger";

/** Money is in billionths of a dollar, so that sums are exact. An open reservation counts as spent. */
type Spending = Tokens & Record<Question<unknown>["purse"], number> & { calls: number };

/** `billed` is what the API is known to charge, by role. Unlike the sums beside it, it holds no reservation. */
type Stored = Spending & { billed?: Record<string, number> };

export function toNanos(usd: number): number {
  return Math.round(usd * 1e9);
}

export function readSpending(checkpoints: Checkpoints): Stored {
  const { usd: _, ...counts } = NO_USAGE;
  return { ...counts, review: 0, verification: 0, ...(checkpoints.get(SPENDING_KEY) as Stored | undefined) };
}

/** Adds to the stored totals, so that a call that outlives its attempt cannot overwrite a later attempt's spending. */
export function addSpending(
  checkpoints: Checkpoints,
  change: Partial<Spending>,
  billed?: [role: string, nanos: number],
): void {
  const spending = readSpending(checkpoints);
  for (const key of Object.keys(change) as (keyof Spending)[]) spending[key] += change[key] ?? 0;
  if (billed?.[1]) {
    const byRole = new Map(Object.entries(spending.billed ?? {}));
    spending.billed = Object.fromEntries(byRole.set(billed[0], (byRole.get(billed[0]) ?? 0) + billed[1]));
  }
  checkpoints.set(SPENDING_KEY, spending);
}

/** What all attempts at a job have spent, with each unfinished call at its reservation. */
export function totalSpent(checkpoints: Checkpoints): Usage {
  const { review, verification, billed: _, ...counts } = readSpending(checkpoints);
  return { ...counts, usd: (review + verification) / 1e9 };
}

/** What the API has counted, in US dollars. Of a call that was cut off, that is its input. */
export function billedByRole(checkpoints: Checkpoints): Record<string, number> {
  const { billed = {} } = readSpending(checkpoints);
  return Object.fromEntries(Object.entries(billed).map(([role, nanos]) => [role, nanos / 1e9]));
}
