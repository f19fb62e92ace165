import { Superseded } from "../merge-request/context/services.ts";
import { abortable } from "../ports/abortable.ts";
import type { Network } from "../ports/platform.ts";
import { isTransient, RETRY, retryDelay } from "../ports/retry.ts";
import { Postponed } from "../ports/store.ts";

const MAX_TOTAL_WAIT_MS = 15 * 60_000;

/**
 * Runs `work` again after a postponement, a newer push or an outage. If every attempt uses the same checkpoints, no
 * finished model call is repeated.
 */
export async function withRetries<Value>(
  { sleep, signal }: Required<Network>,
  onNotice: (notice: string) => void,
  work: () => Promise<Value>,
): Promise<Value> {
  let [failures, waitedMs] = [0, 0];
  for (;;) {
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      const waitMs = error instanceof Postponed ? error.waitMs : delayAfter(error, ++failures);
      if (waitMs === null || waitedMs + waitMs > MAX_TOTAL_WAIT_MS) throw error;
      waitedMs += waitMs;
      onNotice(`${(error as Error).message} Trying again${waitMs > 0 ? ` in ${Math.ceil(waitMs / 1000)} s` : ""}.`);
      await abortable(sleep(waitMs), signal);
    }
  }
}

/** Null when the retries are used up, or a retry would fail in the same way. */
function delayAfter(error: unknown, failures: number): number | null {
  if (error instanceof Superseded) return retryDelay(RETRY.command, failures, 0);
  return isTransient(error) ? retryDelay(RETRY.command, failures, error.retryAfterMs) : null;
}
