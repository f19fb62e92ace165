import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget } from "../../src/model/budget/budget.ts";
import { costOf, readPrices } from "../../src/model/budget/prices.ts";
import { totalSpent } from "../../src/model/budget/spending.ts";
import { billedUsd } from "../sandbox/messages/index.ts";
import { askAll, EXHAUSTED, FINE, job, question, READ, readTool } from "./harness.ts";

const NO_TOKENS = { inputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0, outputTokens: 0 };
const CAP = { usd: 4, exhausted: EXHAUSTED };
const reserve = (budget, usd, purse = "review") =>
  budget.reserve(
    { pool: purse, ticket: budget.ticket(), answerUsd: () => usd },
    () => usd,
    new AbortController().signal,
  );

test("MODEL_PRICES adds to the built-in prices", () => {
  const prices = readPrices('\uFEFF{"local": {"input": "2", "output": 8}}\r\n');
  expect(prices.get("local")).toEqual({ input: 2, output: 8, cacheWrite: 2.5, cacheRead: 0.2 });
  const haiku = (inputTokens) => costOf(prices.get("claude-haiku-5-5"), { ...NO_TOKENS, inputTokens });
  expect([haiku(100_000), haiku(200_000)]).toEqual([0.01, 0.1]);
});

test.each([
  "{",
  "[]",
  '{"m": {"input": 1}}',
  '{"m": {"input": -1, "output": 1}}',
  '{"m": {"input": null, "output": 1}}',
])("MODEL_PRICES=%s is refused", (json) =>
  expect(() => readPrices(json)).toThrow(/MODEL_PRICES is wrong.*per million tokens/),
);

test("a model without a price is not called", async () => {
  const { fake, ask } = job();
  expect(await ask({ model: "mystery" })).toMatchObject({
    failure: "failed",
    reason: expect.stringMatching(/mystery.*MODEL_PRICES/),
  });
  expect(fake.requests).toEqual([]);
});

test("claims wait in order, and the last quarter is for verification", async () => {
  const budget = new Budget(CAP, new Map());
  const first = await reserve(budget, 2);
  const admitted = [];
  const waiting = [2, 0.5, 2].map((usd) => reserve(budget, usd).then((held) => admitted.push(held && usd) && held));
  (await reserve(budget, 2, "verification")).refund();
  expect(admitted).toEqual([]);
  first.settle(NO_TOKENS, 0.5);
  (await waiting[0]).forfeit();
  (await waiting[1]).forfeit();
  await waiting[2];
  expect(admitted).toEqual([2, 0.5, null]);
  expect(await reserve(budget, 1, "verification")).not.toBeNull();
});

test("a reservation that a crash left open stays spent", async () => {
  const checkpoints = new Map();
  await reserve(new Budget(CAP, checkpoints), 2);
  const later = new Budget(CAP, checkpoints);
  expect([later.usage().usd, await reserve(later, 2)]).toEqual([2, null]);
});

test("with room for one call at a time all are answered", async () => {
  const answers = await askAll(job(undefined, { cap: 0.05 }).attempt(), "abcd");
  expect(answers.map(({ ok }) => ok)).toEqual([true, true, true, true]);
});

test("no money is not-run before the first request and a failure after it", async () => {
  expect(await job(undefined, { cap: 0.001 }).ask()).toEqual({ ok: false, failure: "not-run", reason: EXHAUSTED });
  const tools = [{ ...readTool, run: async () => ({ text: "x".repeat(100_000), isError: false }) }];
  expect(await job(() => READ, { cap: 0.1 }).ask({ tools })).toEqual({
    ok: false,
    failure: "failed",
    reason: EXHAUSTED,
  });
});

test("under a tight cap, conversations that have begun are answered before others start", async () => {
  const tools = [{ ...readTool, run: async () => ({ text: "word ".repeat(2000), isError: false }) }];
  const { fake, attempt } = job(({ body }) => (body.tool_choice ? { json: { note: "word ".repeat(450) } } : READ), {
    cap: 0.2,
  });
  const answers = await askAll(attempt(), "abcdefghijkl", { tools, maxTurns: 12 });
  const begun = new Set(fake.requests.map(({ role }) => role));
  expect(answers.map(({ ok, failure }) => ok || failure)).toEqual(
    [..."abcdefghijkl"].map((role) => begun.has(role) || "not-run"),
  );
  expect([begun.size > 3, begun.size < 12, fake.violations]).toEqual([true, true, []]);
});

