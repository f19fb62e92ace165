// Looks into the Worker's isolate through the DevTools protocol.
import { setTimeout as sleep } from "node:timers/promises";
import { fetch, type Miniflare } from "miniflare";

const SAMPLE_EVERY_MS = 10;
/** Local workerd has no limit that would make it collect garbage. Near Cloudflare's, a snapshot makes it do so. */
const COLLECT_FROM_BYTES = 120 * 2 ** 20;

export interface Inspector {
  /** The most bytes in use at any sample while `work` ran, with garbage below `COLLECT_FROM_BYTES`. */
  peakDuring(work: () => Promise<unknown>): Promise<number>;
  /** The text of a `.cpuprofile` file. */
  profileOf(work: () => Promise<unknown>): Promise<string>;
  close(): void;
}

export async function inspect(miniflare: Miniflare): Promise<Inspector> {
  const origin = `http://${(await miniflare.getInspectorURL()).host}`;
  const [target] = (await (await fetch(`${origin}/json`)).json()) as { webSocketDebuggerUrl: string }[];
  const url = target.webSocketDebuggerUrl.replace(/^ws/, "http");
  const { webSocket } = await fetch(url, { headers: { upgrade: "websocket" } });
  const waiting = new Map();
  let lastId = 0;
  webSocket.addEventListener("message", ({ data }) => {
    const { id, result, error } = JSON.parse(String(data));
    if (error) waiting.get(id)?.reject(new Error(`The inspector refused a command: ${error.message}`));
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  });
  webSocket.accept();
  const ask = (method: string, params = {}) =>
    new Promise<Record<string, number>>((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      webSocket.send(JSON.stringify({ id: lastId, method, params }));
    });
  const bytesInUse = async () => {
    const { usedSize, embedderHeapUsedSize, backingStorageSize } = await ask("Runtime.getHeapUsage");
    return usedSize + embedderHeapUsedSize + backingStorageSize;
  };
  return {
    async peakDuring(work) {
      let [peak, isDone] = [0, false];
      const sample = async () => {
        while (!isDone) {
          let bytes = await bytesInUse();
          if (bytes >= COLLECT_FROM_BYTES) bytes = await ask("HeapProfiler.takeHeapSnapshot").then(bytesInUse);
          peak = Math.max(peak, bytes);
          await sleep(SAMPLE_EVERY_MS);
        }
      };
      await Promise.all([sample(), work().finally(() => (isDone = true))]);
      return peak;
    },
    async profileOf(work) {
      await ask("Profiler.enable");
      await ask("Profiler.setSamplingInterval", { interval: 200 });
      await ask("Profiler.start");
      await work();
      return JSON.stringify((await ask("Profiler.stop")).profile);
    },
    close: () => webSocket.close(),
  };
}
