import { Superseded } from "../merge-request/context/services.ts";
import { abortable } from "../ports/abortable.ts";
import { failedWith, type Network } from "../ports/platform.ts";
import { Postponed } from "../ports/store.ts";

const MAX_SETBACKS = 3;
const MAX_WAITING_MS = 15 * 60_000;

/** Takes `work` up again after a wait, a newer push or an outage. With the same checkpoints, nothing is paid twice. */
export async function withRetries<Value>(
  { sleep, signal }: Required<Network>,
  tell: (notice: string) => void,
  work: () => Promise<Value>,
): Promise<Value> {
  let [setbacks, waitedMs] = [0, 0];
  for (;;) {
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Postponed)) setbacks++;
      const waitMs = waitAfter(error, setbacks);
      if (waitMs === null || setbacks > MAX_SETBACKS || waitedMs + waitMs > MAX_WAITING_MS) throw error;
      waitedMs += waitMs;
      tell(`${(error as Error).message} Trying again${waitMs > 0 ? ` in ${Math.ceil(waitMs / 1000)} s` : ""}.`);
      await abortable(sleep(waitMs), signal);
    }
  }
}

/** Null when waiting would not help. */
function waitAfter(error: unknown, setbacks: number): number | null {
  if (error instanceof Postponed) return error.waitMs;
  if (error instanceof Superseded) return 0;
  if (!failedWith(error, "throttled", "unavailable", "uncertain")) return null;
  return error.retryAfterMs ?? 2 ** (setbacks - 1) * 1000;
}
