import type { FakeMergeRequest } from "../sandbox/fake-host.ts";
import type { ModelRequest, Scripted } from "../sandbox/messages/index.ts";
import { rightAnswer } from "./shop.ts";
import { inFlight, shownOn, type World } from "./world.ts";

const HOST_MS = 150;
const GAP_MS = 20;

/** A model that is always right, and whose reviewers all read a file first. */
export function withTools(request: ModelRequest): Scripted {
  const isReviewer = !["verifier", "dedup", "answer"].includes(request.role);
  const reads = isReviewer && request.turn === 0 && !request.body.tool_choice;
  return reads ? { tools: [{ name: "read_file", input: { path: "README.md" } }] } : rightAnswer(request);
}

/** Gives the host and the model the delays of real ones. */
export function slowDown(world: World): void {
  world.model.latency = { firstTokenMs: 2000, totalMs: 15_000 };
  world.model.respond = withTools;
  world.worker.interfere = (request, pass) => inFlight(world.clock, request, HOST_MS).then(pass);
}

/** Delivers the merge requests one just after another, and lets time pass until all work is done. */
export async function rush(world: World, mergeRequests: FakeMergeRequest[]) {
  const { clock, worker } = world;
  const startedAt = clock.now;
  const firstSigns = new Map<FakeMergeRequest, number>();
  let mostAtOnce = 0;
  for (const [index, one] of mergeRequests.entries()) clock.after(index * GAP_MS, () => worker.deliver(one.opened));
  const watch = () => {
    for (const [index, one] of mergeRequests.entries()) {
      if (!firstSigns.has(one) && one.threads().length > 0) firstSigns.set(one, clock.now - startedAt - index * GAP_MS);
    }
    const leases = world.rows("lease:").filter(([, lease]) => lease.allowance.usd > lease.spentUsd);
    mostAtOnce = Math.max(mostAtOnce, leases.length);
    if (firstSigns.size < mergeRequests.length && clock.now < startedAt + 3_600_000) clock.after(500, watch);
  };
  clock.after(500, watch);
  const ends: number[] = [];
  const push = worker.logs.push.bind(worker.logs);
  worker.logs.push = (line) => {
    if (line.message === "job ended") ends.push(clock.now - startedAt);
    return push(line);
  };
  await world.play();
  return {
    complete: mergeRequests.filter((one) => shownOn(one).report.includes("Complete: true")).length,
    drainMs: Math.max(...ends),
    /** Looked for twice a second. */
    longestSilenceMs: Math.max(...mergeRequests.map((one) => firstSigns.get(one) ?? Infinity)),
    /** The most jobs that held a lease together, until the last was acknowledged. */
    mostAtOnce,
    postponements: worker.logs.filter(({ message }) => message === "attempt ended early").length,
    leftOver: ["job:", "work:", "lease:", "waiting:"].flatMap(world.rows),
  };
}
