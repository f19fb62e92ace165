import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { version } from "../../../package.json";
import { PLATFORMS } from "../../../platforms/index.ts";
import type { Deployment } from "../../config/deployment.ts";
import type { Network } from "../../ports/platform.ts";
import { createApp } from "../../server/app.ts";
import { jsonLog } from "../../server/runtime.ts";
import { UsageError } from "../usage-error.ts";
import { Objects } from "./objects.ts";
import { Storage } from "./storage.ts";

/** Docker kills a process ten seconds after SIGTERM. */
const GRACE_MS = 8000;
/** Longer than a reverse proxy keeps an idle connection, so that it never sends a webhook on one that is closing. */
const KEEP_ALIVE_MS = 125_000;

export interface ServerOptions {
  host: string;
  port: number;
  /** The folder of the SQLite file. */
  data: string;
  deployment: Deployment;
  /** Its signal stops the server. */
  network: Required<Network>;
  writeLine(line: string): void;
}

/** Serves until it is stopped. Throws if it cannot start, or if its file can no longer be written. */
export async function runServer({ host, port, data, deployment, network, writeLine }: ServerOptions): Promise<void> {
  const log = jsonLog(deployment.secrets, writeLine);
  const failure = new AbortController();
  const stopping = AbortSignal.any([network.signal, failure.signal]);
  // Node would end the process, and with it every other review.
  const onRejection = (error: unknown): void => log("unhandled error", { reason: String(error) });
  const storage = new Storage(data, (error) => failure.abort(error));
  process.on("unhandledRejection", onRejection);
  try {
    const objects = new Objects(storage, deployment, network, log);
    const app = createApp({
      runtime: "node",
      deployment,
      platforms: PLATFORMS,
      log,
      enqueue: (platform, event) => objects.enqueue(platform, event),
      history: objects.history,
      selfCheck: (platform) => objects.history.selfCheck(platform),
    });
    const listener = getRequestListener((request) => app.fetch(asStandard(request)), { overrideGlobalObjects: false });
    const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener);
    log("listening", { url: await listen(server, host, port), version, data: storage.path });
    for (const problem of deployment.problems) log("a variable is wrong", { problem });
    if (!PLATFORMS.some((platform) => platform.isConfigured(deployment.variables))) log("a variable is wrong", NO_HOST);
    objects.resume();
    if (!stopping.aborted) await once(stopping, "abort");

    const jobs = objects.stop();
    // Without its file no job can go on, so only the answers to webhooks are waited for.
    const ended = Promise.all([failure.signal.aborted || jobs, once(server.close(), "close")]);
    // A connection that was busy at `close` stays open after its answer.
    const sweep = setInterval(() => server.closeIdleConnections(), 50);
    await Promise.race([ended, sleep(GRACE_MS, null, { ref: false })]);
    clearInterval(sweep);
    server.closeAllConnections();
  } finally {
    process.off("unhandledRejection", onRejection);
    storage.close();
  }
  failure.signal.throwIfAborted();
  log("stopped", {});
}

const NO_HOST = { problem: "No host has a token. Set GITLAB_TOKEN, or AZURE_DEVOPS_URL and AZURE_DEVOPS_TOKEN." };

/** The adapter's request only imitates the standard one, so the app could not copy it to limit a chunked body. */
function asStandard({ url, method, headers, body }: Request): Request {
  return new Request(url, { method, headers, body, duplex: "half" });
}

/** Returns the address that it answers at. */
async function listen(server: Server, host: string, port: number): Promise<string> {
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    const fix = code === "EADDRINUSE" || code === "EACCES" ? "Give another --port." : "Give --host a local address.";
    throw new UsageError(`It cannot listen on ${host}, port ${port} (${code}). ${fix}`);
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}
