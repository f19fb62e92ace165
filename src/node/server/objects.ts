import { getHeapStatistics } from "node:v8";
import { PLATFORMS } from "../../../platforms/index.ts";
import type { Deployment } from "../../config/deployment.ts";
import type { Log } from "../../merge-request/context/services.ts";
import type { HostEvent, Network } from "../../ports/platform.ts";
import type { Store } from "../../ports/store.ts";
import { ResourcePool } from "../../server/admission.ts";
import { Ledger } from "../../server/ledger.ts";
import { mergeRequestName } from "../../server/queue.ts";
import { StoredHistory } from "../../server/repository-history.ts";
import type { Runtime, RuntimeLimits } from "../../server/runtime.ts";
import { Scheduler } from "../../server/scheduler.ts";
import { claimFormat } from "../../server/store.ts";
import { Alarms } from "./alarms.ts";
import type { Storage } from "./storage.ts";

const UNLIMITED = { milliseconds: Infinity, subrequests: Infinity };
const LIMITS: RuntimeLimits = { slice: { model: UNLIMITED, host: UNLIMITED }, panelMs: Infinity, rowLength: Infinity };
/** The changes that are read at a time. The size of one is known only once it is in memory. */
const READERS = 16;

/** What the Worker has as Durable Objects, in one process: the merge requests, the repositories and the ledger. */
export class Objects {
  readonly #storage: Storage;
  readonly #alarms: Alarms;
  readonly #shared: Omit<Runtime, "store">;
  readonly #schedulers = new Map<string, Scheduler>();

  constructor(storage: Storage, deployment: Deployment, { fetch, sleep }: Network, log: Log) {
    const claimed = (name: string): Store => {
      const store = storage.store(name);
      claimFormat(store);
      return store;
    };
    const ledger = (): Ledger => new Ledger(claimed("ledger"), Date.now);
    this.#storage = storage;
    this.#alarms = new Alarms(storage, (name) => this.#scheduler(name).alarm(), log);
    this.#shared = {
      deployment,
      platforms: PLATFORMS,
      network: {
        sleep,
        // A request may depend on a write, such as the note that a call is being paid for.
        async fetch(url, init) {
          storage.commit();
          return fetch(url, init);
        },
      },
      now: Date.now,
      limits: LIMITS,
      // The other half is for the code, for webhooks and for garbage.
      memory: new ResourcePool(getHeapStatistics().heap_size_limit / 2),
      readers: new ResourcePool(READERS),
      ledger: {
        lease: async (request) => ledger().lease(request),
        pause: async (...input) => ledger().pause(...input),
        settle: async (...input) => ledger().settle(...input),
        pace: async (request) => ledger().pace(request),
      },
      wake: (name) => this.#scheduler(name).wake(),
      history: (name) => new StoredHistory(claimed(`repository:${name}`)),
      log,
    };
  }

  /** Takes up the work that an earlier process left. */
  resume(): void {
    this.#alarms.resume();
  }

  async enqueue(platform: string, event: HostEvent): Promise<string | null> {
    const ignored = await this.#scheduler(mergeRequestName(platform, event.address)).accept(platform, event);
    this.#storage.commit();
    return ignored;
  }

  /** Stops the model calls. Resolves when each running job has ended, or has stored where to go on. */
  stop(): Promise<void> {
    for (const scheduler of this.#schedulers.values()) scheduler.stop();
    return this.#alarms.stop();
  }

  #scheduler(name: string): Scheduler {
    const scheduler =
      this.#schedulers.get(name) ??
      new Scheduler(
        { ...this.#shared, store: this.#storage.store(name) },
        {
          setAlarm: async (at) => this.#alarms.set(name, at),
          deleteAll: async () => {
            this.#storage.deleteAll(name);
            this.#schedulers.delete(name);
          },
          defer: (work) => void setImmediate(work),
        },
      );
    this.#schedulers.set(name, scheduler);
    return scheduler;
  }
}
