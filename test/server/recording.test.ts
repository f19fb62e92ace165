import { describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/cloudflare/limits.ts";
import { openSqlite } from "../../src/node/sqlite.ts";
import { Scheduler } from "../../src/server/scheduler.ts";
import { HOSTS, type HostUnderTest } from "../sandbox/hosts.ts";
import { startInProcess } from "../sandbox/in-process.ts";
import { billedUsd, createFakeMessages } from "../sandbox/messages/index.ts";
import { requestOf } from "../sandbox/worker.ts";
import { startWorkerd } from "../sandbox/workerd.ts";
import { repositoryWith, shop } from "./fixture.ts";
import { rightAnswer } from "./shop.ts";
import { createWorld, SMALL_PANEL, shownOn } from "./world.ts";

const PASSWORD = "a-long-dashboard-password";
const SIGNED_IN = { authorization: `Basic ${btoa(`anyone:${PASSWORD}`)}` };
const DAY = 24 * 3_600_000;
const ALL = { since: null, until: null, project: null };
const [SUBTRACTS, RUNS_NOTE] = ["The total subtracts", "The note is run as code"];

function database() {
  const sql = openSqlite(":memory:");
  onTestFinished(() => sql.close());
  return sql;
}

function recorded(host: HostUnderTest, { sql = database(), variables = {}, repository = shop.repository } = {}) {
  const on = createWorld(host, { repository, sql, variables: { DASHBOARD_PASSWORD: PASSWORD, ...variables } });
  return {
    ...on,
    sql,
    open: (version = 0) => on.fake.open({ source: "feature", sourceCommit: shop.heads[version] }),
    stats: async () => (await on.worker.fetch("/api/stats?since=2026-01-01", { headers: SIGNED_IN })).json(),
    list: (name: string) => on.worker.history.read({ name: "list", input: [name, ALL, 1000, 0] }),
    tokens: () => on.worker.history.read({ name: "tokens", input: [] }),
    async maintain() {
      const uninstall = on.clock.install();
      on.clock.after(0, () => on.worker.history.maintain());
      await on.clock.run(on.worker).finally(uninstall);
    },
  };
}

const threadOn = (mergeRequest, title: string): string =>
  shownOn(mergeRequest).threads.find(({ comments }) => comments[0].body.includes(title)).id;

/** Six merge requests. Every webhook comes twice. */
async function playSix(on: ReturnType<typeof recorded>) {
  const play = (...deliveries) => on.play(...deliveries, ...deliveries);
  const [fixed, overridden, decided, closed, reopened, overtaken] = Array.from({ length: 6 }, () => on.open());
  await play(...[fixed, overridden, decided, closed, reopened].map(({ opened }) => opened));

  await play(fixed.push({ source: shop.heads[3] }));
  fixed.react("member", threadOn(fixed, SUBTRACTS), "up");
  fixed.react("author", threadOn(fixed, SUBTRACTS), "up");
  await play(fixed.merge());

  await play(overridden.comment("member", "/review override The release cannot wait."));
  overridden.react("member", threadOn(overridden, RUNS_NOTE), "down");
  await play(overridden.merge());

  await play(decided.comment("member", "/review dismiss It is a discount.", threadOn(decided, SUBTRACTS)));
  await play(decided.comment("member", "/review defer Next week.", threadOn(decided, RUNS_NOTE)));
  await play(decided.comment("member", "/review ask Why is it wrong?"));
  await play(decided.comment("member", "/review scan"));

  await play(closed.close(), reopened.close());
  await play(reopened.reopen());
  await play(reopened.resolve("member", threadOn(reopened, SUBTRACTS), true));

  // The push comes while the reviewers are writing.
  on.model.latency = { firstTokenMs: 0, totalMs: 5000 };
  on.clock.after(1000, () => on.worker.deliver(overtaken.push({ source: shop.heads[2] })));
  await play(overtaken.opened);
}

test("the figures equal what happened and the bill, through crashes and an outage of the history", async () => {
  const sql = database();
  const worlds = HOSTS.map((host) => recorded(host, { sql }));
  for (const on of worlds) {
    const { worker, clock } = on;
    const seen = { writes: 0, deliveries: 0, crashes: 0 };
    const crash = () => {
      seen.crashes++;
      worker.crash();
    };
    worker.interfere = async (request, pass) => {
      const response = await pass();
      const isWrite = request.method !== "GET" && /threads|notes|discussions|statuses/.test(request.url);
      // A crash during a model call would hide what its output cost, so none is in flight here.
      const has = (checkpoint: string) => on.rows("work:").some(([key]) => key.includes(checkpoint));
      const isQuiet = has(":result") || !has("leased");
      if (isWrite && isQuiet && on.rows("job:").length === 1 && ++seen.writes % 4 === 0) crash();
      return response;
    };
    const backAt = clock.now + 10 * 60_000;
    worker.interfereWithObjects = (method, pass) => {
      if (method !== "write") return undefined;
      if (clock.now < backAt) return Promise.reject(new Error("The history is down."));
      if (++seen.deliveries % 5 === 0) return pass().then(() => Promise.reject(new Error("The answer was lost.")));
      return seen.deliveries % 7 === 0 ? new Promise(() => {}) : undefined;
    };
    await playSix(on);
    expect(seen.crashes).toBeGreaterThan(3);
    expect(on.closingLines().filter(({ outcome }) => outcome === "superseded")).toHaveLength(1);
    expect([on.rows("outbox:"), on.fake.violations]).toEqual([[], []]);
  }

  const stats = await worlds[0].stats();
  expect(stats).toMatchObject({
    // On each host: six first reviews, one after a push, and a scan.
    reviews: 16,
    // Azure DevOps does not tell who resolved a thread, so a critical finding stays open there.
    findings: { posted: 22, fixed: 4, dismissed: 2, deferred: 2, resolved: 1, open: 5, merged_open: 4, closed_open: 4 },
    overrides: 2,
    critical_merged: 4,
    // Azure DevOps has no thumb down.
    feedback: { up: 4, down: 1 },
    failures: { total: 0 },
  });
  expect(stats.usd).toBeCloseTo(worlds[0].billed() + worlds[1].billed(), 8);
  const ofSecurity = worlds.flatMap(({ model }) => model.requests.filter(({ role }) => role === "security"));
  expect(stats.by_reviewer.find(({ reviewer }) => reviewer === "security").usd).toBeCloseTo(billedUsd(ofSecurity), 8);
  expect(stats.commands_usd).toBeGreaterThan(0);
  expect(worlds[0].list("job")).toEqual([]);
  const stored = JSON.stringify(sql.run("SELECT * FROM records"));
  expect([stored.includes(SUBTRACTS), /price - count|price\.note/.test(stored)]).toEqual([true, false]);
}, 120_000);

describe.each(HOSTS)("$name", (host) => {
  test("a history that hangs delays no review, and adds no request to the host", async () => {
    const [plain, on] = [createWorld(host, { repository: shop.repository }), recorded(host)];
    await plain.play(plain.fake.open({ source: "feature", sourceCommit: shop.heads[0] }).opened);
    const backAt = on.clock.now + 3_600_000;
    on.worker.interfereWithObjects = (method) =>
      method === "write" && on.clock.now < backAt ? new Promise(() => {}) : undefined;
    const mergeRequest = on.open();
    let firstRequests = [];
    let shownSoon = {};
    on.clock.after(5000, () => {
      firstRequests = [...on.worker.requests];
      return on.worker.deliver(mergeRequest.comment("member", "/review override It can wait."));
    });
    on.clock.after(5010, () => (shownSoon = shownOn(mergeRequest)));
    await on.play(mergeRequest.opened);
    expect(firstRequests.toSorted()).toEqual(plain.worker.requests.toSorted());
    expect(shownSoon).toMatchObject({ gate: "CLEAR" });
    expect(await on.stats()).toMatchObject({ reviews: 1, overrides: 1, findings: { open: 2 } });
  });

  test("a refused token and a refused key are failures with their causes, and show until they work", async () => {
    const on = recorded(host);
    const token = `${host.name.toUpperCase().replace("-", "_")}_TOKEN`;
    on.fake.token.state = "expired";
    await on.play(on.open().opened);
    on.fake.token.state = "valid";
    on.worker.interfere = (request) => (on.isForModel(request) ? new Response("{}", { status: 401 }) : undefined);
    await on.play(on.open().opened);
    expect(
      on
        .list("failure")
        .map(({ entry, mergeRequest }) => [mergeRequest.project, entry.cause])
        .sort(),
    ).toEqual([
      ["shop/api", "The host's token was refused"],
      ["shop/api", "The model's key was refused"],
    ]);
    const failing = () => on.tokens().flatMap(({ id, problem }) => (problem ? id : []));
    expect(failing()).toEqual([token, "The model's key"]);

    on.worker.interfere = () => undefined;
    await on.play(on.open().opened);
    await on.maintain();
    expect(failing()).toEqual([]);
    on.fake.token.state = "expired";
    await on.maintain();
    expect(failing()).toEqual([]);
    on.clock.now += DAY;
    await on.maintain();
    expect(failing()).toEqual([token]);
  });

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

  test("only the webhook's secret has the deployment prove its credentials, five times a minute", async () => {
    const on = recorded(host);
    const { headers, body } = on.open().opened;
    const ask = (given = headers) => on.worker.fetch(`/check/${host.name}`, { method: "POST", headers: given, body });
    expect([(await ask({})).status, on.model.requests]).toEqual([401, []]);
    const answers = [];
    for (let count = 0; count < 6; count++) answers.push(await ask());
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200, 200, 429]);
    expect(await answers[0].json()).toMatchObject({ checks: [{ state: "ok" }, { state: "ok" }] });
    expect([on.model.requests.length, on.tokens().length]).toEqual([5, 2]);
  });
});

