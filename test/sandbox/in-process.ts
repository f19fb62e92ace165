import { setImmediate as tick } from "node:timers/promises";
import { getResponse } from "msw";
import { PLATFORMS } from "../../platforms/index.ts";
import { readDeployment } from "../../src/config/deployment.ts";
import { createApp } from "../../src/worker/app.ts";
import { History } from "../../src/worker/history.ts";
import { Ledger } from "../../src/worker/ledger.ts";
import { Room } from "../../src/worker/room.ts";
import { Runner } from "../../src/worker/runner.ts";
import { jsonLog } from "../../src/worker/surroundings.ts";
import { MemoryStore } from "./memory-store.ts";
import { requestOf, type SandboxWorker, type WorkerOptions } from "./worker.ts";

export interface InProcess extends SandboxWorker {
  /** By object name. */
  stores: Map<string, MemoryStore>;
  /** How far its clock has been moved on, in place of waiting. */
  skippedMs: number;
  /** Forgets all that the merge requests' objects hold. */
  wipe(): void;
}

/** The Worker's routes and runners without Cloudflare, on a clock that skips every wait. Quicker than workerd. */
export function startInProcess({ variables, handlers }: WorkerOptions): InProcess {
  const deployment = readDeployment(variables, PLATFORMS);
  const log = jsonLog(deployment.secrets, (line) => worker.logs.push(JSON.parse(line)));
  const now = () => Date.now() + worker.skippedMs;
  const runners = new Map<string, Runner>();
  const underWay = new Set<Promise<unknown>>();
  const track = (work: Promise<unknown>) => underWay.add(work) && work.finally(() => underWay.delete(work));
  const storeOf = (name: string) => worker.stores.get(name) ?? worker.stores.set(name, new MemoryStore()).get(name);
  const ledger = () => new Ledger(storeOf("ledger"), now);
  const around = {
    deployment,
    platforms: PLATFORMS,
    now,
    log,
    room: new Room(64 * 1024 * 1024),
    ledger: { lease: async (request) => ledger().lease(request), settle: async (id, usd) => ledger().settle(id, usd) },
    history: (name) => new History(storeOf(`history:${name}`)),
    network: {
      sleep: () => tick(),
      async fetch(url, init) {
        const request = new Request(url, init);
        request.signal.throwIfAborted();
        worker.requests.push(`${request.method} ${url}`);
        const pass = async () =>
          (await getResponse(handlers, request)) ?? new Response("No such server", { status: 502 });
        return (await worker.interfere(request, pass)) ?? pass();
      },
    },
  };
  const app = createApp({
    ...around,
    async enqueue(platform, event) {
      const name = `${platform}:${event.address.repository}:${event.address.number}`;
      if (!runners.has(name)) runners.set(name, new Runner({ ...around, store: storeOf(name) }));
      const { ignored, followUp } = runners.get(name).accept(platform, event);
      if (followUp) track(tick().then(followUp));
      return ignored;
    },
  });
  const worker: InProcess = {
    logs: [],
    requests: [],
    stores: new Map(),
    skippedMs: 0,
    interfere: () => undefined,
    fetch: async (path, init) => app.request(path, init),
    deliver: (delivery) => worker.fetch(delivery.path, requestOf(delivery)),
    async settle() {
      for (;;) {
        const waiting = [...runners.values()].filter((runner) => !runner.isRunning && runner.dueAt !== null);
        const due = waiting.filter(({ dueAt }) => dueAt <= now());
        for (const runner of due) track(runner.runNext());
        if (underWay.size > 0) await Promise.race(underWay).then(() => tick());
        else if (waiting.length > 0) worker.skippedMs += Math.min(...waiting.map(({ dueAt }) => dueAt)) - now();
        else return;
      }
    },
    wipe() {
      for (const name of runners.keys()) worker.stores.delete(name);
      runners.clear();
    },
    stop: async () => undefined,
  };
  return worker;
}
