import { afterEach, expect, test, vi } from "vitest";
import { totalSpent } from "../../src/model/budget/spending.ts";
import { probeModel } from "../../src/model/probe.ts";
import { Postponed } from "../../src/ports/store.ts";
import { billedUsd } from "../sandbox/messages/index.ts";
import { askAll, FINE, inTurn, job, question, READ } from "./harness.ts";

const failed = (text) => ({ ok: false, failure: "failed", reason: expect.stringContaining(text) });
const stopped = (stopReason) => ({ text: '{"note": "partial"}', stopReason });
const throttled = (seconds) => ({ status: 429, headers: { "retry-after": String(seconds) } });

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test.each([
  [{ text: "no JSON" }, 3, "not JSON"],
  [{ json: { note: 1 } }, 3, "at note"],
  [stopped("max_tokens"), 3, "cut off"],
  [stopped("schema_enforcement_failed"), 3, "schema"],
  [stopped("pause_turn"), 3, "pause_turn"],
  [stopped("something_new"), 3, "something_new"],
  [{ fault: "cut" }, 4, "broke off"],
  [{ fault: "overloaded" }, 7, "Overloaded"],
  [{ fault: "stall" }, 4, "The model API"],
  [{ status: 529 }, 7, "unavailable"],
  [throttled(2), 7, "limiting"],
])("%j is retried, but not for ever", async (reply, requests, reason) => {
  const options = { timing: reply.fault === "stall" ? { silenceMs: 200 } : {} };
  expect(await job(inTurn(reply, FINE), options).ask()).toEqual({ ok: true, reply: FINE.json });
  const { fake, ask } = job(() => reply, options);
  expect([await ask(), await ask()]).toEqual([failed(reason), failed(reason)]);
  expect(fake.requests.map(({ turn }) => turn)).toEqual(Array(requests).fill(0));
});

test.each([
  [stopped("model_context_window_exceeded"), "context window"],
  [stopped("refusal"), "claude-sonnet-5-6 refused to answer (cyber)"],
  [{ status: 400 }, "400"],
  [throttled(86_400), "limiting"],
])("%j is not retried", async (reply, reason) => {
  const { fake, ask } = job(() => reply);
  expect(await ask()).toEqual(failed(reason));
  expect(fake.requests).toHaveLength(1);
});

test("a refusal is tried once on the fallback model, and the answer says so", async () => {
  const fallbackModel = "claude-opus-5-6";
  const picky = job(({ body }) => (body.model === fallbackModel ? FINE : stopped("refusal")));
  const fallback = expect.stringMatching(/sonnet-5-6 refused.*opus-5-6 answered/);
  expect(await picky.ask({ fallbackModel })).toEqual({ ok: true, reply: FINE.json, fallback });
  const { fake, ask } = job(() => stopped("refusal"));
  const both = failed("The fallback model was tried once. The model claude-opus-5-6 refused");
  expect([await ask({ fallbackModel }), await ask({ fallbackModel })]).toEqual([both, both]);
  expect(fake.requests.map(({ body }) => body.model)).toEqual(["claude-sonnet-5-6", fallbackModel]);
});

test("a server that answers in one piece is understood, and asked once", async () => {
  const { network, ask } = job();
  const content = [{ type: "text", text: JSON.stringify(FINE.json) }];
  const message = { role: "assistant", content, stop_reason: "end_turn", usage: { input_tokens: 9, output_tokens: 3 } };
  network.fetch = vi.fn(async () => Response.json(message));
  expect(await ask()).toEqual({ ok: true, reply: FINE.json });
  expect(network.fetch).toHaveBeenCalledOnce();
});

test("a cut-off reply gets more room, and tools past the last turn are not run", async () => {
  const { fake, ask } = job(inTurn(stopped("max_tokens"), READ));
  expect(await ask({ maxTurns: 1 })).toEqual(failed("kept calling tools"));
  expect(fake.requests.map(({ body }) => body.max_tokens)).toEqual([1000, 2000, 2000]);
});

