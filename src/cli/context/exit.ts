import type { Result } from "../../domain/result.ts";
import { Superseded } from "../../merge-request/context/services.ts";
import { UsageError } from "../../node/usage-error.ts";
import { failedWith, HostError } from "../../ports/platform.ts";
import { Postponed } from "../../ports/store.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, incomplete: 3, interrupted: 130 } as const;

export function exitCodeOf({ gate, complete }: Result): number {
  if (gate === "BLOCK") return EXIT.failed;
  return complete ? EXIT.ok : EXIT.incomplete;
}

/** Whether running the same command again would only fail again. */
export function isUsageError(error: unknown): boolean {
  return error instanceof UsageError || failedWith(error, "misconfigured", "unauthorized", "forbidden", "not-found");
}

export function explain(error: unknown): string {
  const isExpected = [UsageError, HostError, Postponed, Superseded].some((kind) => error instanceof kind);
  const message = error instanceof Error ? error.message : String(error);
  return isExpected ? message : `The command met an error of its own: ${message}.`;
}
