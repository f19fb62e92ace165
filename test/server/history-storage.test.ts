import fc from "fast-check";
import { expect, test } from "vitest";
import { ReviewHistory } from "../../src/server/history/history.ts";
import { DAY, everyKind, NOW, openHistory, record } from "./history-records.ts";

const date = (time) => new Date(time).toISOString().slice(0, 10);

test("records that are repeated, late or in any order give the same figures", async () => {
  const records = [
    ...everyKind(),
    record("finding", "shop/api!1", "e", { at: NOW - 9 * DAY }),
    record("spend", "shop/api!1", "j1", { usd: 0.2, at: NOW - DAY }),
    record("feedback", "shop/api!1", "a", { up: 5, at: NOW - 1 }),
    record("state", "shop/api!1", "", { state: "open", at: NOW - 1 }),
  ];
  const expected = await openHistory(records).stats();
  expect(expected).toMatchObject({
    reviews: 2,
    usd: 1.75,
    findings: { posted: 5, fixed: 1, dismissed: 3, merged_open: 1, open: 0 },
    fix_rate: 0.2,
    feedback: { up: 0, down: 2 },
    critical_merged: 1,
    overrides: 1,
    failures: { total: 1 },
    time_to_report: { median_seconds: 45 },
  });
  const orders = fc.shuffledSubarray([...records, ...records], { minLength: records.length * 2 });
  for (const order of fc.sample(orders, { seed: 1, numRuns: 10 })) {
    const { history, stats } = openHistory();
    for (const one of order) history.write([one]);
    expect(await stats()).toEqual(expected);
  }
});

test("closing settles the open findings, and reopening takes that back", async () => {
  const { history, stats } = openHistory([
    record("finding", "a/b!1", "x", { status: "accepted" }),
    record("finding", "a/b!1", "y", { status: "fixed" }),
    record("finding", "a/b!1", "z", { pilot: true }),
  ]);
  history.write([record("state", "a/b!1", "", { state: "closed" })]);
  expect(await stats()).toMatchObject({ findings: { posted: 2, closed_open: 1, open: 0 }, fix_rate: 0.5 });
  history.write([record("state", "a/b!1", "", { state: "open", at: NOW + 1 })]);
  expect(await stats()).toMatchObject({ findings: { posted: 2, closed_open: 0, open: 1 }, fix_rate: 1 });
});

test("every range and glob gives what counting the records gives", async () => {
  const projects = ["shop/api", "shop/web/app", "bank/api"];
  const ages = fc.sample(fc.integer({ min: 0, max: 200 * DAY }), { seed: 2, numRuns: 400 });
  const reviews = ages.map((age, index) => record("review", `${projects[index % 3]}!${index}`, "j", { at: NOW - age }));
  const { stats } = openHistory(reviews);
  const globs = { "": projects, "SHOP/**": projects.slice(0, 2), "*/api": [projects[0], projects[2]], none: [] };
  const cases = fc.tuple(fc.nat(210), fc.nat(210), fc.constantFrom(...Object.keys(globs)));
  for (const [a, b, project] of fc.sample(cases, { seed: 3, numRuns: 60 })) {
    const [since, until] = [date(NOW - Math.max(a, b) * DAY), date(NOW - Math.min(a, b) * DAY)];
    const { length } = reviews.filter(
      ({ at, mergeRequest }) => date(at) >= since && date(at) <= until && globs[project].includes(mergeRequest.project),
    );
    const found = await stats(String(new URLSearchParams({ since, until, project })));
    const sums = [[found], found.by_week, found.by_project, found.by_reviewer].map((rows) =>
      rows.reduce((sum, row) => sum + row.reviews, 0),
    );
    expect(sums).toEqual([length, length, length, length]);
    for (const { week } of found.by_week) expect(new Date(week).getUTCDay()).toBe(1);
  }
});

test("a failure moves to its project once that is known", async () => {
  const { history, stats } = openHistory([
    record("failure", "a/b!1", "j", { mergeRequest: { key: "a/b!1", project: "" } }),
  ]);
  history.write([record("review", "a/b!1", "k")]);
  expect((await stats()).by_project.map(({ project }) => project)).toEqual(["a/b"]);
  expect((await stats("project=a/*")).failures.total).toBe(1);
});

test("a pilot's text goes after 30 days, and all else after HISTORY_DAYS", async () => {
  const { history, clock, stats, sql } = openHistory(everyKind());
  const pruneAt = (days) => {
    clock.now = NOW + days * DAY;
    while (history.prune());
  };
  const texts = () => sql.run("SELECT 1 FROM records WHERE data LIKE '%Comment%'").length;
  pruneAt(29);
  expect(texts()).toBe(1);
  pruneAt(31);
  history.write(everyKind());
  expect(texts()).toBe(0);
  pruneAt(395);
  expect(await stats()).toMatchObject({ reviews: 2, findings: { posted: 4, fixed: 0 } });
  pruneAt(401);
  history.write(everyKind());
  for (const table of ["records", "totals", "merge_requests", "rules"])
    expect(sql.run(`SELECT * FROM ${table}`)).toEqual([]);
});

test("a write that fails stores nothing", async () => {
  const { history, sql } = openHistory();
  expect(() => history.write([...everyKind(), record("review", "a/b!1", "j", { reviewers: null })])).toThrow();
  expect(sql.run("SELECT * FROM merge_requests")).toEqual([]);
});

test("a database opens again as it was, unless a later release wrote it", async () => {
  const { sql, stats } = openHistory(everyKind());
  const open = () => new ReviewHistory(sql, { now: () => NOW, days: 400 });
  open();
  expect((await stats()).reviews).toBe(2);
  sql.run("UPDATE history_format SET version = 99");
  expect(open).toThrow("from a later release");
});

test("half of an emoji in a title or a rule can be read back", async () => {
  const { history, page } = openHistory(everyKind("\uD83D"));
  history.write([{ kind: "token", id: "A", at: NOW, problem: "\uD83D", expiresAt: null }]);
  expect(await page("/merge-request?key=shop/api!1")).toMatch(/Title \uFFFD.*Rule \uFFFD/s);
});
