import type { PaceRequest, PaceSlot } from "../ports/quota.ts";
import type { Store } from "../ports/store.ts";

const MINUTE_MS = 60_000;
/** The API may refuse a burst that is below its figure for a minute, so only this share of it is sent at once. */
const BURST_SHARE = 0.5;
/** A job does not start behind a longer line of calls, so that no conversation waits until its cache entry expires. */
const LONGEST_FIRST_WAIT_MS = 60_000;

interface Bucket {
  /** Input tokens a minute. */
  limit: number;
  /** When the calls booked so far will have been paid off at that rate. */
  clearAt: number;
  /** When the last job that was turned away will be back. */
  lastReturnAt: number;
}

/** Spaces the model calls of all jobs to fit each model's limit on input tokens, once the API has named it. */
export function bookCall(store: Store, request: PaceRequest, now: number): PaceSlot {
  const row = `pace:${request.model}`;
  const stored = store.get<Bucket>(row);
  const limit = request.limit ?? stored?.limit;
  if (!limit) return { waitMs: 0, outcome: "unpaced" };
  const burstMs = MINUTE_MS * BURST_SHARE;
  const costMs = Math.min(request.tokens / limit, 1) * MINUTE_MS;
  // After a 429 the API's own bucket is empty, perhaps because of another user of the account.
  const busyUntil = Math.max(stored?.clearAt ?? 0, request.wasThrottled ? now + burstMs : now);
  const waitMs = Math.max(0, busyUntil + Math.min(costMs, burstMs) - burstMs - now);
  const lastReturnAt = stored?.lastReturnAt ?? 0;
  if (request.isFirst && waitMs > LONGEST_FIRST_WAIT_MS) {
    const returnAt = Math.max(lastReturnAt + costMs, now + waitMs - LONGEST_FIRST_WAIT_MS / 2);
    store.put(row, { limit, clearAt: busyUntil, lastReturnAt: returnAt } satisfies Bucket);
    return { waitMs: returnAt - now, outcome: "later" };
  }
  store.put(row, { limit, clearAt: busyUntil + costMs, lastReturnAt } satisfies Bucket);
  return { waitMs, outcome: "booked" };
}
