import type { Delivery, FakeMergeRequest } from "../sandbox/fake-host.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { checkEnding, checkNothingIsFalselyClean } from "./invariants.ts";
import { bringMishaps, type Weather } from "./mishaps.ts";
import { ALL_FAULTS, type createShop } from "./shop.ts";
import { createWorld, shownOn, type World } from "./world.ts";

/** One seeded life of a merge request, and what people did in it. */
export interface Life extends Weather {
  world: World;
  mergeRequest: FakeMergeRequest;
  heads: string[];
  version: number;
  isOpen: boolean;
  commands: string[];
  dismissed: Set<string>;
}

const ACTS: Record<string, (life: Life) => Delivery | undefined> = {
  push: (life) => (life.version < 3 ? life.mergeRequest.push({ source: life.heads[++life.version] }) : undefined),
  review: (life) => command(life, "/review"),
  quick: (life) => command(life, "/review quick"),
  help: (life) => command(life, "/review help"),
  pause: (life) => command(life, "/review pause"),
  resume: (life) => command(life, "/review resume"),
  title: ({ mergeRequest }) => mergeRequest.editTitle("Add a cart"),
  ask(life) {
    const [thread] = shownOn(life.mergeRequest).threads;
    return thread && command(life, "/review ask Why?", thread.id);
  },
  dismiss(life) {
    const thread = shownOn(life.mergeRequest).threads.at(-1);
    if (thread) life.dismissed.add(ALL_FAULTS.find((title) => thread.comments[0].body.includes(title)));
    return thread && command(life, "/review dismiss", thread.id);
  },
  toggle(life) {
    life.isOpen = !life.isOpen;
    return life.isOpen ? life.mergeRequest.reopen() : life.mergeRequest.close();
  },
};
const LIKELY = [...Object.keys(ACTS), "push", "push", "push", "push", "review"];

function command({ commands, mergeRequest }: Life, body: string, threadId?: string): Delivery {
  commands.push(body);
  return mergeRequest.comment("member", body, threadId);
}

/** Plays the schedule of one seed. Returns what happened, and each promise that was broken. */
export async function runSchedule(seed: number, { repository, heads }: ReturnType<typeof createShop>) {
  const world = createWorld(HOSTS[seed % HOSTS.length], { repository, seed });
  const { clock, fake, worker } = world;
  const broken = new Set<string>();
  const check = (invariant: (life: Life) => string[]) => {
    for (const problem of invariant(life)) broken.add(problem);
  };
  const deliver = (delivery: Delivery) => {
    for (let copies = clock.pick([1, 1, 1, 2, 3]); copies > 0; copies--) {
      clock.after(clock.random() * clock.pick([100, 100, 5000, 90_000]), async () => {
        const { status } = await worker.deliver(delivery);
        if (status > 202) broken.add(`A webhook got ${status}.`);
      });
    }
  };
  const weather = bringMishaps(world, () => {
    for (const echo of fake.echoes.splice(0)) deliver(echo);
    check(checkNothingIsFalselyClean);
  });
  const version = clock.pick([0, 0, 1, 2]);
  const mergeRequest = fake.open({ source: "feature", sourceCommit: heads[version] });
  const people = { version, isOpen: true, commands: [], dismissed: new Set<string>() };
  const life: Life = { ...weather, ...people, world, mergeRequest, heads };
  deliver(mergeRequest.opened);
  for (let acts = clock.pick([0, 1, 2, 3, 4]), at = 0; acts > 0; acts--) {
    const name = clock.pick(LIKELY);
    at += clock.random() * clock.pick([2000, 20_000, 90_000]);
    clock.after(at, () => {
      const delivery = name !== "push" || life.isOpen ? ACTS[name](life) : undefined;
      if (!delivery) return;
      life.happened.push(`person: ${name}`);
      deliver(delivery);
    });
  }
  await world.play().then(
    () => check(checkEnding),
    (error) => broken.add(String(error)),
  );
  return { life, broken: [...broken] };
}
