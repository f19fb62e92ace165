import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Miniflare, type MiniflareOptions } from "miniflare";
import { workerBundle } from "./bundle.ts";
import {
  answerWith,
  isIdle,
  type LogLine,
  parseLogLine,
  requestOf,
  type SandboxWorker,
  type WorkerOptions,
} from "./worker.ts";

export interface WorkerdOptions extends WorkerOptions {
  /** A folder in which Durable Objects outlive the process. */
  persist?: string;
  miniflare?: Partial<MiniflareOptions>;
}

export interface Workerd extends SandboxWorker {
  url: string;
  miniflare: Miniflare;
  /** Ends the process with SIGKILL. */
  kill(): Promise<void>;
}

/** Runs the real bundle in workerd. Its requests end at `handlers`, and never reach a network. */
export async function startWorkerd({ variables, handlers, persist, miniflare }: WorkerdOptions): Promise<Workerd> {
  const logs: LogLine[] = [];
  let accepted = 0;
  const runtime = new Miniflare({
    ...deployedAs(workerBundle()),
    cf: false,
    bindings: variables,
    durableObjectsPersist: persist,
    handleRuntimeStdio(stdout, stderr) {
      for (const input of [stdout, stderr])
        createInterface({ input }).on("line", (line) => logs.push(parseLogLine(line)));
    },
    async outboundService(sent) {
      const { url, method, signal } = sent;
      const body = method === "GET" || method === "HEAD" ? undefined : await sent.arrayBuffer();
      const request = new Request(url, { method, headers: [...sent.headers], body, signal });
      worker.requests.push(`${method} ${url}`);
      const pass = () => answerWith(handlers, request);
      return (await worker.interfere(request, pass)) ?? pass();
    },
    ...miniflare,
  } as MiniflareOptions);
  const children: ChildProcess[] = [];
  const onSpawn = ({ process }) => children.push(process);
  subscribe("child_process", onSpawn);
  const url = (await runtime.ready.finally(() => unsubscribe("child_process", onSpawn))).origin;
  const worker: Workerd = {
    url,
    miniflare: runtime,
    logs,
    requests: [],
    interfere: () => undefined,
    async fetch(path, init) {
      const response = await fetch(url + path, init);
      if (response.status === 202) accepted++;
      return response;
    },
    deliver: (delivery) => worker.fetch(delivery.path, requestOf(delivery)),
    async settle() {
      while (!isIdle(logs, accepted)) await sleep(2);
    },
    stop: () => runtime.dispose(),
    async kill() {
      const [child, ...others] = children.filter(({ spawnfile }) => spawnfile.includes("workerd"));
      if (!child || others.length > 0) throw new Error("Its process is unknown. Start one workerd at a time.");
      child.kill("SIGKILL");
      await once(child, "exit");
      await runtime.dispose();
    },
  };
  return worker;
}

/** The runtime's settings, read from wrangler.toml so that the sandbox cannot drift from a deployment. */
function deployedAs(bundle: string) {
  const config = readFileSync("wrangler.toml", "utf8");
  const bindings = [...config.matchAll(/name = "(\w+)"\r?\nclass_name = "(\w+)"/g)];
  const texts = readdirSync(bundle).filter((name) => /^\w+-.*\.md$/.test(name));
  return {
    compatibilityDate: /compatibility_date = "(.*)"/.exec(config)?.[1],
    compatibilityFlags: JSON.parse(/compatibility_flags = (.*)/.exec(config)?.[1] ?? "[]"),
    durableObjects: Object.fromEntries(bindings.map(([, name, className]) => [name, { className, useSQLite: true }])),
    modulesRoot: bundle,
    modules: [
      { type: "ESModule", path: join(bundle, "index.js") },
      ...texts.map((name) => ({ type: "Text", path: join(bundle, name) })),
    ],
  };
}
