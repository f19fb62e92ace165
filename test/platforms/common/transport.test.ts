import { afterEach, describe, expect, it, vi } from "vitest";
import { createTransport } from "../../../platforms/common/transport.ts";
import { extraHeaders } from "../../../src/ports/headers.ts";
import { HostError } from "../../../src/ports/platform.ts";

const GET = { method: "GET", url: "https://host.test/api" };
const POST = { ...GET, method: "POST", body: "{}" };

const reply =
  (status, headers = {}) =>
  () =>
    new Response("body", { status, headers });
const lost = () => Promise.reject(new TypeError("connection reset"));
const silent = (_, { signal }) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

/** Gives the answers in turn, and the last one from then on. */
function transportWith(answers, signal = undefined) {
  const fetch = vi.fn(async (url, init) => (answers[fetch.mock.calls.length - 1] ?? answers.at(-1))(url, init));
  const pauses = [];
  const transport = createTransport({
    label: "Host",
    baseUrl: "https://host.test/base",
    headers: () => ({ authorization: "token" }),
    explainRedirect: (location) => new HostError("misconfigured", `Sent to ${location}`),
    network: { fetch, signal, sleep: async (milliseconds) => void pauses.push(milliseconds) },
  });
  return { ...transport, fetch, pauses };
}

afterEach(() => vi.useRealTimers());

describe("the transport", () => {
  it("repeats a read after a failure, three times in all", async () => {
    expect((await transportWith([lost, reply(502), reply(200)]).send(GET)).status).toBe(200);
    const { send, fetch } = transportWith([reply(503)]);
    await expect(send(GET)).rejects.toMatchObject({ failure: "unavailable" });
    expect(fetch).toHaveBeenCalledTimes(3);
  });

  it.each([lost, reply(500), reply(408)])("never repeats a write whose outcome is unknown (%#)", async (answer) => {
    const { send, fetch } = transportWith([answer]);
    await expect(send(POST)).rejects.toMatchObject({ failure: "uncertain" });
    expect(fetch).toHaveBeenCalledTimes(1);
  });

  it("waits out a short Retry-After, for a write too", async () => {
    const { send, pauses } = transportWith([reply(429, { "retry-after": "2" }), reply(201)]);
    expect([(await send(POST)).status, pauses]).toEqual([201, [2000]]);
  });

  it.each([
    ["30", 30_000],
    ["Thu, 01 Jan 2026 00:00:45 GMT", 45_000],
    ["soon", 60_000],
  ])("hands a Retry-After of %s back to the caller", async (value, retryAfterMs) => {
    vi.setSystemTime("2026-01-01T00:00:00Z");
    const { send, pauses } = transportWith([reply(429, { "retry-after": value })]);
    await expect(send(GET)).rejects.toMatchObject({ failure: "throttled", retryAfterMs });
    expect(pauses).toEqual([]);
  });

  it("slows down when a reply that succeeded asks for it", async () => {
    const { send, pauses } = transportWith([reply(200, { "retry-after": "1" })]);
    expect([(await send(GET)).status, pauses]).toEqual([200, [1000]]);
  });

  it("sends the token to its own origin only, and follows no redirect", async () => {
    const { send, fetch } = transportWith([reply(307, { location: "https://other.test/" })]);
    for (const url of ["https://other.test/api", "http://host.test/api", "https://host.test:8443/api"]) {
      await expect(send({ ...GET, url })).rejects.toMatchObject({ failure: "misconfigured" });
    }
    await expect(send(GET)).rejects.toThrow("Sent to https://other.test/");
    expect(fetch.mock.calls).toMatchObject([[GET.url, { redirect: "manual", headers: { authorization: "token" } }]]);
  });

  it("holds no more of a body than it was asked to", async () => {
    const { send } = transportWith([reply(404)]);
    expect(await send({ ...GET, maxBytes: 4 })).toMatchObject({ status: 404, bytes: { length: 4 } });
    expect((await send({ ...GET, maxBytes: 3 })).bytes).toBeNull();
  });

  it("has six requests open at most, and times each from its own start", async () => {
    vi.useFakeTimers();
    const { send, fetch } = transportWith([silent]);
    const results = Promise.allSettled(Array.from({ length: 7 }, () => send(POST)));
    await vi.advanceTimersByTimeAsync(59_000);
    expect(fetch).toHaveBeenCalledTimes(6);
    await vi.advanceTimersByTimeAsync(2_000);
    expect(fetch.mock.calls.map(([, { signal }]) => signal.aborted)).toEqual([...Array(6).fill(true), false]);
    await vi.advanceTimersByTimeAsync(60_000);
    expect((await results)[6].reason.message).toContain("no reply in 60 s");
  });

  it("leaves no timer behind, and fails a stream that stalls", async () => {
    vi.useFakeTimers();
    const { send, stream } = transportWith([reply(200), () => new Response(new ReadableStream())]);
    await send(GET);
    expect(vi.getTimerCount()).toBe(0);
    const outcome = (await stream(GET)).text().catch(String);
    await vi.advanceTimersByTimeAsync(60_000);
    expect(await outcome).toContain("no reply in 60 s");
  });

  it("stops at a cancellation, with its reason", async () => {
    const job = new AbortController();
    const { send, fetch } = transportWith([silent], job.signal);
    const outcome = send(GET).catch((reason) => reason);
    await vi.waitFor(() => expect(fetch).toHaveBeenCalled());
    job.abort("a newer push");
    expect([await outcome, fetch.mock.calls.length]).toEqual(["a newer push", 1]);
  });
});

describe("extra headers", () => {
  it.each(['{"X-Id": "a:b", "X-Key": "c"}', "X-Id: a:b\r\nX-Key:c\r\n", "X-Id: a:b\n  \n  X-Key: c"])(
    "are read from %j",
    (text) => expect(extraHeaders({ EXTRA: text }, "EXTRA")).toEqual({ "x-id": "a:b", "x-key": "c" }),
  );

  it.each(["{hush", "hush", "bad name: hush"])("name the variable and not its value for %j", (text) => {
    expect(() => extraHeaders({ EXTRA: text }, "EXTRA")).toThrow(/^EXTRA (?!.*hush)/);
  });
});
