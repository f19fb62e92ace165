import { HOSTS } from "../sandbox/hosts.ts";
import { START } from "./clock.ts";
import { rush, slowDown, withTools } from "./rush.ts";
import type { createShop } from "./shop.ts";
import { createWorld, inFlight, shownOn } from "./world.ts";

const MINUTE = 60_000;
const MODEL_OUTAGES = [
  { status: 529 },
  { status: 429, headers: { "retry-after": "5" } },
  { fault: "overloaded" as const },
];

/** Plays one seed's burst of merge requests at the default caps, with outages. Returns each promise that was broken. */
export async function runBusyDay(seed: number, { repository, heads }: ReturnType<typeof createShop>) {
  const world = createWorld(HOSTS[seed % HOSTS.length], { repository, seed });
  const { clock, fake, model, worker } = world;
  const { pick, random } = clock;
  const outage = (lengths: number[]) => {
    const from = START + random() * MINUTE;
    const until = from + pick(lengths);
    return () => clock.now >= from && clock.now < until;
  };
  const [isModelDown, isHostDown] = [outage([12_000, 3 * MINUTE]), outage([0, 20_000, 11 * MINUTE])];
  const modelFault = pick(MODEL_OUTAGES);
  slowDown(world);
  model.inputTokensPerMinute = pick([100_000, 450_000]);
  model.respond = (request) => {
    if (isModelDown()) return modelFault;
    const isRefused = request.text.includes("Cart 7") && request.body.model.includes("sonnet");
    return isRefused ? { text: "", stopReason: "refusal" } : withTools(request);
  };
  worker.interfere = async (request, pass) => {
    await inFlight(clock, request, random() * 300);
    return !world.isForModel(request) && isHostDown() ? new Response("Down", { status: 503 }) : pass();
  };
  worker.interfereWithObjects = async (_, pass) => {
    await clock.sleep(random() * 50);
    if (random() < 0.005) throw new Error("Durable Object reset because its code was updated.");
    return pass();
  };
  const mergeRequests = Array.from({ length: 36 }, (_, index) =>
    fake.open({ source: "feature", sourceCommit: pick(heads.slice(0, 3)), title: `Cart ${index}` }),
  );
  for (const one of mergeRequests.slice(0, 3)) {
    clock.after(random() * 2 * MINUTE, () => worker.deliver(one.push({ source: heads[3] })));
  }
  if (random() < 0.5) clock.after(random() * 2 * MINUTE, worker.crash);
  const { complete, leftOver } = await rush(world, mergeRequests);
  const promises = {
    "Every job ends.": leftOver.length === 0 && world.closingLines().every(({ outcome }) => outcome !== "failed"),
    "Every review is complete.": complete === mergeRequests.length,
    "Each merge request has one report.": mergeRequests.every((one) => shownOn(one).reports.length === 1),
    "The day is charged all that was billed.": world.charged() >= world.billed() - 1e-9,
    "The repository's cap holds.": world.charged() <= 50,
    "No request is one that a real server would mishandle.": fake.violations.length + model.violations.length === 0,
  };
  return Object.keys(promises).filter((promise) => !promises[promise]);
}
