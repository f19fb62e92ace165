// One review under the glass: when each request was made, and a CPU profile of the isolate.
import { readFileSync, writeFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join } from "node:path";
import { workerBundle } from "../sandbox/bundle.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";
import { inspect } from "./inspector.ts";
import { startRig } from "./rig.ts";
import { table } from "./table.ts";
import type { Workload } from "./workload.ts";

const LISTED = 25;

export async function trace(host: HostUnderTest, workload: Workload): Promise<string> {
  const bundle = workerBundle();
  const rig = await startRig(host, workload, { inspectorPort: 0 });
  try {
    await rig.review();
    const { calls } = await rig.review();
    const inspector = await inspect(rig.worker.miniflare);
    const profile = await inspector.profileOf(() => rig.review());
    inspector.close();
    const file = join(".build", `${host.name}-${workload.files}.cpuprofile`);
    writeFileSync(file, profile);
    const timeline = calls
      .toSorted((a, b) => a.start - b.start)
      .map(({ start, end, label }) => [
        start.toFixed(0),
        end.toFixed(0),
        label.replace(/\/host|[\da-f-]{36,}/g, "").slice(0, 110),
      ]);
    return [
      table(["Sent, ms", "Answered, ms", "Request"], timeline),
      table(["Source", "CPU, ms"], timeBySource(bundle, JSON.parse(profile))),
      `The whole profile is in ${file}.`,
    ].join("\n\n");
  } finally {
    await rig.stop();
  }
}

/** A built-in's time goes to the source that called it, and a library's files count as one. */
function timeBySource(bundle: string, { nodes, samples, timeDeltas }): string[][] {
  const map = new SourceMap(JSON.parse(readFileSync(join(bundle, "index.js.map"), "utf8")));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const sources = new Map<number, string>();
  const label = ({ id, callFrame: { url, lineNumber, columnNumber, functionName }, children = [] }, caller: string) => {
    const path = url.endsWith("index.js") && map.findEntry(lineNumber, columnNumber).originalSource;
    const source = path && /node_modules\/((?:@[^/]+\/)?[^/]+)|((?:src|platforms)\/.*)/.exec(path);
    sources.set(id, source ? (source[1] ?? source[2]) : caller === "(root)" ? functionName : caller);
    for (const child of children) label(byId.get(child), sources.get(id));
  };
  label(nodes[0], "(root)");
  const times = new Map<string, number>();
  // The profiler sleeps with the isolate, and the first sample after a wait would be charged all of it.
  const longest = 2 * timeDeltas.toSorted((a, b) => a - b)[timeDeltas.length >> 1];
  for (const [index, id] of samples.entries()) {
    times.set(sources.get(id), (times.get(sources.get(id)) ?? 0) + Math.min(timeDeltas[index], longest) / 1000);
  }
  const rows = [...times].sort((a, b) => b[1] - a[1]);
  const total = rows.reduce((sum, [, time]) => sum + time, 0);
  return [["All", total], ...rows.slice(0, LISTED)].map(([source, time]) => [source, time.toFixed(0)]);
}