test("max_tokens is raised for the highest efforts, and lowered to what the cap has room for", async () => {
  const roomy = job();
  expect((await roomy.ask({ effort: "max" })).ok).toBe(true);
  expect(roomy.fake.requests.map(({ body }) => body.max_tokens)).toEqual([64_000]);
  const tight = job(undefined, { cap: 0.2 });
  expect((await tight.ask({ maxTokens: 32_000 })).ok).toBe(true);
  expect(tight.fake.requests[0].body.max_tokens).toSatisfy((tokens) => tokens > 8000 && tokens < 15_000);
});

test("a stream that fails is charged what it is known to have used", async () => {
  const { fake, ask, checkpoints } = job(() => ({ fault: "overloaded" }));
  await ask({ maxTokens: 32_000 });
  expect(totalSpent(checkpoints).usd).toBeGreaterThanOrEqual(billedUsd(fake.requests));
  expect(totalSpent(checkpoints).usd).toBeLessThan(2 * billedUsd(fake.requests));
});

test("the cap holds behind a gateway that reports no usage", async () => {
  const { fake, network, attempt, checkpoints } = job(undefined, { cap: 0.05 });
  const { fetch } = network;
  network.fetch = async (url, init) => {
    const response = await fetch(url, init);
    return new Response((await response.text()).replace(/_tokens":\d+/g, '_tokens":0'), response);
  };
  expect((await askAll(attempt(), "abcdefgh")).at(-1)).toMatchObject({ reason: EXHAUSTED });
  expect(totalSpent(checkpoints).usd).toSatisfy((usd) => usd >= billedUsd(fake.requests) && usd <= 0.05);
});

/** Checkpoints of a process that dies at its nth write. */
function dyingAt(writes, checkpoints, controller) {
  return {
    get: (key) => checkpoints.get(key),
    set(key, value) {
      if (writes-- <= 0) controller.abort(new Error("crash"));
      controller.signal.throwIfAborted();
      checkpoints.set(key, JSON.parse(JSON.stringify(value)));
    },
  };
}

test("the cap holds under parallel questions, tool loops, retries and crashes", async () => {
  const long = { json: { note: "語".repeat(400) } };
  const replies = fc.constantFrom(
    FINE,
    long,
    READ,
    READ,
    { text: "{", stopReason: "max_tokens" },
    { fault: "cut" },
    { fault: "overloaded" },
    { status: 500 },
  );
  const schedule = fc.record({
    cents: fc.integer({ min: 2, max: 40 }),
    script: fc.array(replies, { minLength: 1, maxLength: 12 }),
    text: fc.constantFrom("code ", "漢字", "🙂"),
    purses: fc.array(fc.constantFrom("review", "verification"), { minLength: 1, maxLength: 6 }),
    crashes: fc.array(fc.nat(25), { maxLength: 3 }),
  });
  const capHolds = async ({ cents, script, text, purses, crashes }) => {
    let served = 0;
    const { fake, checkpoints, attempt } = job(() => script[served++ % script.length], { cap: cents / 100 });
    const tools = [{ ...readTool, run: async () => ({ text: text.repeat(500), isError: false }) }];
    let outcomes = [];
    for (const writes of [...crashes, Infinity]) {
      const controller = new AbortController();
      const model = attempt(controller.signal, dyingAt(writes, checkpoints, controller));
      const questions = purses.map((purse, i) =>
        question({ role: `r${i}`, purse, tools, shared: [text.repeat(1500)] }),
      );
      outcomes = await Promise.allSettled(questions.map((one) => model.ask(one)));
    }
    expect(outcomes.filter(({ status }) => status === "rejected")).toEqual([]);
    expect(billedUsd(fake.requests)).toBeLessThanOrEqual(totalSpent(checkpoints).usd + 1e-9);
    expect(totalSpent(checkpoints).usd).toBeLessThanOrEqual(cents / 100);
    expect(fake.violations).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(schedule, capHolds), { seed: 20_260_101, numRuns: 80 });
});
