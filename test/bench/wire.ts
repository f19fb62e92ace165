// The network between the Worker and the fakes: its latency, its limit, and a record of what crossed it.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Interference } from "../sandbox/worker.ts";

/** Cloudflare queues a seventh request while six await their headers. Local workerd does not. */
const CONNECTIONS = 6;

const HOST_MS = 50;

export interface Call {
  to: "host" | "model";
  label: string;
  writesReport: boolean;
  /** When it got a connection, and when its headers were sent. */
  start: number;
  end: number;
}

/** A fake works during the latency, so its own time shows only where it takes longer than that. */
export function wire(calls: Call[], modelUrl: string): Interference {
  const limit = pLimit(CONNECTIONS);
  return (request, pass) =>
    limit(async () => {
      const start = performance.now();
      const to = request.url.startsWith(modelUrl) ? "model" : "host";
      const latency = to === "host" ? sleep(HOST_MS) : null;
      const writesReport = to === "host" && (await request.clone().text()).includes(":v1:report:");
      const [response] = await Promise.all([pass(), latency]);
      const { pathname, search } = new URL(request.url);
      calls.push({ to, label: `${request.method} ${pathname}${search}`, writesReport, start, end: performance.now() });
      return response;
    });
}

/** The longest run of calls of which each began after the one before had ended. */
export function longestChain(calls: Call[]): number {
  let [length, end] = [0, 0];
  for (const call of calls.toSorted((a, b) => a.end - b.end)) {
    if (call.start >= end) [length, end] = [length + 1, call.end];
  }
  return length;
}

/** The time during which some call to the host had used up its latency and still waited for the fake. */
export function lateness(calls: Call[]): number {
  let [total, counted] = [0, 0];
  for (const { start, end } of calls.toSorted((a, b) => a.start - b.start)) {
    total += Math.max(0, end - Math.max(counted, start + HOST_MS));
    counted = Math.max(counted, end);
  }
  return total;
}
