import { getHeapStatistics } from "node:v8";
import { PLATFORMS } from "../../../platforms/index.ts";
import type { Deployment } from "../../config/deployment.ts";
import type { Log } from "../../merge-request/context/services.ts";
import type { HostEvent, Network } from "../../ports/platform.ts";
import type { Store } from "../../ports/store.ts";
import { ResourcePool } from "../../server/admission.ts";
import { HistoryService, MAINTAIN_EVERY_MS } from "../../server/history-service.ts";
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

/** The Worker's Durable Objects in one process: the merge requests, the repositories, the ledger and the history. */
export class Objects {
  readonly history: HistoryService;
  readonly #storage: Storage;
  readonly #alarms: Alarms;
  readonly #shared: Omit<Runtime, "store">;
  readonly #schedulers = new Map<string, Scheduler>();
  #maintenance: NodeJS.Timeout | undefined;

  constructor(storage: Storage, deployment: Deployment, { fetch, sleep }: Network, log: Log) {
    const claimed = (name: string): Store => {
      const store = storage.store(name);
      claimFormat(store);
      return store;
    };
    const ledger = (): Ledger => new Ledger(claimed("ledger"), Date.now);
    this.#storage = storage;
    this.#alarms = new Alarms(storage, (name) => this.#scheduler(name).alarm(), log);
    const network: Network = {
      sleep,
      // A request may depend on a write, such as the note that a call is being paid for.
      async fetch(url, init) {
        storage.commit();
        return fetch(url, init);
      },
    };
    const setting = { deployment, platforms: PLATFORMS, network, now: Date.now, log };
    this.history = new HistoryService({ ...setting, sql: storage.sql });
    this.#shared = {
      ...setting,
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
      writeHistory: async (records) => this.history.write(records),
    };
  }

  /** Takes up the work that an earlier process left, and starts the history's upkeep. */
  resume(): void {
    this.#alarms.resume();
    void this.history.maintain();
    this.#maintenance = setInterval(() => this.history.maintain(), MAINTAIN_EVERY_MS);
  }

  async enqueue(platform: string, event: HostEvent): Promise<string | null> {
    const ignored = await this.#scheduler(mergeRequestName(platform, event.address)).accept(platform, event);
    this.#storage.commit();
    return ignored;
  }

  /** Stops the model calls. Resolves when each running job has ended, or has stored where to go on. */
  stop(): Promise<void> {
    clearInterval(this.#maintenance);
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
