import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { commandBundle } from "./bundle.ts";
import { startProxy } from "./proxy.ts";
import { isIdle, type LogLine, parseLogLine, requestOf, type SandboxWorker, type WorkerOptions } from "./worker.ts";

export interface ServerOptions extends WorkerOptions {
  /** A folder in which the SQLite file outlives the process. */
  persist?: string;
  /** The words that run `mergejury serve`. By default it is built from the sources. */
  command?: string[];
}

export interface NodeServer extends SandboxWorker {
  url: string;
  /** Null if a signal ended it. */
  exitCode: Promise<number | null>;
  /** Ends the process with SIGKILL. `stop` sends SIGTERM. */
  kill(): Promise<void>;
}

/** Runs `mergejury serve`. Its requests go through a proxy to `handlers`, and never reach a network. */
export async function startServer({ variables, handlers, persist, command }: ServerOptions): Promise<NodeServer> {
  const [program, ...words] = command ?? [process.execPath, commandBundle(), "serve"];
  const proxy = await startProxy(handlers);
  const scratch = mkdtempSync(join(tmpdir(), "mergejury-"));
  const child = spawn(program, [...words, "--port", "0", "--data", persist ?? scratch], {
    cwd: scratch,
    env: { PATH: process.env.PATH, ...proxy.variables, ...variables },
  });
  const logs: LogLine[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => logs.push(parseLogLine(line)));
  }
  let [accepted, hasEnded] = [0, false];
  const exitCode = once(child, "close").then(async ([code]) => {
    await proxy.stop();
    rmSync(scratch, { recursive: true });
    hasEnded = true;
    return code;
  });
  const until = async <Value>(look: () => Value): Promise<Value> => {
    while (!look() && !hasEnded) await sleep(2);
    if (look()) return look();
    throw new Error(`It ended with ${await exitCode}: ${logs.map(({ line, message }) => line ?? message).join("\n")}`);
  };
  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    await exitCode;
  };
  const url = await until(() => logs.find(({ message }) => message === "listening")?.url as string);
  const server: NodeServer = {
    url,
    exitCode,
    logs,
    requests: proxy.requests,
    interfere: () => undefined,
    async fetch(path, init) {
      const response = await fetch(url + path, init);
      if (response.status === 202) accepted++;
      return response;
    },
    deliver: (delivery) => server.fetch(delivery.path, requestOf(delivery)),
    settle: async () => void (await until(() => isIdle(logs, accepted))),
    stop: () => end("SIGTERM"),
    kill: () => end("SIGKILL"),
  };
  proxy.interfere = (request, pass) => server.interfere(request, pass);
  return server;
}
