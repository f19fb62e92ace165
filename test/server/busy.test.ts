import { describe, expect, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { START } from "./clock.ts";
import { openShop, repositoryWith } from "./fixture.ts";
import { rush, slowDown, withTools } from "./rush.ts";
import { reviewWith } from "./shop.ts";
import { createWorld, shownOn } from "./world.ts";

const MINUTE = 60_000;
const published = { gate: "BLOCK", reports: { length: 1 }, threads: { length: 2 } };
const source = (name: string, lines: number) =>
  Array.from({ length: lines }, (_, line) => `export const ${name}${line} = (count) => count * ${line};\n`).join("");
const large = repositoryWith({}, { "src/prices.js": source("price", 600) });

function slowShop(host, variables = {}) {
  const on = openShop(host, variables);
  slowDown(on);
  return on;
}

describe.each(HOSTS)("$name", (host) => {
  test("60 merge requests together are acknowledged at once, and finish about in order without polling", async () => {
    const on = slowShop(host);
    const others = Array.from({ length: 59 }, (_, index) => on.open({ title: `Cart ${index}` }));
    const seen = await rush(on, [on.mergeRequest, ...others]);
    expect(seen).toMatchObject({ complete: 60, leftOver: [] });
    expect(seen.longestSilenceMs).toBeLessThan(10_000);
    expect(seen.mostAtOnce).toBeGreaterThanOrEqual(20);
    // A job that missed its call would look for itself only after four minutes.
    expect(seen.drainMs).toBeLessThan(4 * MINUTE);
    expect(seen.postponements).toBeLessThan(90);
    const numbers = on.closingLines().map(({ mergeRequest }) => Number(String(mergeRequest).split(":").at(-1)));
    const places = numbers.map((number) => number - Math.min(...numbers));
    expect(Math.max(...places.map((place, index) => Math.abs(place - index)))).toBeLessThan(seen.mostAtOnce);
    expect(on.charged()).toBeCloseTo(on.billed());
  }, 120_000);

  test.each([
    ["529", { status: 529 }, 12_000],
    ["429", { status: 429, headers: { "retry-after": "1" } }, 12_000],
    ["overloaded_error in the stream", { fault: "overloaded" }, 12_000],
    ["529", { status: 529 }, 10 * MINUTE],
  ])("a review outlasts %s (%j for %d ms), and is charged about its bill", async (_, fault, lengthMs) => {
    const on = openShop(host);
    on.model.respond = (request) => (on.clock.now < START + lengthMs ? fault : withTools(request));
    await on.play(on.mergeRequest.opened);
    expect(on.closingLines()).toMatchObject([{ outcome: "done", gaps: [] }]);
    expect(on.shown()).toMatchObject(published);
    expect(on.charged() / on.billed()).toSatisfy((ratio) => ratio > 0.999 && ratio < 1.5);
    expect(Math.max(...on.worker.alarms.map(({ milliseconds }) => milliseconds))).toBeLessThan(MINUTE);
  });

  test("a host that is down for 11 minutes during a tool call costs no reviewer", async () => {
    const on = openShop(host);
    on.model.respond = (request) =>
      request.role === "security" && request.turn === 0
        ? { tools: [{ name: "read_file", input: { path: "unread.js" } }] }
        : withTools(request);
    const isDown = () => on.model.requests.length > 0 && on.clock.now < START + 11 * MINUTE;
    on.worker.interfere = (request) =>
      !on.isForModel(request) && isDown() ? new Response("Down", { status: 503 }) : undefined;
    await on.play(on.mergeRequest.opened);
    expect(on.clock.now - START).toBeGreaterThan(11 * MINUTE);
    expect(on.closingLines()).toMatchObject([{ outcome: "done", gaps: [] }]);
    expect(on.shown()).toMatchObject(published);
  });

  test.each([
    ["lasts as long as the retries of one fault", 8, 0],
    ["is followed by a fault of the ledger", 12, 1],
  ])("an outage of the host that %s costs no review", async (_, attempts, ledgerFaults) => {
    const on = openShop(host);
    const failed = () => on.worker.logs.filter(({ message }) => message === "attempt ended early").length;
    const isDown = () => on.model.requests.length > 0 && failed() < attempts;
    on.worker.interfere = (request) =>
      !on.isForModel(request) && isDown() ? new Response("Down", { status: 503 }) : undefined;
    on.worker.interfereWithObjects = (method) =>
      method === "lease" && failed() >= attempts && failed() < attempts + ledgerFaults
        ? Promise.reject(new Error("Durable Object reset."))
        : undefined;
    await on.play(on.mergeRequest.opened);
    expect([failed(), on.closingLines()]).toMatchObject([attempts + ledgerFaults, [{ outcome: "done", gaps: [] }]]);
    expect(on.shown()).toMatchObject(published);
  });

  test("a refused diff is tried once on the fallback model, and the report says so", async () => {
    const on = openShop(host);
    on.model.respond = () => ({ text: "", stopReason: "refusal" });
    await on.play(on.mergeRequest.opened);
    const asked = on.model.requests.filter(({ role }) => role === "security");
    expect(asked.map(({ body }) => body.model)).toEqual(["claude-sonnet-5-6", "claude-opus-5-6"]);
    expect(on.shown().report).toMatch(/refused to answer.*The fallback model was tried once/);
    expect(on.shown().gate).toBe("NEEDS DISCUSSION");
  });

  test("a review that does not fit its cap gets further with each small push, and completes", async () => {
    const repository = repositoryWith({}, { "src/prices.js": source("price", 600) });
    const world = createWorld(host, { repository, variables: { REVIEW_CONFIG: "", MAX_USD_PER_REVIEW: "1" } });
    const padding = "word ".repeat(4000);
    // A reviewer that is asked only about the pushed file has little to say.
    const isSmall = (task: string) => task.includes("src/cart.js") && !task.includes("src/prices.js");
    world.model.respond = ({ task }) => reviewWith([], { summary: isSmall(task) ? "Fine." : padding });
    const mergeRequest = world.fake.open({ source: "feature" });
    const isComplete = () => shownOn(mergeRequest).report.includes("Complete: true");
    await world.play(mergeRequest.opened);
    expect(isComplete()).toBe(false);
    for (let push = 1; push <= 4 && !isComplete(); push++) {
      const head = repository.commit("feature", { "src/cart.js": `export const total = ${push + 1};\n` });
      await world.play(mergeRequest.push({ source: head }));
    }
    expect(isComplete()).toBe(true);
    expect(Math.max(...world.closingLines().map(({ usd }) => usd as number))).toBeLessThanOrEqual(1);
  });
});

describe("on either host", () => {
  const [host] = HOSTS;

  test("reviews are paced to a limit on input tokens that nobody configured", async () => {
    const world = createWorld(host, { repository: large });
    slowDown(world);
    world.model.respond = (request) => (request.turn === 0 ? withTools(request) : reviewWith([]));
    world.model.inputTokensPerMinute = 60_000;
    const seen = await rush(
      world,
      Array.from({ length: 12 }, (_, index) => world.fake.open({ source: "feature", title: `Prices ${index}` })),
    );
    const tokens = world.model.requests.reduce(
      (sum, { usage }) => sum + usage.input_tokens + usage.cache_creation_input_tokens,
      0,
    );
    expect(seen).toMatchObject({ complete: 12, leftOver: [] });
    expect(tokens).toBeGreaterThan(3 * 60_000);
    expect(seen.drainMs).toBeLessThan(1.5 * (tokens / 60_000) * MINUTE);
    // Only the first calls are sent before the limit is known.
    expect(world.model.throttled).toBeLessThan(24);
  }, 60_000);

  test("a model that stays overloaded is given up, and the report says why", async () => {
    const on = openShop(host);
    on.model.respond = () => ({ status: 529 });
    await on.play(on.mergeRequest.opened);
    expect(on.shown().report).toMatch(/did not report.*is unavailable/);
    expect((on.clock.now - START) / MINUTE).toSatisfy((minutes) => minutes > 24 && minutes < 40);
    expect(on.charged()).toBe(0);
  });

  test.each(["end_turn", "fence", "no message_stop"])("a gateway's %s changes nothing", async (quirk) => {
    const [calm, on] = [openShop(host), openShop(host)];
    on.model.gateway = [quirk];
    for (const one of [calm, on]) await one.play(one.mergeRequest.opened);
    expect(on.closingLines()).toMatchObject([{ gaps: [], gate: "BLOCK", modelCalls: calm.model.requests.length }]);
  });

  test("a schema that takes 180 s to compile is waited for", async () => {
    const on = openShop(host);
    on.model.compileMs = 180_000;
    await on.play(on.mergeRequest.opened);
    expect(on.closingLines()).toMatchObject([{ gaps: [], gate: "BLOCK" }]);
    expect(on.model.requests.filter(({ aborted }) => aborted)).toEqual([]);
  });

  test("a key without a workspace needs ANTHROPIC_WORKSPACE_ID, and the report says so", async () => {
    const [without, named] = [openShop(host), openShop(host, { ANTHROPIC_WORKSPACE_ID: "wrkspc_1" })];
    for (const on of [without, named]) {
      on.model.workspaceId = "wrkspc_1";
      await on.play(on.mergeRequest.opened);
    }
    expect(without.shown().report.replaceAll("\\", "")).toContain("Set ANTHROPIC_WORKSPACE_ID");
    expect(named.shown()).toMatchObject(published);
  });
});
