// npm run simulate -- [COUNT] [FIRST_SEED]. With a count of 1 it prints that schedule's log and report.
import { runBusyDay } from "./busy-day.ts";
import { runSchedule } from "./schedule.ts";
import { createShop } from "./shop.ts";
import { shownOn } from "./world.ts";

const [count = 10_000, first = 1] = process.argv.slice(2).map(Number);
if (![count, first].every(Number.isInteger) || count < 1) {
  console.error("Give whole numbers: npm run simulate -- [COUNT] [FIRST_SEED]");
  process.exit(2);
}

/** A busy day takes as long as many schedules, so only every hundredth seed plays one too. */
const BUSY_DAY_EVERY = 100;

const shop = createShop();
const tally = new Map<string, number>();
let failures = 0;
for (let seed = first; seed < first + count; seed++) {
  const { life, broken } = await runSchedule(seed, shop);
  if (seed % BUSY_DAY_EVERY === 0) broken.push(...(await runBusyDay(seed, shop)));
  const outcomes = life.world.closingLines().map(({ outcome, verdict }) => `job: ${verdict ?? outcome}`);
  for (const event of [...life.happened, ...outcomes]) tally.set(event, (tally.get(event) ?? 0) + 1);
  if (count === 1) {
    const { logs } = life.world.worker;
    console.log([...logs, ...life.mergeRequest.statuses()].map((line) => JSON.stringify(line)).join("\n"));
    console.log(life.happened.join(", "), shownOn(life.mergeRequest).report);
  }
  if (broken.length > 0) console.log(`Seed ${seed} broke: ${broken.join(" ")}`);
  failures += Number(broken.length > 0);
  if ((seed - first + 1) % 500 === 0) console.log(`${seed - first + 1} schedules, ${failures} failed`);
}
shop.repository.remove();
for (const [event, times] of [...tally].sort()) console.log(String(times).padStart(7), event);
console.log(`${count} schedules, ${failures} failed, ${Math.round(process.cpuUsage().user / 1e6)} s of CPU time`);
process.exitCode = failures > 0 ? 1 : 0;
