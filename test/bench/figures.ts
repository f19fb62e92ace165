// The measurements as Markdown tables.
import { billedUsd, type Latency } from "../sandbox/messages/index.ts";
import { median, percentile } from "./measure.ts";
import type { Measured } from "./rig.ts";
import { table } from "./table.ts";
import type { Workload } from "./workload.ts";

export interface Row {
  host: string;
  workload: Workload;
  first: Measured;
  later: Measured[];
  withTools: Measured;
  peakBytes: number;
}

const whole = (value: number): string => Math.round(value).toLocaleString("en-US");
const seconds = (milliseconds: number): string => `${(milliseconds / 1000).toFixed(2)} s`;
const thousands = (tokens: number): string => `${whole(tokens / 1000)}k`;

export function speedTable(rows: Row[]): string {
  const header = ["Host", "Files", "Changed lines", "To the report", "Range", "First review", "Per file"];
  return table(
    [...header, "Round trips", "Host calls", "Fake host late", "Peak memory"],
    rows.map(({ host, workload, first, later, peakBytes }) => {
      const times = later.map((run) => run.milliseconds);
      return [
        host,
        whole(workload.files),
        whole(workload.changedLines),
        seconds(median(times)),
        `${(Math.min(...times) / 1000).toFixed(2)} to ${seconds(Math.max(...times))}`,
        seconds(first.milliseconds),
        `${(median(times) / workload.files).toFixed(1)} ms`,
        median(later.map((run) => run.roundTrips)),
        median(later.map((run) => run.hostCalls)),
        seconds(median(later.map((run) => run.fakesMs))),
        `${whole(peakBytes / 2 ** 20)} MB`,
      ];
    }),
  );
}

export function costTable(rows: Row[]): string {
  return table(
    ["Host", "Files", "Tool turns", "Model calls", "Host calls", "Input", "From cache", "Weighted as billed", "Cost"],
    rows.flatMap(({ host, workload, first, withTools }) => [
      [host, whole(workload.files), 0, ...costCells(first)],
      [host, whole(workload.files), 2, ...costCells(withTools)],
    ]),
  );
}

function costCells({ requests, hostCalls }: Measured): (string | number)[] {
  const sum = (count: (request: Measured["requests"][number]) => number) =>
    requests.reduce((total, request) => total + count(request), 0);
  const read = sum(({ usage }) => usage.cache_read_input_tokens);
  const input = read + sum(({ usage }) => usage.input_tokens + usage.cache_creation_input_tokens);
  const oneToken = { input_tokens: 1, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 0 };
  const weighted = sum(
    ({ body, usage }) =>
      billedUsd([{ body, usage: { ...usage, output_tokens: 0 } }]) / billedUsd([{ body, usage: oneToken }]),
  );
  const share = `${whole((100 * read) / input)}%`;
  return [
    requests.length,
    hostCalls,
    thousands(input),
    share,
    thousands(weighted),
    `$${billedUsd(requests).toFixed(2)}`,
  ];
}

/** Each conversation that uses tools is billed this much thinking, as output of its last call. */
const THINKING_TOKENS = 4000;

export function priceTable(rows: [string, Measured][]): string {
  return table(
    ["Who uses tools and thinks", "Conversations that do", "Model calls", "Without thinking", "Cost"],
    rows.map(([who, { requests }]) => {
      const last = requests.filter(({ turn }) => turn === 2);
      const usage = {
        input_tokens: 0,
        cache_creation_input_tokens: 0,
        cache_read_input_tokens: 0,
        output_tokens: THINKING_TOKENS,
      };
      const costs = [requests, [...requests, ...last.map(({ body }) => ({ body, usage }))]].map(billedUsd);
      return [who, last.length, requests.length, ...costs.map((usd) => `$${usd.toFixed(2)}`)];
    }),
  );
}

export function slowModelTable(rows: { host: string; files: number; run: Measured }[], latency: Latency): string {
  return table(
    ["Host", "Files", "Calls that must follow one another", "Their time", "To the report", "Over"],
    rows.map(({ host, files, run }) => {
      const stages = new Set(
        run.requests.map(({ role }) => (["dedup", "verifier"].includes(role) ? role : "reviewer")),
      );
      const floor = stages.size * latency.totalMs;
      const over = `${whole(100 * (run.milliseconds / floor - 1))}%`;
      return [host, whole(files), [...stages].join(", "), seconds(floor), seconds(run.milliseconds), over];
    }),
  );
}

export function webhookTable(rows: { host: string; webhook: number[]; health: number[] }[]): string {
  const spread = (times: number[]) => [0.5, 0.99].map((share) => `${percentile(times, share).toFixed(1)} ms`);
  return table(
    ["Host", "Median", "p99", "`/health` median", "`/health` p99"],
    rows.map(({ host, webhook, health }) => [host, ...spread(webhook), ...spread(health)]),
  );
}

export function bundleTable({ bytes, gzipped }: { bytes: number; gzipped: number }, startUpMs: number): string {
  const sizes = [bytes, gzipped].map((size) => `${whole(size / 1024)} KiB`);
  return table(["Bundle", "Gzipped", "Start-up"], [[...sizes, `${whole(startUpMs)} ms`]]);
}
