import { readFileSync } from "node:fs";
import { setImmediate as tick } from "node:timers/promises";
import { parse } from "yaml";
import type { Sql } from "../../src/ports/sql.ts";
import type { Delivery, FakeMergeRequest } from "../sandbox/fake-host.ts";
import { GitRepository } from "../sandbox/git-repository.ts";
import { createFakeGitLab } from "../sandbox/gitlab/index.ts";
import { startInProcess } from "../sandbox/in-process.ts";
import { billedUsd, createFakeMessages, type ModelRequest, type Scripted } from "../sandbox/messages/index.ts";
import { Clock } from "../server/clock.ts";
import { finding, reviewWith } from "../server/shop.ts";
import { shownOn } from "../server/world.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const DAYS = 29;
/** Merge requests of these last days are still open. */
const OPEN_DAYS = 2;
const FAULTS_EACH = [2, 1, 3, 0, 2, 2, 1];
/** By the merge request's place in the month. */
const TROUBLES = { 6: "model", 7: "model", 15: "token", 23: "billing", 31: "model" };
const COMMENTS = {
  dismiss: "/review dismiss This is our usual style.",
  defer: "/review defer Planned for next month.",
};
const SETTINGS = "status: true\nreviewers: {off: [global-compliance, stack-compliance, breaking-change]}";

const company = parse(readFileSync("test/demo/sample/month.yml", "utf8"));

/** Plays a month of merge requests, up to `end`, through the real jobs. Gives the fake API's bill. */
export async function playMonth(sql: Sql, end: number, count: number, onPlayed = () => {}): Promise<number> {
  const clock = new Clock(1);
  const projects = company.projects.map((project) => startProject(project, sql, clock, end));
  const turns = projects.flatMap((project) => Array(project.share).fill(project));
  const uses = new Map<string, number>();
  const nextFate = ({ title, fates }) => fates[uses.set(title, (uses.get(title) ?? -1) + 1).get(title) % fates.length];
  let nextFault = 0;
  const uninstall = clock.install();
  try {
    for (let index = 0; index < count; index++) {
      // Five shares no factor with the number of turns, so each project gets its share, spread over the month.
      const project = turns[(index * 5) % turns.length];
      const age = DAYS * (1 - index / count) * DAY;
      clock.now = Math.round(end - age + clock.random() * HOUR);
      const faults = Array.from({ length: FAULTS_EACH[index % FAULTS_EACH.length] }, () => {
        const fault = company.faults[(nextFault++ * 3) % company.faults.length];
        return { ...fault, fate: nextFate(fault) };
      });
      await playMergeRequest(project, clock, index, faults, age < OPEN_DAYS * DAY);
      onPlayed();
    }
    // The month ends with a merge request whose review is under way.
    clock.now = end - 30_000;
    const [{ repository, fake, model, worker }] = projects;
    await worker.history.maintain();
    repository.commit("last", { "README.md": "# Checkout\n" });
    await worker.deliver(fake.open({ source: "last", title: "Describe the service" }).opened);
    model.respond = () => new Promise(() => {});
    clock.now = end;
    worker.wake();
    await tick();
    worker.crash();
  } finally {
    uninstall();
    for (const { repository } of projects) repository.remove();
  }
  return billedUsd(projects.flatMap(({ model }) => model.requests));
}

/** A sandbox server holds one project, so each project has a server and a Worker. They share the history. */
function startProject({ path, share, pilot = false }, sql: Sql, clock: Clock, end: number) {
  const rules = Object.entries(company.rules).map(([id, text]) => `- ${id}: ${text}\n`);
  const repository = GitRepository.create({ "CLAUDE.md": rules.join("") });
  const tokenExpiresAt = new Date(end + 200 * DAY).toISOString().slice(0, 10);
  const fake = createFakeGitLab({ repository, project: path, tokenExpiresAt });
  const model = createFakeMessages();
  const worker = startInProcess({
    variables: { ...fake.variables, ...model.variables, REVIEW_CONFIG: SETTINGS, DRY_RUN: pilot ? path : "" },
    handlers: [...fake.handlers, ...model.handlers],
    sleep: clock.sleep,
    sql,
  });
  // Every server gives its project the same id, so the path is what tells their merge requests apart.
  const write = worker.history.write.bind(worker.history);
  const renamed = ({ key, ...name }) => ({ ...name, key: `${path}:${key}` });
  worker.history.write = (records) =>
    write(records.map((one) => ("mergeRequest" in one ? { ...one, mergeRequest: renamed(one.mergeRequest) } : one)));
  return { share, repository, fake, model, worker };
}

