// The runs behind each figure.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Miniflare } from "miniflare";
import { workerBundle } from "../sandbox/bundle.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";
import type { Latency } from "../sandbox/messages/index.ts";
import { startWorkerd } from "../sandbox/workerd.ts";
import { inspect } from "./inspector.ts";
import { type Measured, type Rig, startRig } from "./rig.ts";
import type { Workload } from "./workload.ts";

const WEBHOOKS = 300;
const STARTS = 5;

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export const median = (values: number[]): number => percentile(values, 0.5);

async function repeat<T>(count: number, run: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < count) results.push(await run());
  return results;
}

async function withRig<T>(starting: Promise<Rig>, use: (rig: Rig) => Promise<T>): Promise<T> {
  const rig = await starting;
  return use(rig).finally(() => rig.stop());
}

/** In a new isolate, with tool turns, since a search holds an index. This also fills the fakes' cache of git. */
export function measureMemory(host: HostUnderTest, workload: Workload): Promise<{ peak: number; run: Measured }> {
  return withRig(startRig(host, workload, { inspectorPort: 0 }), async (rig) => {
    const inspector = await inspect(rig.worker.miniflare);
    let run: Measured;
    const peak = await inspector.peakDuring(async () => {
      run = await rig.review({ usesTools: () => true });
    });
    inspector.close();
    return { peak, run };
  });
}

/** The first is an isolate's first review. There may be ten at most: after that, specialists that find nothing are skipped. */
export function measureSpeed(host: HostUnderTest, workload: Workload, count: number): Promise<Measured[]> {
  return withRig(startRig(host, workload), (rig) => repeat(count, () => rig.review()));
}

/** The reviewers whose prompts say that the diff is enough. */
const READ_ONLY_THE_DIFF = ["overview", "readability", "global-compliance", "stack-compliance"];

const ON_THE_SMALL_MODEL = [...READ_ONLY_THE_DIFF, "testing", "performance", "dry-solid"];

/** Reviews in which all use tools, or only those who are told to explore; and one with specialists on a small model. */
export async function measurePrice(host: HostUnderTest, workload: Workload): Promise<[string, Measured][]> {
  const reviewers = Object.fromEntries(ON_THE_SMALL_MODEL.map((id) => [id, { model: "claude-haiku-5-5" }]));
  const review = (usesTools: (role: string) => boolean, variables = {}) =>
    withRig(startRig(host, workload, {}, variables), (rig) => rig.review({ usesTools }));
  return [
    ["All", await review(() => true)],
    ["Those told to explore", await review((role) => !READ_ONLY_THE_DIFF.includes(role))],
    [
      "All, with seven reviewers on Haiku 5.5",
      await review(() => true, { REVIEW_CONFIG: JSON.stringify({ reviewers }) }),
    ],
  ];
}

export function measureSlowModel(host: HostUnderTest, workload: Workload, latency: Latency): Promise<Measured> {
  return withRig(startRig(host, workload), (rig) => rig.review({ latency }));
}

/**
 * Pushes, one after another, each of which is stored before it is answered. The debounce holds the review back.
 * `/health` does no work, and so shows what the local runtime adds.
 */
export function measureAnswers(host: HostUnderTest, workload: Workload): Promise<Record<string, number[]>> {
  return withRig(startRig(host, workload), async ({ worker, fake }) => {
    const push = fake.open({ source: "feature" }).push();
    const timesOf = async (send: () => Promise<Response>, status: number) => {
      const times = await repeat(WEBHOOKS + 1, async () => {
        const start = performance.now();
        const response = await send();
        const text = await response.text();
        if (response.status !== status) throw new Error(`The Worker answered ${response.status}: ${text}`);
        return performance.now() - start;
      });
      return times.slice(1);
    };
    return {
      webhook: await timesOf(() => worker.deliver(push), 202),
      health: await timesOf(() => worker.fetch("/health"), 200),
    };
  });
}

/** From launching workerd to its first reply, less the same for an empty Worker. */
export async function measureStartUp(): Promise<number> {
  const script = "export default { fetch: () => new Response() }";
  const empty = async () => {
    // Launching the real one begins with this look for changed sources.
    workerBundle();
    return new Miniflare({ modules: true, script, cf: false });
  };
  const real = async () => (await startWorkerd({ variables: {}, handlers: [] })).miniflare;
  const time = async (launch: () => Promise<Miniflare>) => {
    const start = performance.now();
    const runtime = await launch();
    await (await fetch(new URL("/health", await runtime.ready))).text();
    const elapsed = performance.now() - start;
    await runtime.dispose();
    return elapsed;
  };
  return median(await repeat(STARTS, async () => (await time(real)) - (await time(empty))));
}

export function measureBundle(): { bytes: number; gzipped: number } {
  const folder = workerBundle();
  const uploaded = readdirSync(folder).filter((name) => /^index\.js$|^\w+-.*\.md$/.test(name));
  const all = Buffer.concat(uploaded.map((name) => readFileSync(join(folder, name))));
  return { bytes: all.length, gzipped: gzipSync(all).length };
}
