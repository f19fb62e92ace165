// node test/run.mjs test/worker/crowd.ts [MERGE_REQUESTS] [FILES] [LINES_PER_FILE]
// Sends the real bundle many merge requests at once, and reads its isolate's heap through the inspector.
import { setTimeout as sleep } from "node:timers/promises";
import { fetch as upgrade } from "miniflare";
import { GitRepository } from "../sandbox/git-repository.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { startWorkerd } from "../sandbox/workerd.ts";
import { reviewWith } from "./shop.ts";
import { shownOn } from "./world.ts";

const LIMIT_MB = 128;
const COLLECT_FROM_MB = 120;
let collections = 0;
const [count = 50, files = 20, lines = 25] = process.argv.slice(2).map(Number);

const source = (file: number) =>
  Array.from({ length: lines }, (_, line) => `export const price${file}x${line} = (count) => count * ${line};\n`).join(
    "",
  );
const repository = GitRepository.create({ "README.md": "# Shop\n" });
const paths = Array.from({ length: files }, (_, file) =>
  file ? `src/part${file % 10}/file${file}.js` : "src/cart.js",
);
repository.commit("feature", Object.fromEntries(paths.map((path, file) => [path, source(file)])));

const fakes = HOSTS.map((host) => host.create({ repository }));
const model = createFakeMessages({
  latency: { firstTokenMs: 200, totalMs: 2000 },
  respond({ role, turn }) {
    // The fake would keep every request.
    model.requests.length = 0;
    return role === "security" && turn === 0
      ? { tools: [{ name: "search", input: { query: "price1x" } }] }
      : reviewWith([]);
  },
});
// With the usual caps the day's budget, and not the memory, would decide how many run together.
const variables = Object.assign({ MAX_USD_PER_DAY: "100000" }, model.variables, ...fakes.map((fake) => fake.variables));
const handlers = [model, ...fakes].flatMap((fake) => fake.handlers);
const worker = await startWorkerd({ variables, handlers, miniflare: { name: "mergejury", inspectorPort: 0 } });
const ask = await inspect(await worker.miniflare.getInspectorURL());

const mergeRequests = Array.from({ length: count }, (_, index) => fakes[index % 2].open({ source: "feature" }));
const idle = await heldMegabytes();
const startedAt = Date.now();
let [peak, samples, isDone] = [0, 0, false];
const done = Promise.all(mergeRequests.map(({ opened }) => worker.deliver(opened)))
  .then(worker.settle)
  .finally(() => {
    isDone = true;
  });
for (; !isDone; samples++) {
  peak = Math.max(peak, await heldMegabytes());
  await sleep(250);
}
await done;

const complete = mergeRequests.filter((one) => shownOn(one).report.includes("Complete: true")).length;
const postponed = worker.logs.filter(({ message }) => message === "attempt ended early").length;
const seconds = Math.round((Date.now() - startedAt) / 1000);
console.log(`${complete} of ${count} reviews of ${files * lines} lines complete in ${seconds} s`);
console.log(`${worker.requests.length} requests, ${postponed} postponements`);
console.log(`Heap: ${idle} MB idle, ${peak} MB at most in ${samples} samples, ${collections} forced collections`);
await worker.stop();
repository.remove();
process.exit(complete === count && peak < LIMIT_MB ? 0 : 1);

/** Local workerd has no limit that would make it collect garbage. Near Cloudflare's, a snapshot makes it do so. */
async function heldMegabytes(mayCollect = true): Promise<number> {
  const { usedSize, backingStorageSize } = await ask("Runtime.getHeapUsage");
  const megabytes = Math.round((usedSize + backingStorageSize) / 2 ** 20);
  if (megabytes < COLLECT_FROM_MB || !mayCollect) return megabytes;
  collections++;
  await ask("HeapProfiler.takeHeapSnapshot");
  return heldMegabytes(false);
}

async function inspect(url: URL) {
  const { webSocket } = await upgrade(`http://${url.host}/core:user:mergejury`, { headers: { upgrade: "websocket" } });
  const waiting: ((result) => void)[] = [];
  webSocket.addEventListener("message", ({ data }) => {
    const { id, result } = JSON.parse(data);
    waiting[id - 1]?.(result);
  });
  webSocket.accept();
  return (method: string) =>
    new Promise((resolve) => webSocket.send(JSON.stringify({ id: waiting.push(resolve), method })));
}
