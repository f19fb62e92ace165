import { randomUUID } from "node:crypto";
import type { Services } from "../conversation/services.ts";
import type { Platform } from "../platform.ts";
import { NO_RECOLLECTION, type RepositoryMemory } from "../review/memory.ts";
import type { Session } from "./session.ts";

/** Track records and remembered dismissals live in the Worker. */
const NO_MEMORY: RepositoryMemory = {
  recall: async () => NO_RECOLLECTION,
  record: async () => undefined,
  remember: async () => undefined,
  forget: async () => {},
};

/** Returns the services for each attempt at one job. The attempts share their checkpoints and nothing else. */
export function servicesFor(
  session: Session,
  platform: Platform,
  writes: boolean,
  extras: Partial<Services> = {},
): () => Services {
  const { deployment, shell } = session;
  const { fetch, sleep } = shell.network;
  const shared = { jobId: randomUUID(), checkpoints: new Map(), notes: new Map() };
  return () => ({
    ...shared,
    deployment,
    // A job that writes must still be able to end its report and its status after Ctrl-C.
    host: platform.connect(deployment.variables, writes ? { fetch, sleep } : shell.network),
    network: shell.network,
    memory: () => NO_MEMORY,
    // There is no ledger of the day here, so only the cap on one review holds.
    lease: async (_, wanted) => wanted,
    log: () => undefined,
    ...extras,
  });
}
