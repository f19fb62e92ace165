// The real bundle in workerd, one fake host, and the fake Messages API, joined by the wire.
import { setTimeout as sleep } from "node:timers/promises";
import type { Delivery, FakeHost, FakeMergeRequest } from "../sandbox/fake-host.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";
import { createFakeMessages, type Latency, type ModelRequest } from "../sandbox/messages/index.ts";
import { serve } from "../sandbox/serve.ts";
import { startWorkerd, type Workerd } from "../sandbox/workerd.ts";
import { scriptFor } from "./script.ts";
import { type Call, lateness, longestChain, wire } from "./wire.ts";
import type { Workload } from "./workload.ts";

/** The caps on money are raised so that none cuts a review short. */
const VARIABLES = { MAX_USD_PER_REVIEW: "100", MAX_USD_PER_DAY: "10000" };

export interface Measured {
  /** From sending the webhook to the host's answer to the last write of the report. */
  milliseconds: number;
  roundTrips: number;
  /** With the status, and with what the webhooks for the bot's own writes cause. */
  hostCalls: number;
  /** The part of `milliseconds` in which the fake host was late with an answer. */
  fakesMs: number;
  /** Times are from the webhook. */
  calls: Call[];
  requests: Pick<ModelRequest, "role" | "turn" | "usage" | "body">[];
}

export interface Rig {
  worker: Workerd;
  fake: FakeHost;
  /** Reviews a new merge request with an empty prompt cache. Throws unless the review is whole. */
  review(options?: { latency?: Latency; usesTools?: (role: string) => boolean }): Promise<Measured>;
  stop(): Promise<void>;
}

export async function startRig(host: HostUnderTest, workload: Workload, miniflare = {}, variables = {}): Promise<Rig> {
  const server = await serve();
  const modelUrl = `${server.url}/model`;
  const fake = host.create({ repository: workload.repository, url: `${server.url}/host` });
  const worker = await startWorkerd({
    variables: { ...fake.variables, ...createFakeMessages({ url: modelUrl }).variables, ...VARIABLES, ...variables },
    handlers: [],
    // Every request goes straight to that server. Miniflare's own relay would run in workerd and add to its time.
    miniflare: { outboundService: { external: { address: new URL(server.url).host, http: {} } }, ...miniflare },
  });
  return {
    worker,
    fake,
    async review({ latency, usesTools = () => false } = {}) {
      const model = createFakeMessages({ url: modelUrl, latency, respond: scriptFor(workload, usesTools) });
      const calls: Call[] = [];
      server.handlers = [...model.handlers, ...fake.handlers];
      server.interfere = wire(calls, modelUrl);
      const mergeRequest = fake.open({ source: "feature", title: "Rework how requests are matched" });
      const sent = performance.now();
      await deliverAll(worker, fake, mergeRequest.opened);
      demandWhole(workload, mergeRequest, model.requests, [...fake.violations, ...model.violations]);
      const timed = calls.map((call) => ({ ...call, start: call.start - sent, end: call.end - sent }));
      const toHost = timed.filter(({ to }) => to === "host");
      const milliseconds = toHost.findLast(({ writesReport }) => writesReport).end;
      const untilReport = toHost.filter(({ end }) => end <= milliseconds);
      return {
        milliseconds,
        roundTrips: longestChain(untilReport),
        hostCalls: toHost.length,
        fakesMs: lateness(untilReport),
        calls: timed,
        requests: model.requests.map(({ role, turn, usage, body }) => ({
          role,
          turn,
          usage,
          body: { ...body, messages: [] },
        })),
      };
    },
    async stop() {
      await worker.stop();
      await server.stop();
    },
  };
}

async function deliverAll(worker: Workerd, fake: FakeHost, first: Delivery): Promise<void> {
  const ended = () => worker.logs.filter(({ message }) => message === "job ended").length;
  const before = ended();
  const { status } = await worker.deliver(first);
  if (status !== 202)
    throw new Error(`The Worker answered the webhook with ${status}, so there is no review to measure.`);
  // `settle` polls often enough to take time from the fakes.
  while (ended() === before) await sleep(25);
  for (let next = fake.echoes.splice(0); next.length > 0; next = fake.echoes.splice(0)) {
    for (const delivery of next) await worker.deliver(delivery);
    await worker.settle();
  }
}

/** A figure counts only for a review that did all of the work. */
function demandWhole(workload: Workload, mergeRequest: FakeMergeRequest, asked: ModelRequest[], violations: string[]) {
  const threads = mergeRequest.threads();
  const report = threads.map(({ comments }) => comments[0].body).find((body) => body.includes(":v1:report:")) ?? "";
  const read = asked.filter(({ role, turn }) => role === "security" && turn === 0);
  const shown = new Set(read.flatMap(({ text }) => [...text.matchAll(/^=== (\S+) /gm)].map(([, path]) => path)));
  const faults = [
    ...violations,
    !workload.paths.every((path) => shown.has(path)) && `only ${shown.size} files reached the model`,
    threads.filter(({ anchor }) => anchor).length !== workload.faults.length && "a finding has no thread",
    (!report.includes("Merge gate") || report.includes("INCOMPLETE")) && "the report is not a complete one",
  ].filter(Boolean);
  if (faults.length > 0) throw new Error(`The review was not whole: ${faults.join("; ")}.\n${report.slice(-2000)}`);
}
