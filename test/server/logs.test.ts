import { describe, expect, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { openShop, shop } from "./fixture.ts";
import { inFlight } from "./world.ts";

describe.each(HOSTS)("$name", (host) => {
  test("a review has one id, and one closing line that counts all of its attempts", async () => {
    const on = openShop(host);
    const mishaps = ["crash", "throttle"];
    on.worker.interfere = (request, pass) => {
      const isThread = request.method === "POST" && on.model.requests.length === 5 && !on.isForModel(request);
      if (isThread && mishaps[0] === "throttle" && mishaps.shift())
        return new Response("", { status: 429, headers: { "retry-after": "60" } });
      if (!on.isForModel(request) || on.model.requests.length < 3 || mishaps[0] !== "crash") return pass();
      mishaps.shift();
      return on.clock
        .sleep(1000)
        .then(() => on.worker.crash())
        .then(Response.error);
    };
    await on.play(on.mergeRequest.opened);
    const { logs, requests } = on.worker;
    const sum = (field: string) => on.model.requests.reduce((total, { usage }) => total + usage[field], 0);
    const modelCalls = requests.filter((call) => call.includes("/v1/messages")).length;
    expect(logs.map(({ message }) => message)).toEqual([
      "event stored",
      "attempt ended early",
      "attempt ended early",
      "job ended",
    ]);
    expect(new Set(logs.map(({ review, mergeRequest }) => `${review} ${mergeRequest}`)).size).toBe(1);
    expect(logs.at(-1)).toMatchObject({
      outcome: "done",
      verdict: "CRITICAL_ISSUES",
      gate: "BLOCK",
      milliseconds: 63_000,
      hostCalls: requests.length - modelCalls,
      modelCalls,
      inputTokens: sum("input_tokens"),
      cacheWriteTokens: sum("cache_creation_input_tokens"),
      cacheReadTokens: sum("cache_read_input_tokens"),
      outputTokens: sum("output_tokens"),
      usd: on.charged(),
    });
  });

  test("a command that a push overtakes is two reviews in the log", async () => {
    const on = openShop(host);
    on.worker.interfere = (request, pass) => inFlight(on.clock, request, on.isForModel(request) ? 9000 : 10).then(pass);
    on.clock.after(5000, () => on.worker.deliver(on.mergeRequest.push({ source: shop.heads[1] })));
    await on.play(on.mergeRequest.comment("member", "/review"));
    const lines = on.closingLines();
    expect(lines.map(({ outcome, verdict }) => verdict ?? outcome)).toEqual(["superseded", "CRITICAL_ISSUES", "done"]);
    expect(new Set(lines.map(({ review }) => review)).size).toBe(3);
  });
});
