import type { Life } from "./schedule.ts";
import { ALL_FAULTS, faultsIn } from "./shop.ts";
import { shownOn } from "./world.ts";

const brokenOf = (promises: Record<string, unknown>): string[] =>
  Object.keys(promises).filter((promise) => !promises[promise]);

const standingIn = ({ dismissed }: Life, version: number) => faultsIn(version).filter((title) => !dismissed.has(title));

/** Holds at every moment. */
export function checkNothingIsFalselyClean(life: Life): string[] {
  const { mergeRequest, heads, heard } = life;
  const isClean = (version: number) =>
    standingIn(life, version).length === 0 && heard.has(`general ${version}`) && heard.has(`security ${version}`);
  const passed = mergeRequest.statuses().filter(({ state }) => state === "success");
  const bodies = mergeRequest.threads().map(({ comments }) => comments[0].body);
  const clear = bodies.filter((body) => /Merge gate: \S+ CLEAR/.test(body));
  return brokenOf({
    "A status passes only a head that was reviewed and is clean.": passed.every(({ commit }) =>
      isClean(heads.indexOf(commit)),
    ),
    "A gate is clear only for a head that was reviewed and is clean.": clear.every((report) =>
      isClean(heads.findIndex((head) => report.split("## FIX_LIST")[1].includes(head))),
    ),
  });
}

/** Holds once all work is done. */
export function checkEnding(life: Life): string[] {
  return brokenOf({ ...onceOnly(life), ...nothingLost(life), ...booksClosed(life) });
}

function onceOnly({ mergeRequest, world }: Life) {
  const { comments, threads, report } = shownOn(mergeRequest);
  const names = comments.map(({ body }) => /mergejury:v1:(\S+)/.exec(body)?.[1]);
  const lastStatuses = new Map(mergeRequest.statuses().map(({ commit, state }) => [commit, state]));
  return {
    "No comment is posted twice.": new Set(names).size === names.length,
    "No finding has two threads.": ALL_FAULTS.every(
      (title) => threads.filter(({ comments }) => comments[0].body.includes(title)).length <= 1,
    ),
    "No status is left pending.": ![...lastStatuses.values()].includes("pending"),
    "No report is left in progress.": !report.includes("⏳"),
    "No request is one that a real server would mishandle.":
      world.fake.violations.length + world.model.violations.length === 0,
  };
}

function nothingLost(life: Life) {
  const { mergeRequest, heads, version, commands, happened } = life;
  const { comments, threads, report, fixList } = shownOn(mergeRequest);
  const isOwed = life.isOpen && !report.includes("⏸️");
  const isComplete = /complete\W+(true|yes)/i.test(report.split("## FIX_LIST")[1] ?? "");
  const had = (pattern: RegExp) => happened.some((event) => pattern.test(event));
  const count = (texts: string[], part: string) => texts.filter((text) => text.includes(part)).length;
  const bodies = comments.map(({ body }) => body);
  const said = mergeRequest.threads().flatMap((thread) => thread.comments.filter(({ role }) => role === "member"));
  const isListed = (title: string) => JSON.stringify(fixList).includes(title);
  const isRaised = (title: string) =>
    isListed(title) &&
    (threads.some(({ comments }) => comments[0].body.includes(title)) ||
      (had(/^host/) && report.includes("A thread was not accepted")));
  return {
    "The report is of the last head.": !isOwed || report.split("## FIX_LIST")[1]?.includes(heads[version]),
    "The last head has a status.":
      !life.isOpen || mergeRequest.statuses().some(({ commit }) => commit === heads[version]),
    "Only the model's failures leave a review incomplete.": !isOwed || isComplete || had(/^model/),
    "A complete review has every fault, with its thread.":
      !isOwed || !isComplete || standingIn(life, version).every(isRaised),
    "A dismissed finding is not in the FIX_LIST.": ![...life.dismissed].some(isListed),
    "Each command is acknowledged.": had(/^host/) || said.every(({ acknowledged }) => acknowledged),
    "Each request for help gets it once.": count(bodies, "/review pause") === count(commands, "/review help"),
    "Each question gets one answer.": had(/^model/) || count(bodies, "customer pays") === count(commands, " ask "),
  };
}

function booksClosed({ world }: Life) {
  const { worker, rows } = world;
  const opened = new Set(worker.logs.map(({ review }) => review));
  const closed = world.closingLines().map(({ review }) => review);
  return {
    "No job, checkpoint or lease is left.": ["job:", "work:", "lease:", "waiting:"].flatMap(rows).length === 0,
    "The day is charged all that was billed.": world.charged() >= world.billed() - 1e-9,
    "Each id in the log has one closing line.": closed.length === opened.size && new Set(closed).size === opened.size,
    "No job is given up.": world.closingLines().every(({ outcome }) => outcome !== "failed"),
    "Each alarm ends within 15 minutes.": worker.alarms.every(({ milliseconds }) => milliseconds < 15 * 60_000),
  };
}