async function playMergeRequest(project, clock: Clock, index: number, faults, staysOpen: boolean) {
  const { repository, fake, model, worker } = project;
  const send = async (delivery: Delivery, wait = HOUR / 2): Promise<void> => {
    clock.now += wait;
    await worker.deliver(delivery);
    await clock.run(worker);
  };
  const [source, path, title] = [
    `change-${index}`,
    `src/change-${index}.js`,
    company.titles[index % company.titles.length],
  ];
  const length = 60 + Math.floor(clock.random() * 340);
  const commit = (present): void => {
    repository.commit(source, { [path]: codeWith(faults, present, length) }, title);
    model.respond = (request) => answer(request, path, present);
  };
  commit(faults);
  model.latency = { firstTokenMs: 2000, totalMs: 8000 + Math.round(clock.random() * 25_000) };
  const mergeRequest: FakeMergeRequest = fake.open({ source, title });
  const [trouble, respond] = [TROUBLES[index], model.respond];
  if (trouble === "token") fake.token.state = "expired";
  else if (trouble) model.respond = () => ({ status: trouble === "model" ? 529 : 402 });
  await send(mergeRequest.opened, 0);
  [fake.token.state, model.respond] = ["valid", respond];
  if (trouble) await send(mergeRequest.comment("author", "/review"));
  if (staysOpen) return;

  for (const { title, fate } of faults) {
    const thread = shownOn(mergeRequest).threads.find(({ comments }) => comments[0].body.includes(title));
    if (!thread) continue;
    if (fate === "dismiss" || (fate === "fix" && index % 2))
      mergeRequest.react("author", thread.id, fate === "fix" ? "up" : "down");
    if (COMMENTS[fate]) await send(mergeRequest.comment("member", COMMENTS[fate], thread.id));
    if (fate === "resolve") await send(mergeRequest.resolve("author", thread.id));
  }
  if (faults.some(({ fate }) => fate === "fix")) {
    commit(faults.filter(({ fate }) => fate !== "fix"));
    await send(mergeRequest.push());
  }
  if (faults.some(({ fate }) => fate === "override"))
    await send(mergeRequest.comment("member", "/review override It is behind a flag, and the release is today."));
  await send(mergeRequest.merge());
}

function codeWith(faults, present, length: number): string {
  const lines = Array.from(
    { length },
    (_, line) => `export const field${line} = (order) => order.fields.at(${line});\n`,
  );
  for (const [place, fault] of faults.entries())
    lines[place * 20] = `export const step${place} = () => ${present.includes(fault) ? fault.wrong : fault.right};\n`;
  return lines.join("");
}

/** A model that reports exactly the faults that are present. */
function answer({ role, task }: ModelRequest, path: string, present): Scripted {
  if (role === "dedup") return { json: { groups: [] } };
  if (role === "verifier") {
    const isFixed = task.includes("`FIXED`") && !present.some(({ title }) => task.includes(title));
    return { json: { reason: "Traced in the code.", verdict: isFixed ? "FIXED" : "CONFIRMED" } };
  }
  const seat = role === "quick" ? "general" : role;
  const findings = present
    .filter(({ by = "project-compliance" }) => by === seat)
    .map(({ title, wrong, rule = null, severity = "IMPORTANT", category = rule ? "convention" : "correctness" }) =>
      finding({
        path,
        title,
        evidence: wrong,
        rule_id: rule,
        severity,
        category,
        problem: `\`${wrong}\` is the cause.`,
      }),
    );
  const asked = /each of these rules: (.*)/.exec(task)?.[1].split(", ") ?? [];
  const rule_checks = asked.map((id) => ({
    rule_id: id,
    result: present.some(({ rule }) => rule === id) ? "FAIL" : "PASS",
  }));
  const strengths = [{ text: "The names are clear.", path, line: 2 }];
  return reviewWith(findings, { summary: "It adds steps to the order.", strengths, rule_checks });
}
