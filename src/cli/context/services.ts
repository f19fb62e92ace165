import { randomUUID } from "node:crypto";
import type { Services } from "../../merge-request/context/services.ts";
import { type HistoryStore, NO_HISTORY } from "../../ports/history.ts";
import type { Platform } from "../../ports/platform.ts";
import type { CommandContext } from "./context.ts";

/** Track records and remembered dismissals are kept only by a deployment. */
const NO_HISTORY_STORE: HistoryStore = {
  recall: async () => NO_HISTORY,
  record: async () => undefined,
  remember: async () => undefined,
  forget: async () => {},
};

/** Returns the services for each attempt at one job. The attempts share their checkpoints and nothing else. */
export function servicesFor(
  context: CommandContext,
  platform: Platform,
  writes: boolean,
  extras: Partial<Services> = {},
): () => Services {
  const { deployment, shell } = context;
  const { fetch, sleep } = shell.network;
  const shared = { jobId: randomUUID(), checkpoints: new Map(), notes: new Map() };
  return () => ({
    ...shared,
    deployment,
    // A job that writes must still be able to end its report and its status after Ctrl-C.
    host: platform.connect(deployment.variables, writes ? { fetch, sleep } : shell.network),
    network: shell.network,
    history: () => NO_HISTORY_STORE,
    // There is no ledger of the day here, so only the cap on one review holds.
    lease: async (_, wanted) => wanted,
    log: () => undefined,
    ...extras,
  });
}
