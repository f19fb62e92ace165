import { describe, expect, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { openShop, shop } from "./fixture.ts";
import { rightAnswer } from "./shop.ts";
import { inFlight, SMALL_PANEL, shownOn } from "./world.ts";

const HOUR = 3_600_000;
/** All of `max_tokens` is billed, and the reply is of no use. */
const dearest = { text: "{", stopReason: "max_tokens" };
/** Nearly as dear, and the loop goes on. */
const dearTools = { tools: [{ name: "read_file", input: { path: "README.md", padding: "x".repeat(20_000) } }] };

describe.each(HOSTS)("$name", (host) => {
  test("the cap on a review is said in the report, with what was left out", async () => {
    const on = openShop(host, { MAX_USD_PER_REVIEW: "0.05" });
    await on.play(on.mergeRequest.opened);
    const { report, gate, status } = on.shown();
    expect(on.model.requests).toEqual([]);
    expect(report).toContain("`quick`, `security` did not report. The cap of 0.05 USD on one review");
    expect(report).toMatch(/MAX\\?_USD\\?_PER\\?_REVIEW\) was reached\. Raise it or split the change/);
    expect(report).toMatch(/src\/cart\.js.*no reviewer reported|no reviewer reported.*src\/cart\.js/);
    expect([gate, status === "success"]).toEqual(["NEEDS DISCUSSION", false]);
  });

  test("the day's cap is said in the report, and the next day the review runs", async () => {
    const on = openShop(host, { MAX_USD_PER_DAY: "0.6", MAX_USD_PER_REPOSITORY_PER_DAY: "0.6" });
    on.model.respond = () => dearest;
    await on.play(on.mergeRequest.opened, on.mergeRequest.comment("member", "/review"));
    on.model.respond = rightAnswer;
    await on.play(on.mergeRequest.comment("member", "/review"));
    expect(on.shown().report).toMatch(/The day's cap of 0\.6 USD .* review again after 00:00 UTC/);
    expect(on.billed()).toBeLessThanOrEqual(0.6);
    on.clock.now += 12 * HOUR;
    await on.play(on.mergeRequest.comment("member", "/review"));
    expect(on.shown().report).toContain("Complete: true");
  });

  test("both caps hold under parallel reviews, tool loops, retries, pushes and crashes", async () => {
    const on = openShop(host, { MAX_USD_PER_REVIEW: "1", MAX_USD_PER_DAY: "7" });
    const { clock, model, worker } = on;
    const mergeRequests = [0, 1, 2, 3, 4, 5].map((index) => on.open({ title: `Cart number ${index}` }));
    model.respond = () => clock.pick([dearest, dearTools, dearTools, { fault: "cut" }, { status: 529 }]);
    worker.interfere = async (request, pass) => {
      if (on.isForModel(request)) await inFlight(clock, request, clock.random() * 9000);
      return pass();
    };
    for (const seconds of [7, 19, 40]) clock.after(seconds * 1000, worker.crash);
    clock.after(25_000, () => worker.deliver(mergeRequests[0].push({ source: shop.heads[1] })));
    await on.play(...mergeRequests.map(({ opened }) => opened));

    // One repository may spend half of the day's money.
    expect(on.billed()).toBeGreaterThan(1);
    expect(on.billed()).toBeLessThanOrEqual(on.charged());
    expect(on.charged()).toBeLessThanOrEqual(3.5);
    const spent = on.closingLines().map(({ usd }) => usd as number);
    expect(Math.max(...spent)).toBeLessThanOrEqual(1);
    expect(spent.reduce((sum, usd) => sum + usd)).toBeCloseTo(on.charged());
    const reports = mergeRequests.map((one) => shownOn(one).report);
    expect(reports.filter((report) => !report.includes("Complete: false"))).toEqual([]);
    expect(reports.join()).toMatch(/cap of 1 USD on one review/);
    expect(reports.join()).toMatch(/day's cap of 3\.5 USD/);
  });
});

test("settings lower the cap, and cannot raise it", async () => {
  for (const [setting, named] of [
    [0.01, "cap of 0.01 USD"],
    [50, "cap of 0.05 USD"],
  ]) {
    const REVIEW_CONFIG = `${SMALL_PANEL}\nmax_usd_per_review: ${setting}`;
    const on = openShop(HOSTS[0], { MAX_USD_PER_REVIEW: "0.05", REVIEW_CONFIG });
    await on.play(on.mergeRequest.opened);
    expect(on.shown().report).toContain(named);
  }
});

test("a lease that is never settled holds others back until it expires, and is then charged in full", async () => {
  const on = openShop(HOSTS[0], { MAX_USD_PER_DAY: "6" });
  on.worker.interfereWithObjects = (method) => (method === "settle" ? Promise.reject(new Error("Reset")) : undefined);
  await on.play(on.mergeRequest.opened);
  on.worker.interfereWithObjects = () => undefined;
  const [[, lease]] = on.rows("lease:");
  const next = on.open();
  on.clock.now += 1.9 * HOUR;
  await on.play(next.opened);
  expect(on.worker.logs.map(({ reason }) => reason)).toContain("Other reviews hold the day's budget.");
  expect(shownOn(next).report).toContain("Complete: true");
  expect(on.charged()).toBeCloseTo(lease.allowance.usd + (on.closingLines()[1].usd as number));
});
