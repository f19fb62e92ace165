import { failedWith, type HostError } from "./platform.ts";
import { type Checkpoints, Postponed } from "./store.ts";

export interface RetryPolicy {
  /** The wait before each retry. There are as many retries as waits. */
  waitsMs: readonly number[];
  /** A longer `Retry-After` is not waited for here. The failure goes to the caller. */
  longestMs?: number;
  /** Each wait is shortened, and a `Retry-After` lengthened, by a random share up to this, so that callers spread out. */
  jitter?: number;
}

const growing = (firstMs: number, factor: number, retries: number): number[] =>
  Array.from({ length: retries }, (_, index) => firstMs * factor ** index);

/** Every retry in the product. A request is retried in place; a job is stored and started again from its checkpoints. */
export const RETRY = {
  hostRequest: { waitsMs: [250, 500], longestMs: 5000 },
  /** GitLab answers 409 while another status of the commit is being written. */
  statusConflict: { waitsMs: [250, 500] },
  /** A comment that may or may not have been saved. The wait lets the host finish before we look for it. */
  uncertainWrite: { waitsMs: [300] },
  modelRequest: { waitsMs: growing(500, 2, 3), longestMs: 20_000, jitter: 0.25 },
  /** The model API is overloaded, unavailable or limiting requests. */
  modelOutage: { waitsMs: growing(500, 2, 6), longestMs: 20_000, jitter: 0.25 },
  ledger: { waitsMs: [1000, 4000] },
  /** Delivering records to the history. The last wait is repeated until it answers. */
  history: { waitsMs: growing(1000, 4, 6) },
  /** The host has not computed the diff yet. */
  diffNotReady: { waitsMs: [500, 1000, 2000, 4000, 8000, 15_000, 30_000, 60_000] },
  /** A webhook named a head that the host's API does not show yet. It may be an old webhook, so the wait is short. */
  headNotVisible: { waitsMs: [1000, 3000] },
  jobAfterHostError: { waitsMs: growing(1000, 2, 7) },
  /** The merge request cannot be read at all: over two hours, ten minutes apart at most. */
  jobWithoutHost: { waitsMs: growing(1000, 2, 21).map((waitMs) => Math.min(waitMs, 600_000)) },
  /** After `modelOutage`, on a server. Any finished model call starts the count again. */
  jobAfterModelOutage: { waitsMs: growing(15_000, 2, 7), longestMs: 3_600_000, jitter: 0.25 },
  /** Without a server, only a `Retry-After` that is too long for `modelOutage` postpones a review. */
  commandAfterModelOutage: { waitsMs: [0, 0, 0], longestMs: 3_600_000 },
  jobAfterOwnError: { waitsMs: [1000] },
  /** The wait lets a write that was in flight at the crash land before the next attempt looks for it. */
  jobAfterCrash: { waitsMs: [2000, 2000] },
  /** Posting the report that says a job failed. */
  failureReport: { waitsMs: growing(1000, 4, 8) },
  /** A review from the command line or from code. */
  command: { waitsMs: growing(1000, 2, 3) },
} satisfies Record<string, RetryPolicy>;

/** How long to wait after this many failures in a row, or null to give up. */
export function retryDelay(policy: RetryPolicy, failures: number, retryAfterMs: number | null = null): number | null {
  const backoffMs = policy.waitsMs[failures - 1];
  if (backoffMs === undefined) return null;
  if ((retryAfterMs ?? backoffMs) > (policy.longestMs ?? Infinity)) return null;
  const share = policy.jitter ? Math.random() * policy.jitter : 0;
  return retryAfterMs === null ? backoffMs * (1 - share) : retryAfterMs * (1 + share);
}

/** Whether the same work may succeed later. */
export function isTransient(error: unknown): error is HostError {
  return failedWith(error, "throttled", "unavailable", "uncertain");
}

/** Counts one more wait under `key`, and returns the error that postpones the job. Null when the waits are used up. */
export function nextPostponement(
  checkpoints: Checkpoints,
  key: string,
  policy: RetryPolicy,
  reason: string,
): Postponed | null {
  const waits = Number(checkpoints.get(key) ?? 0) + 1;
  const waitMs = retryDelay(policy, waits);
  if (waitMs === null) return null;
  checkpoints.set(key, waits);
  return new Postponed(reason, waitMs);
}
