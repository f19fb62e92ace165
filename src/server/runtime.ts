import type { Deployment } from "../config/deployment.ts";
import type { Log } from "../merge-request/context/services.ts";
import type { HistoryStore } from "../ports/history.ts";
import { HostError, type Network, type Platform } from "../ports/platform.ts";
import type { Store } from "../ports/store.ts";
import { redact } from "../secrets/redact.ts";
import type { ResourcePool } from "./admission.ts";
import type { HistoryRecord } from "./history/records.ts";
import type { Ledger } from "./ledger.ts";

/** All that the jobs of one merge request need from where they run. */
export interface Runtime {
  /** This merge request's rows. */
  store: Store;
  deployment: Deployment;
  platforms: readonly Platform[];
  network: Network;
  now(): number;
  limits: RuntimeLimits;
  /** Bytes, shared by all jobs in the process. */
  memory: ResourcePool;
  /** One unit for each job that is reading a change, shared likewise. */
  readers: ResourcePool;
  /** The one `Ledger` of the deployment, which may be in another process. */
  ledger: { [Name in keyof Ledger]: (...input: Parameters<Ledger[Name]>) => Promise<ReturnType<Ledger[Name]>> };
  /** Calls `wake` on the runner of the merge request with this name, and has it run when it is then due. */
  wake(mergeRequest: string): Promise<void>;
  /** By the platform's name and the project's path. */
  history(name: string): HistoryStore;
  /** Stores records in the deployment's history. Absent where there is none, and then nothing is recorded. */
  writeHistory?(records: HistoryRecord[]): Promise<void>;
  log: Log;
}

/** What the runtime allows one attempt at a job. Any of these may be `Infinity`. */
export interface RuntimeLimits {
  /** When an attempt stops calling the model, and when it stops calling the host. It then goes on in a new attempt. */
  slice: Record<"model" | "host", { milliseconds: number; subrequests: number }>;
  /** After a panel that took longer, verification starts in a new attempt. */
  panelMs: number;
  /** The most characters of JSON in one stored row. */
  rowLength: number;
}

/** One JSON object on each line, without secrets. */
export function jsonLog(secrets: readonly string[], write: (line: string) => void): Log {
  const hide = (_: string, value: unknown): unknown => (typeof value === "string" ? redact(value, secrets) : value);
  return (message, fields) => write(JSON.stringify({ message, ...fields }, hide));
}

/** A call that fails is not repeated, because a waiting job also looks for itself. */
export async function wakeAll(runtime: Runtime, mergeRequests: string[]): Promise<void> {
  await Promise.allSettled(mergeRequests.map((name) => runtime.wake(name)));
}

/** Calls the ledger or a repository's history. A deploy can interrupt such a call, so its failure is retried. */
export async function callShared<Value>(call: () => Promise<Value>): Promise<Value> {
  try {
    return await call();
  } catch (error) {
    throw new HostError("unavailable", `The deployment's shared storage did not answer (${error}).`);
  }
}