test.each([
  [{ status: 401 }, "Set ANTHROPIC_API_KEY"],
  [{ status: 402 }, "Add credit"],
  [{ status: 404 }, "does not know the model claude-sonnet-5-6"],
  [{ status: 429, errorCode: "enforced_spend_limit_reached" }, "spend limit"],
  [{ status: 429, errorCode: "contract_spend_limit_reached" }, "spend limit"],
  [{ status: 403 }, "LOCATION_HINT"],
  [{ status: 307, headers: { location: "https://elsewhere.test/" } }, "redirects"],
])("%j fails every question after one free request", async (reply, reason) => {
  const { fake, attempt, checkpoints } = job(() => reply);
  expect(await askAll(attempt(), "abc")).toEqual(Array(3).fill(failed(reason)));
  expect(fake.requests).toHaveLength(1);
  expect(totalSpent(checkpoints)).toMatchObject({ calls: 0, usd: 0 });
});

test("a short Retry-After is slept", async () => {
  const { ask, sleeps } = job(inTurn(throttled(3), FINE));
  await ask();
  expect(sleeps).toEqual([expect.toSatisfy((waitMs) => waitMs >= 3000 && waitMs <= 3750)]);
});

test("a long Retry-After postpones, once calls in flight are saved, a bounded number of times", async () => {
  const { fake, attempt } = job(({ role }) => (role === "b" ? throttled(90) : FINE));
  fake.latency = { firstTokenMs: 0, totalMs: 100 };
  for (let round = 0; round < 3; round++) {
    const error = await askAll(attempt(), "ab").catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Postponed);
    expect(error.waitMs).toBe(90_000);
    expect(fake.requests[0].finished).toBe(true);
  }
  expect(await askAll(attempt(), "ab")).toEqual([{ ok: true, reply: FINE.json }, failed("limiting")]);
  expect(fake.requests.map(({ role }) => role).join("")).toBe("abbbb");
});

test("the deadline ends a stalled stream", async () => {
  expect(await job(() => ({ fault: "stall" })).ask({ deadlineMs: 50 })).toEqual(failed("deadline"));
});

test("an abort stops the stream, is charged, and the wait after it does not count", async () => {
  const { fake, attempt, checkpoints, ask } = job(() => ({ fault: "stall" }));
  const controller = new AbortController();
  const asked = attempt(controller.signal).ask(question());
  await vi.waitUntil(() => fake.requests.length, { timeout: 20_000 });
  controller.abort(new Error("newer push"));
  await expect(asked).rejects.toThrow("newer push");
  expect(fake.requests[0].aborted).toBe(true);
  expect(totalSpent(checkpoints).usd).toBeGreaterThanOrEqual(billedUsd(fake.requests) + 0.01 - 1e-9);
  vi.setSystemTime(Date.now() + 61_000);
  fake.respond = () => FINE;
  expect(await ask()).toEqual({ ok: true, reply: FINE.json });
});

test("only configured headers are sent, and no redirect is followed", async () => {
  vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "x-stray: 1");
  const { endpoint, network } = job(undefined, { endpoint: { headers: { "x-gateway": "yes" } } });
  const fetch = vi.fn(network.fetch);
  expect((await probeModel(endpoint, question({ model: "claude-opus-5-6" }), { ...network, fetch })).state).toBe("ok");
  const { headers, redirect } = fetch.mock.calls[0][1];
  expect([headers.get("x-gateway"), headers.get("x-stray"), redirect]).toEqual(["yes", null, "manual"]);
});

test("the probe names a bad key, an unknown model and an unreachable server, and never shows the key", async () => {
  const { endpoint, network } = job();
  const refuse = async () => Promise.reject(new Error(`ECONNREFUSED with ${endpoint.apiKey}`));
  const details = await Promise.all([
    probeModel({ ...endpoint, apiKey: "wrong" }, question({ model: "claude-opus-5-6" }), network),
    probeModel(endpoint, question({ model: "claude-imaginary" }), network),
    probeModel(endpoint, question({ model: "claude-opus-5-6" }), { ...network, fetch: refuse }),
  ]);
  const fixes = ["Set ANTHROPIC_API_KEY", "claude-imaginary", "[redacted]). Check its URL"];
  expect(details).toMatchObject(fixes.map((fix) => ({ state: "failed", detail: expect.stringContaining(fix) })));
});

test("a password in the base URL is not sent or quoted", async () => {
  const { endpoint, ask } = job();
  endpoint.baseUrl = endpoint.baseUrl.replace("//", "//me:made-up@");
  expect(await ask()).toEqual({ ok: true, reply: FINE.json });
});
