import { HostError } from "../platform.ts";
import type { RepositoryMemory } from "../review/memory.ts";

/** A deploy or a move resets an object in the middle of a call. That passes, as a host's outage does. */
export async function reach<Value>(call: () => Promise<Value>): Promise<Value> {
  try {
    return await call();
  } catch (error) {
    throw new HostError("unavailable", `One of the Worker's Durable Objects did not answer (${error}).`);
  }
}

/** A stub stays broken after an error, so each call opens a new one. */
export function reachable(open: () => RepositoryMemory): RepositoryMemory {
  return {
    recall: () => reach(() => open().recall()),
    record: (reviewId, runs) => reach(() => open().record(reviewId, runs)),
    remember: (dismissal) => reach(() => open().remember(dismissal)),
    forget: (id) => reach(() => open().forget(id)),
  };
}