test("a job is listed while it runs and while it waits", async () => {
  const on = recorded(HOSTS[0]);
  const mergeRequest = on.open();
  on.model.latency = { firstTokenMs: 0, totalMs: 10_000 };
  let listed = [];
  on.clock.after(1000, () => on.worker.deliver(mergeRequest.comment("member", "/review help")));
  on.clock.after(2000, () => (listed = on.list("job").map(({ entry }) => `${entry.state} ${entry.detail}`)));
  await on.play(mergeRequest.opened);
  expect([listed, on.list("job")]).toEqual([["waiting Comment", "running Review"], []]);
});

test("a review's record has each rule's result, and no secret", async () => {
  const repository = repositoryWith({ "REVIEW.md": "- Every price is in cents.\n" }, {});
  const on = recorded(HOSTS[0], { repository });
  await on.play(on.fake.open({ source: "feature", title: `Use ${PASSWORD}` }).opened);
  expect(on.list("review")).toMatchObject([
    {
      mergeRequest: { title: "Use [redacted]" },
      entry: { rules: [[expect.any(String), "not-checked", false, expect.any(String)]] },
    },
  ]);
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

test.each([true, false])(
  "in workerd it reviews and proves its credentials; with the history: %s",
  async (isBound) => {
    const [fake, model] = [
      HOSTS[0].create({ repository: shop.repository }),
      createFakeMessages({ respond: rightAnswer }),
    ];
    const variables = {
      ...fake.variables,
      ...model.variables,
      REVIEW_CONFIG: SMALL_PANEL,
      DASHBOARD_PASSWORD: PASSWORD,
    };
    const classes = { MERGE_REQUESTS: "MergeRequestObject", REPOSITORIES: "RepositoryObject", LEDGER: "LedgerObject" };
    const durableObjects = Object.fromEntries(
      Object.entries(classes).map(([name, className]) => [name, { className, useSQLite: true }]),
    );
    const handlers = [...fake.handlers, ...model.handlers];
    const worker = await startWorkerd({ variables, handlers, miniflare: isBound ? {} : { durableObjects } });
    onTestFinished(() => worker.stop());
    const mergeRequest = fake.open({ source: "feature", sourceCommit: shop.heads[0] });
    await worker.deliver(mergeRequest.opened);
    await worker.settle();
    expect(shownOn(mergeRequest).gate).toBe("BLOCK");
    const stats = async () => (await worker.fetch("/api/stats", { headers: SIGNED_IN })).json();
    const figures = { reviews: 1, usd: expect.closeTo(billedUsd(model.requests), 8), findings: { open: 2 } };
    await expect.poll(stats, { timeout: 20_000 }).toMatchObject(isBound ? figures : { error: expect.any(String) });
    const checked = await worker.fetch("/check/gitlab", requestOf(mergeRequest.opened));
    expect(await checked.json()).toMatchObject({ checks: [{ state: "ok" }, { state: "ok" }] });
    expect(worker.logs.filter(({ message }) => /not (written|recorded|maintained)|runtime/.test(message))).toEqual([]);
  },
  120_000,
);
