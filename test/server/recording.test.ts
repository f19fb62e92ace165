import { describe, expect, onTestFinished, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { billedUsd, createFakeMessages } from "../sandbox/messages/index.ts";
import { requestOf } from "../sandbox/worker.ts";
import { startWorkerd } from "../sandbox/workerd.ts";
import { repositoryWith, shop } from "./fixture.ts";
import { database, PASSWORD, RUNS_NOTE, recorded, SIGNED_IN, SUBTRACTS } from "./recorded.ts";
import { rightAnswer } from "./shop.ts";
import { createWorld, SMALL_PANEL, shownOn } from "./world.ts";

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

test("a history that cannot be read has its cause in the log", async () => {
  const sql = database();
  sql.run("CREATE TABLE history_format AS SELECT 99 AS version");
  const on = recorded(HOSTS[0], { sql });
  expect((await on.worker.fetch("/dashboard")).status).toBe(401);
  const response = await on.worker.fetch("/dashboard", { headers: SIGNED_IN });
  expect([response.status, await response.text()]).toEqual([500, expect.stringContaining("log")]);
  expect(on.worker.logs).toEqual([
    { message: "request failed", path: "/dashboard", reason: expect.stringContaining("from a later release") },
  ]);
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
