// `npm run bench`: the speed and cost of the real bundle against the sandbox, as Markdown tables.
import { availableParallelism, cpus, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Command, InvalidArgumentError, Option } from "commander";
import { HOSTS } from "../sandbox/hosts.ts";
import { burst } from "./burst.ts";
import { bundleTable, costTable, priceTable, type Row, slowModelTable, speedTable, webhookTable } from "./figures.ts";
import { historyTable } from "./history.ts";
import {
  measureAnswers,
  measureBundle,
  measureMemory,
  measurePrice,
  measureSlowModel,
  measureSpeed,
  measureStartUp,
} from "./measure.ts";
import { searchTable } from "./search.ts";
import { trace } from "./trace.ts";
import { createWorkload, type Workload } from "./workload.ts";

const within = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

const options = new Command("npm run bench --")
  .addOption(new Option("--host <name>", "measure one host only").choices(HOSTS.map(({ name }) => name)))
  .option("--files <counts>", "sizes of change", (text) => text.split(",").map(within(20, 3000)), [20, 150, 1500])
  .option("--first-token <ms>", "the slow model's time to its first token", within(0, 15_000), 500)
  .option("--model <ms>", "the slow model's time for a whole call; 0 leaves that run out", within(0, 120_000), 10_000)
  .addOption(new Option("--only <part>", "measure one part only").choices(["reviews", "search", "burst", "history"]))
  .option("--clone <path>", "measure search on this repository, not on a generated one")
  .option("--trace", "print one review's requests and CPU profile instead")
  .parse()
  .opts();
const hosts = HOSTS.filter(({ name }) => name === (options.host ?? name));

const section = (title: string, body: string) => console.log(`\n### ${title}\n\n${body}`);

async function sizeRows(workloads: Workload[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const host of hosts) {
    for (const workload of workloads) {
      console.error(`Measuring ${host.name} at ${workload.files} files...`);
      const { peak, run } = await measureMemory(host, workload);
      const [first, ...later] = await measureSpeed(host, workload, workload.files > 100 ? 4 : 10);
      rows.push({ host: host.name, workload, first, later, withTools: run, peakBytes: peak });
    }
  }
  return rows;
}

async function slowModel(workloads: Workload[]): Promise<string> {
  console.error("Measuring with a slow model...");
  const latency = { firstTokenMs: Math.min(options.firstToken, options.model), totalMs: options.model };
  const cases = hosts.flatMap((host) => workloads.map((workload) => ({ host, workload })));
  // These runs mostly wait, so they share the machine: each works while the others wait for the model.
  const rows = await Promise.all(
    cases.map(async ({ host, workload }, index) => {
      await sleep((index * latency.totalMs) / cases.length);
      return { host: host.name, files: workload.files, run: await measureSlowModel(host, workload, latency) };
    }),
  );
  return slowModelTable(rows, latency);
}

async function measureAll(workloads: Workload[]): Promise<void> {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
  console.log(`Measured on ${machine}, with a load of ${loadavg()[0].toFixed(1)} at the start.`);
  const rows = await sizeRows(workloads);
  section("Instant model", speedTable(rows));
  section("Tokens and cost", costTable(rows));
  section(`Price of ${workloads[0].changedLines} lines`, priceTable(await measurePrice(hosts[0], workloads[0])));
  if (options.model > 0) section("Slow model", await slowModel(workloads.slice(0, 2)));
  const webhooks = [];
  for (const host of hosts) webhooks.push({ host: host.name, ...(await measureAnswers(host, workloads[0])) });
  section("Webhook answer", webhookTable(webhooks));
  section("Bundle", bundleTable(measureBundle(), await measureStartUp()));
}

async function traceAll(workloads: Workload[]): Promise<void> {
  for (const host of hosts) {
    for (const workload of workloads) section(`${host.name}, ${workload.files} files`, await trace(host, workload));
  }
}

async function reviews(): Promise<void> {
  const workloads: Workload[] = options.files.map(createWorkload);
  try {
    await (options.trace ? traceAll : measureAll)(workloads);
  } finally {
    for (const { repository } of workloads) repository.remove();
  }
}

const PARTS: Record<string, () => Promise<void>> = {
  reviews,
  search: async () => section("Search", await searchTable(hosts, options.clone)),
  burst: async () => section("Burst", await burst()),
  history: async () => section("History", await historyTable()),
};
const only = options.only ?? (options.trace ? "reviews" : options.clone && "search");
for (const [name, measure] of Object.entries(PARTS)) if (name === (only ?? name)) await measure();
