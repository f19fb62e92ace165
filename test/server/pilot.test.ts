import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/cloudflare/limits.ts";
import { Scheduler } from "../../src/server/scheduler.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { startInProcess } from "../sandbox/in-process.ts";
import { shop } from "./fixture.ts";
import { DAY, recorded, SUBTRACTS } from "./recorded.ts";
import { SMALL_PANEL, shownOn } from "./world.ts";

describe.each(HOSTS)("$name", (host) => {
  test("a pilot is incremental, obeys commands, posts nothing, and ends in a normal first review", async () => {
    const on = recorded(host, { variables: { DRY_RUN: "shop/*" } });
    const mergeRequest = on.open();
    const wouldPost = (place: string) =>
      on.list("pilot").flatMap(({ entry }) => (entry.place.startsWith(place) ? entry.body : []));
    await on.play(mergeRequest.opened, mergeRequest.opened);
    expect([wouldPost("Report").length, wouldPost("Thread on src/cart.js:").length]).toEqual([1, 2]);
    expect(wouldPost("Status")).toEqual([expect.stringMatching(/^failure: /)]);
    const asked = on.model.requests.length;
    await on.play(mergeRequest.opened);
    expect(on.model.requests).toHaveLength(asked);

    await on.play(mergeRequest.push({ source: shop.heads[1] }));
    expect(wouldPost("Thread")).toHaveLength(3);
    expect(wouldPost("Reply")).toEqual([expect.stringMatching(/fixed/i)]);
    await on.play(mergeRequest.comment("member", "/review override It is a pilot."));
    expect(wouldPost("Report")).toEqual([expect.stringMatching(/Merge gate: \S+ CLEAR/)]);
    expect([shownOn(mergeRequest).comments, mergeRequest.statuses(), on.fake.echoes]).toEqual([[], [], []]);
    expect(await on.stats()).toMatchObject({
      reviews: 2,
      usd: expect.closeTo(on.billed(), 8),
      findings: { posted: 0 },
    });
    expect(await (await on.worker.fetch("/health")).json()).toMatchObject({ dryRun: true });

    const variables = { ...on.fake.variables, ...on.model.variables, REVIEW_CONFIG: SMALL_PANEL, DRY_RUN: "bank/*" };
    const after = startInProcess({ variables, handlers: [...on.fake.handlers, ...on.model.handlers] });
    after.stores = on.worker.stores;
    after.crash();
    await after.deliver(mergeRequest.push({ source: shop.heads[2] }));
    await after.settle();
    const shown = shownOn(mergeRequest);
    expect(shown).toMatchObject({ gate: "BLOCK", status: "failure", reports: { length: 1 }, threads: { length: 1 } });
    expect(shown.report).not.toMatch(/It is a pilot|The total subtracts|dry-run/);
  });
});

test("a pilot's comments are deleted from the merge request's rows and the history after 30 days", async () => {
  const on = recorded(HOSTS[0], { variables: { DRY_RUN: "true" } });
  const mergeRequest = on.open();
  await on.play(mergeRequest.opened);
  const [, store] = [...on.worker.stores].find(([name]) => name.startsWith("gitlab:"));
  const startedAt = on.clock.now;
  const alarms = [];
  const scheduler = new Scheduler(
    { store, now: () => on.clock.now, limits: LIMITS },
    { setAlarm: async (at) => alarms.push(at), deleteAll: async () => store.rows.clear() },
  );
  const isKept = () => [JSON.stringify(store.list({ prefix: "" })).includes(SUBTRACTS), on.list("pilot").length > 0];

  // An event on day 20 keeps the other rows until day 50.
  on.clock.now += 20 * DAY;
  await scheduler.wake();
  await on.maintain();
  expect([isKept(), Math.round((alarms[0] - startedAt) / DAY)]).toEqual([[true, true], 30]);
  on.clock.now = startedAt + 30 * DAY + 1;
  await scheduler.alarm();
  await on.maintain();
  expect([isKept(), Math.round((alarms[1] - startedAt) / DAY)]).toEqual([[false, false], 50]);
  expect(await on.stats()).toMatchObject({ reviews: 1 });

  on.clock.now = startedAt + 402 * DAY;
  await on.maintain();
  expect(await on.stats()).toMatchObject({ reviews: 0, usd: 0 });
});
