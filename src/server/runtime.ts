import type { Deployment } from "../config/deployment.ts";
import type { Log } from "../merge-request/context/services.ts";
import type { HistoryStore } from "../ports/history.ts";
import type { Network, Platform } from "../ports/platform.ts";
import type { Store } from "../ports/store.ts";
import type { Allowance } from "../review/input/jury.ts";
import { redact } from "../secrets/redact.ts";
import type { MemoryPool } from "./admission.ts";
import type { LeaseRequest } from "./ledger.ts";

/** All that a merge request's runner needs of Cloudflare, so that it can be run without. */
export interface Surroundings {
  store: Store;
  deployment: Deployment;
  platforms: readonly Platform[];
  network: Network;
  now(): number;
  room: MemoryPool;
  /** Counts the jobs that are reading a change. */
  readers: MemoryPool;
  ledger: {
    lease(request: LeaseRequest): Promise<Allowance | null>;
    settle(id: string, usd: number): Promise<void>;
  };
  /** By the platform's name and the project's path. */
  history(name: string): HistoryStore;
  log: Log;
}

/** One JSON object on each line, without secrets. */
export function jsonLog(secrets: readonly string[], write: (line: string) => void): Log {
  const hide = (_: string, value: unknown): unknown => (typeof value === "string" ? redact(value, secrets) : value);
  return (message, fields) => write(JSON.stringify({ message, ...fields }, hide));
}
