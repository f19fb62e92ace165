import { describe, expect, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { START } from "./clock.ts";
import { openShop } from "./fixture.ts";
import { rightAnswer } from "./shop.ts";

const MINUTE = 60_000;
const down = () => new Response("Down", { status: 503 });
const published = { gate: "BLOCK", status: "failure", reports: { length: 1 }, threads: { length: 2 } };

describe.each(HOSTS)("$name", (host) => {
  test("a review that is paid for outlasts an hour without the host", async () => {
    const on = openShop(host);
    const isDown = () => on.model.requests.length === 5 && on.clock.now < START + 60 * MINUTE;
    on.worker.interfere = (request) => (!on.isForModel(request) && isDown() ? down() : undefined);
    await on.play(on.mergeRequest.opened);
    expect(on.shown()).toMatchObject(published);
    expect(on.model.requests).toHaveLength(5);
  });

  test("a host that stays down is given up, and the next event starts afresh", async () => {
    const on = openShop(host);
    on.worker.interfere = (request) => (!on.isForModel(request) && on.model.requests.length === 5 ? down() : undefined);
    await on.play(on.mergeRequest.opened);
    expect(on.closingLines()).toMatchObject([{ outcome: "failed", reason: expect.stringContaining("503") }]);
    expect((on.clock.now - START) / MINUTE).toBeGreaterThan(120);
    expect(on.rows("lease:")).toEqual([]);
    on.worker.interfere = () => undefined;
    await on.play(on.mergeRequest.opened);
    expect(on.shown()).toMatchObject(published);
  });

  test("one endpoint that keeps failing ends in a report with the cause", async () => {
    const on = openShop(host);
    on.worker.interfere = ({ url }) => (/\/(diffs|changes|compare|versions\/\d+)\b/.test(url) ? down() : undefined);
    await on.play(on.mergeRequest.opened);
    expect(on.shown().report).toMatch(/The review failed\. .* answered 503/);
    expect(on.shown().status).toMatch(/error|failure/);
  });

  test("no request is made until a host's Retry-After has passed", async () => {
    const on = openShop(host);
    const times = new Set<number>();
    on.worker.interfere = () => {
      times.add(on.clock.now - START);
      return on.clock.now === START ? new Response("", { status: 429, headers: { "retry-after": "300" } }) : undefined;
    };
    await on.play(on.mergeRequest.opened);
    expect([...times].slice(0, 2)).toEqual([0, 5 * MINUTE]);
    expect(on.shown()).toMatchObject(published);
  });
});

describe("on either host", () => {
  const [host] = HOSTS;

  test("the model's Retry-After is waited out between alarms", async () => {
    const on = openShop(host);
    const throttled = { status: 429, headers: { "retry-after": "1800" } };
    on.model.respond = (request) => (on.clock.now < START + 30 * MINUTE ? throttled : rightAnswer(request));
    await on.play(on.mergeRequest.opened);
    expect(on.shown()).toMatchObject(published);
    expect(on.model.requests).toHaveLength(6);
    expect(Math.max(...on.worker.alarms.map(({ milliseconds }) => milliseconds))).toBeLessThan(MINUTE);
  });

  test("a change that takes 7 minutes to read puts verification off only once", async () => {
    const on = openShop(host);
    let slowAlarm = -1;
    on.worker.interfere = ({ url }) => {
      const { length } = on.worker.alarms;
      if (slowAlarm === length || length > 3 || !/\/(diffs|compare|versions\/\d+)\b/.test(url)) return;
      slowAlarm = length;
      on.worker.skippedMs += 7 * MINUTE;
    };
    await on.play(on.mergeRequest.opened);
    expect([on.shown(), on.worker.alarms.length]).toMatchObject([published, 2]);
  });

  test("a ledger that cannot be settled leaves the review standing", async () => {
    const on = openShop(host);
    on.worker.interfereWithObjects = (method) => (method === "settle" ? Promise.reject(new Error("Reset")) : undefined);
    await on.play(on.mergeRequest.opened);
    expect(on.shown()).toMatchObject(published);
    expect(on.worker.logs.slice(-2)).toMatchObject([{ message: "lease not settled" }, { outcome: "done" }]);
  });

  test("a lease that arrives after the review has failed is given back", async () => {
    const on = openShop(host);
    on.worker.interfereWithObjects = (method, pass) => on.clock.sleep(method === "lease" ? 5000 : 0).then(pass);
    on.worker.interfere = ({ url }) =>
      /\/(diffs|compare|versions\/\d+)\b/.test(url)
        ? on.clock.sleep(1000).then(() => Response.json({ message: "403 Forbidden" }, { status: 403 }))
        : undefined;
    await on.play(on.mergeRequest.opened);
    expect(on.shown().report).toContain("The review failed.");
    expect([on.rows("lease:"), on.charged()]).toEqual([[], 0]);
  });
});
