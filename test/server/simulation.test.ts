import { expect, test } from "vitest";
import { runBusyDay } from "./busy-day.ts";
import { shop } from "./fixture.ts";
import { runSchedule } from "./schedule.ts";

test("20 seeded schedules break no promise", async () => {
  const happened = new Set<string>();
  for (let seed = 1; seed <= 20; seed++) {
    const { life, broken } = await runSchedule(seed, shop);
    expect(broken, `npm run simulate -- 1 ${seed}`).toEqual([]);
    for (const event of life.happened) happened.add(event.split(":")[0]);
  }
  expect([...happened].sort()).toEqual(["crash", "host", "model", "object", "person"]);
});

test("every job ends on a busy day", async () => {
  expect(await runBusyDay(1, shop)).toEqual([]);
}, 180_000);

test("a seed gives the same run again", async () => {
  const play = async () => {
    const { world, happened } = (await runSchedule(64, shop)).life;
    return [world.worker.requests, happened];
  };
  expect(await play()).toEqual(await play());
});
