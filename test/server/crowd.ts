// node test/run.mjs test/server/crowd.ts [MERGE_REQUESTS] [FILES] [LINES_PER_FILE]
// Sends the real bundle many merge requests at once, and reads its isolate's heap through the inspector.
import { inspect } from "../bench/inspector.ts";
import { GitRepository } from "../sandbox/git-repository.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { startWorkerd } from "../sandbox/workerd.ts";
import { reviewWith } from "./shop.ts";
import { shownOn } from "./world.ts";

const LIMIT_MB = 128;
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
const worker = await startWorkerd({ variables, handlers, miniflare: { inspectorPort: 0 } });
const inspector = await inspect(worker.miniflare);
const megabytesDuring = async (work: () => Promise<unknown>) =>
  Math.round((await inspector.peakDuring(work)) / 2 ** 20);

const mergeRequests = Array.from({ length: count }, (_, index) => fakes[index % 2].open({ source: "feature" }));
const idle = await megabytesDuring(async () => {});
const startedAt = Date.now();
const peak = await megabytesDuring(() =>
  Promise.all(mergeRequests.map(({ opened }) => worker.deliver(opened))).then(worker.settle),
);

const complete = mergeRequests.filter((one) => shownOn(one).report.includes("Complete: true")).length;
const postponed = worker.logs.filter(({ message }) => message === "attempt ended early").length;
const seconds = Math.round((Date.now() - startedAt) / 1000);
console.log(`${complete} of ${count} reviews of ${files * lines} lines complete in ${seconds} s`);
console.log(`${worker.requests.length} requests, ${postponed} postponements`);
console.log(`Heap: ${idle} MB idle, ${peak} MB at most`);
inspector.close();
await worker.stop();
repository.remove();
process.exit(complete === count && peak < LIMIT_MB ? 0 : 1);
