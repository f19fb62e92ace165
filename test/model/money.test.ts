import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget, totalSpent } from "../../src/model/budget/budget.ts";
import { costOf, readPrices } from "../../src/model/budget/prices.ts";
import { billedUsd } from "../sandbox/messages/index.ts";
import { askAll, EXHAUSTED, FINE, job, question, READ, readTool } from "./harness.ts";

const NO_TOKENS = { inputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0, outputTokens: 0 };
const reserve = (budget, usd, purse = "review") =>
  budget.reserve({ pool: purse, ticket: budget.ticket(), worstCaseUsd: () => usd }, new AbortController().signal);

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
  const budget = new Budget(4, new Map(), EXHAUSTED);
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
  await reserve(new Budget(4, checkpoints, EXHAUSTED), 2);
  const later = new Budget(4, checkpoints, EXHAUSTED);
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
