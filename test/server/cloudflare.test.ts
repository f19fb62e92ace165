import { describe, expect, onTestFinished, test } from "vitest";
import { LIMITS, SLICE } from "../../src/cloudflare/limits.ts";
import { ResourcePool } from "../../src/server/admission.ts";
import { CheckpointStore } from "../../src/server/store.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { MemoryStore } from "../sandbox/memory-store.ts";
import { openShop } from "./fixture.ts";
import { finding, reviewWith, rightAnswer } from "./shop.ts";
import { inFlight } from "./world.ts";

const MINUTE = 60_000;
const published = { gate: "BLOCK", reports: { length: 1 }, threads: { length: 2 } };

/** Lowers the bounds on an alarm's requests, so that a small review reaches them. */
function allowRequests(model: number, host: number): void {
  const usual = structuredClone(SLICE);
  onTestFinished(() => void Object.assign(SLICE, usual));
  SLICE.model.subrequests = model;
  SLICE.host.subrequests = host;
}

describe.each(HOSTS)("$name", (host) => {
  test("a slow panel and slow verifiers are spread over alarms of under 15 minutes", async () => {
    const on = openShop(host);
    const waits = new Map([
      ["quick", 9.5 * MINUTE],
      ["verifier", 4.75 * MINUTE],
    ]);
    on.worker.interfere = async (request, pass) => {
      if (!on.isForModel(request)) return pass();
      const reply = await pass();
      return slowly(on, request, reply, waits.get(on.model.requests.at(-1).role) ?? 0);
    };
    await on.play(on.mergeRequest.opened);
    expect(on.shown()).toMatchObject(published);
    expect(on.shown().fixList.map(({ verified }) => verified)).toEqual([true, true]);
    expect(on.model.requests).toHaveLength(5);
    expect(on.worker.alarms.map(({ milliseconds }) => Math.round(milliseconds / MINUTE))).toEqual([10, 5]);
  });

  test("a review that needs more requests than one alarm has goes on in the next", async () => {
    const calm = openShop(host);
    await calm.play(calm.mergeRequest.opened);
    const needed = calm.worker.requests.length;
    expect(calm.worker.alarms).toMatchObject([{ subrequests: needed + 4 + calm.model.requests.length }]);
    expect(needed).toBeLessThan(40);

    allowRequests(needed - 3, needed - 3);
    const on = openShop(host);
    await on.play(on.mergeRequest.opened);
    expect(on.shown()).toMatchObject(published);
    expect(on.worker.alarms).toHaveLength(2);
    expect(on.worker.alarms[0].subrequests).toBeLessThanOrEqual(needed + 2 + on.model.requests.length);
    expect(on.model.requests).toHaveLength(5);
  });

  test("a review that gets nowhere within an alarm's requests ends in a report", async () => {
    allowRequests(1, 9800);
    const on = openShop(host);
    await on.play(on.mergeRequest.opened);
    expect(on.shown().report).toContain("for lack of memory, time or requests");
    expect(on.closingLines()).toMatchObject([{ outcome: "failed", usd: expect.any(Number) }]);
  });
});

test("an alarm ends in time though the host answers ever so slowly", async () => {
  const on = openShop(HOSTS[0]);
  on.worker.interfere = async (request, pass) => slowly(on, request, await pass(), on.isForModel(request) ? 0 : 55_000);
  on.model.respond = (request) =>
    request.turn < 5
      ? { tools: [{ name: "read_file", input: { path: `${request.task.length}-${request.turn}.js` } }] }
      : rightAnswer(request);
  await on.play(on.mergeRequest.opened);
  expect(on.shown()).toMatchObject(published);
  expect(on.worker.alarms.length).toBeGreaterThan(1);
  expect(Math.max(...on.worker.alarms.map(({ milliseconds }) => milliseconds))).toBeLessThan(15 * MINUTE);
});

test("a review of 400 long findings keeps every row under 2 MB", async () => {
  const on = openShop(HOSTS[0], { MAX_USD_PER_REVIEW: "40", REVIEW_CONFIG: "max_threads: 1" });
  const long = "語".repeat(500);
  const minor = (role: string, index: number) =>
    finding({ path: null, evidence: "", severity: "MINOR", title: `${role} ${index}`, problem: long });
  on.model.respond = (request) =>
    request.role === "dedup"
      ? rightAnswer(request)
      : reviewWith(Array.from({ length: 34 }, (_, i) => minor(request.role, i)));
  let largest = 0;
  on.worker.interfere = () => {
    for (const { rows } of on.worker.stores.values())
      for (const row of rows.values()) largest = Math.max(largest, row.length);
    return undefined;
  };
  await on.play(on.mergeRequest.comment("member", "/review all"));
  expect(on.closingLines()).toMatchObject([{ outcome: "done", gaps: [] }]);
  expect(largest).toBeGreaterThan(500_000);
  expect(largest).toBeLessThan(2_000_000);
});

test.each(["語", "😀"])("a checkpoint of two million %j is kept in rows that fit", (unit) => {
  const checkpoints = new CheckpointStore(new MemoryStore(), "work", LIMITS.rowLength);
  const value = { text: `a${unit.repeat(2_000_000)}` };
  checkpoints.set("key", value);
  expect((checkpoints.get("key") as typeof value).text === value.text).toBe(true);
});

test("jobs share the memory: one alone always fits, and a killed one's hold expires", () => {
  const memory = new ResourcePool(100);
  const reserve = (id: string, amount: number, now = 0, until = 10) =>
    memory.reserve({ id, since: 0 }, amount, now, until);
  expect([reserve("a", 150), reserve("b", 1)]).toEqual([true, false]);
  expect([reserve("a", 60), reserve("b", 40, 0, 20), reserve("a", 61)]).toEqual([true, true, false]);
  expect([reserve("c", 60, 10, 30), reserve("c", 60, 11, 30)]).toEqual([false, true]);
});

test("a small new job does not pass a large one that waits for memory", () => {
  const memory = new ResourcePool(100);
  memory.reserve({ id: "running", since: 0 }, 50, 0, 10);
  memory.wait({ id: "large", mergeRequest: "!2", since: 1 }, 90, 0);
  expect([memory.reserve({ id: "small", since: 2 }, 10, 0, 10), memory.due(0)]).toEqual([false, []]);
  memory.release("running");
  expect(memory.due(0)).toEqual(["!2"]);
});

/** The same reply, whose body comes after a wait. A model's stream pings meanwhile. */
function slowly(on, request: Request, reply: Response, waitMs: number): Response {
  if (!reply.body || waitMs === 0) return reply;
  const ping = new TextEncoder().encode(on.isForModel(request) ? 'event: ping\ndata: {"type":"ping"}\n\n' : "");
  const body = new ReadableStream({
    async start(controller) {
      const bytes = new Uint8Array(await reply.arrayBuffer());
      for (let left = waitMs; left > 0; left -= 30_000) {
        await inFlight(on.clock, request, Math.min(left, 30_000));
        controller.enqueue(ping);
      }
      controller.enqueue(bytes);
      controller.close();
    },
  });
  return new Response(body, reply);
}
