import { setImmediate as tick } from "node:timers/promises";
import { PLATFORMS } from "../../platforms/index.ts";
import { readDeployment } from "../../src/config/deployment.ts";
import type { Sql } from "../../src/ports/sql.ts";
import { createApp } from "../../src/server/app.ts";
import { HistoryService } from "../../src/server/history-service.ts";
import { Runner } from "../../src/server/runner.ts";
import { jsonLog } from "../../src/server/runtime.ts";
import { checkCredentials } from "../../src/server/self-check.ts";
import { Isolate } from "./isolate.ts";
import type { MemoryStore } from "./memory-store.ts";
import { answerWith, requestOf, type SandboxWorker, type WorkerOptions } from "./worker.ts";

export interface InProcessOptions extends WorkerOptions {
  /** By default no wait takes any time. */
  sleep?(milliseconds: number): Promise<void>;
  /** Where the history is kept. Without it nothing is recorded. */
  sql?: Sql;
}

export interface InProcess extends SandboxWorker {
  history: HistoryService | undefined;
  /** By object name. */
  stores: Map<string, MemoryStore>;
  /** How far its clock has been moved on, in place of waiting. */
  skippedMs: number;
  /** What each finished alarm used. */
  alarms: { subrequests: number; milliseconds: number }[];
  /** As `interfere`, for a call to the ledger, to a repository's history, or to the history's `write`. */
  interfereWithObjects(method: string, pass: () => Promise<unknown>): Promise<unknown> | undefined;
  /** Whether an alarm or a follow-up is running. */
  readonly isBusy: boolean;
  /** Starts the alarms that are due. Returns the time of the next, or Infinity. */
  wake(): number;
  /** Stops all work where it stands, and starts afresh on the stored rows. */
  crash(): void;
  /** Forgets all that the merge requests' objects hold. */
  wipe(): void;
}

const dueTimes = new WeakMap<MemoryStore, { writes: number; dueAt: number }>();

/** Read again only after a write, because a simulated clock asks every runner at each step. */
function dueAtOf(runner: Runner, store: MemoryStore): number {
  if (dueTimes.get(store)?.writes !== store.writes) {
    dueTimes.set(store, { writes: store.writes, dueAt: runner.dueAt ?? Infinity });
  }
  return dueTimes.get(store).dueAt;
}

/** The Worker's routes and runners without Cloudflare, on a clock that skips every wait. Quicker than workerd. */
export function startInProcess({ variables, handlers, sql, sleep = () => tick() }: InProcessOptions): InProcess {
  const deployment = readDeployment(variables, PLATFORMS);
  const log = jsonLog(deployment.secrets, (line) => worker.logs.push(JSON.parse(line)));
  const now = () => Date.now() + worker.skippedMs;
  const fetch = (url: string, init: RequestInit) => answerWith(handlers, new Request(url, init));
  const setting = { deployment, platforms: PLATFORMS, network: { fetch, sleep }, now, log };
  const history = sql && new HistoryService({ ...setting, sql });
  const runners = new Map<string, { runner: Runner; used: { subrequests: number } }>();
  const wake = async (name: string) => objectNamed(name).runner.wake();
  const boot = () => new Isolate(worker, { ...setting, handlers, sleep, wake, history });
  const objectNamed = (name: string) => {
    const used = { subrequests: 0 };
    if (!runners.has(name)) runners.set(name, { runner: new Runner(isolate.runtime(name, used)), used });
    return runners.get(name);
  };
  const alarm = async ({ runner, used }) => {
    const startedAt = now();
    used.subrequests = 0;
    await runner.runNext();
    worker.alarms.push({ ...used, milliseconds: now() - startedAt });
  };
  const app = createApp({
    deployment,
    platforms: PLATFORMS,
    log,
    now,
    history,
    selfCheck: async (platform) =>
      history?.selfCheck(platform) ?? (await checkCredentials(platform, setting)).map(({ diagnosis }) => diagnosis),
    async enqueue(platform, event) {
      const { runner } = objectNamed(`${platform}:${event.address.repository}:${event.address.number}`);
      const { ignored, followUp } = runner.accept(platform, event);
      if (followUp) isolate.track(sleep(1).then(followUp));
      return ignored;
    },
  });
  const worker: InProcess = {
    history,
    logs: [],
    requests: [],
    stores: new Map(),
    skippedMs: 0,
    alarms: [],
    interfere: () => undefined,
    interfereWithObjects: () => undefined,
    fetch: async (path, init) => app.request(path, init),
    deliver: (delivery) => worker.fetch(delivery.path, requestOf(delivery)),
    get isBusy() {
      return isolate.underWay.size > 0;
    },
    wake() {
      let next = Infinity;
      for (const [name, object] of runners) {
        const dueAt = object.runner.isRunning ? Infinity : dueAtOf(object.runner, worker.stores.get(name));
        if (dueAt <= now()) isolate.track(alarm(object));
        else next = Math.min(next, dueAt);
      }
      return next;
    },
    async settle() {
      for (;;) {
        const next = worker.wake();
        if (worker.isBusy) await Promise.race([...isolate.underWay, isolate.frozen]).then(() => tick());
        else if (next < Infinity) worker.skippedMs += Math.max(0, next - now());
        else return;
      }
    },
    crash() {
      isolate.freeze();
      isolate = boot();
      runners.clear();
      for (const name of worker.stores.keys()) if (!/^(ledger$|history:)/.test(name)) objectNamed(name);
    },
    wipe() {
      for (const name of runners.keys()) worker.stores.delete(name);
      runners.clear();
    },
    stop: async () => undefined,
  };
  let isolate = boot();
  return worker;
}
