import { PassThrough } from "node:stream";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { run } from "../../src/cli/program.ts";
import { teamsOf } from "../../src/server/dashboard/analysis.ts";
import { dashboardApp } from "../../src/server/dashboard/app.ts";
import { statsSchema } from "../../src/server/history/stats.ts";
import { DAY, everyKind, NOW, openHistory, PASSWORD, record, SIGNED_IN } from "./history-records.ts";

const PAGES = ["", "/projects", "/rules", "/reviewers", "/risks", "/failures", "/activity", "/pilot"];
const RECORDS = ["/merge-request?key=shop/api!1", "/merge-request?key=bank/ledger!2"];
const ROUTES = ["/api/stats", ...[...PAGES, ...RECORDS, "/stats.csv"].map((page) => `/dashboard${page}`)];
const textOf = (page) => page.replace(/<style.*<\/style>|<[^>]*>/gs, " ").replace(/\s+/g, " ");

test("no route exists without a password, and each needs it", async () => {
  const { app, get } = openHistory(everyKind());
  const unset = dashboardApp({ password: " ", read: () => null, now: Date.now });
  const wrong = { authorization: `Basic ${btoa("anyone:wrong")}` };
  for (const route of ROUTES) {
    const answers = [
      unset.request(route, { headers: SIGNED_IN }),
      app.request(route),
      app.request(route, { headers: wrong }),
      get(route),
    ];
    expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([404, 401, 401, 200]);
  }
  const { headers } = await get("/dashboard");
  expect(headers.get("content-security-policy")).toContain("default-src 'none'");
  expect(headers.get("cache-control")).toBe("no-store");
});

test("the figures follow the published schema", async () => {
  const stats = await openHistory(everyKind()).stats();
  expect(statsSchema().parse(stats)).toEqual(stats);
  const text = `${JSON.stringify(z.toJSONSchema(statsSchema(), { io: "input" }), null, 2)}\n`;
  await expect(text).toMatchFileSnapshot("../../schemas/stats.schema.json");
});

test.each([
  ["since=yesterday", "`since` is not a date"],
  ["until=2026-02-30", "`until` is not a date"],
  ["since=2026-03-02&until=2026-03-01", "Swap them"],
  ["project=a!(b)", "`project` is not a glob"],
])("%s is refused with its cause", async (query, cause) => {
  const { get, stats } = openHistory();
  expect((await stats(query)).error).toContain(cause);
  for (const path of ["/api/stats", "/dashboard"]) expect((await get(`${path}?${query}`)).status).toBe(400);
});

test("a time counts as its day in UTC", async () => {
  expect((await openHistory().stats("since=2026-03-02T01:00:00+02:00")).since).toBe("2026-03-01");
});

test.each([
  ["", ["$1.75", "20%", "shop 1 review $1.25", "SHOP-1 Rule Change 3 of 3", "The token was refused 1"]],
  ["/projects", ["bank/ledger $0.50 1"]],
  ["/rules", ["Noisy (1)", "Never triggered (1)", "SHOP-2 Amounts are whole cents. 1"]],
  ["/reviewers", ["general $0.50 2 5", "security 1"]],
  ["/risks", ["Critical Change", "Merged open", "Reason Change By member"]],
  ["/failures", ["Message Change Create a new token."]],
  ["/activity", ["Waiting Title Change bank/ledger The day"]],
  ["/merge-request?url=https://host.test/shop/api/1/diffs", ["a".repeat(40), "SHOP-1 Blocking Rule Change Failed"]],
  ["/merge-request?key=bank/ledger!2", ["would have posted", "Comment Change"]],
  ["/merge-request?key=other", ["not in the history"]],
  ["?project=other/**", ["Nothing matches"]],
])("/dashboard%s shows what is stored", async (address, phrases) => {
  const text = textOf(await openHistory(everyKind()).page(address));
  for (const phrase of phrases) expect(text).toContain(phrase);
});

test("a merge request shows a rule as it was worded at its review", async () => {
  const rules = [{ id: "SHOP-1", text: "Reworded", blocking: false, result: "passed" }];
  const { page } = openHistory([...everyKind(), record("review", "shop/web!3", "j", { rules, at: NOW + 1 })]);
  expect(await page(RECORDS[0])).toContain("Rule Change");
  expect(await page("/rules")).toContain("Reworded");
});

test("a pilot's Markdown is laid out, and its links and images are text", async () => {
  const body =
    "<details>\n<summary>More</summary>\n\n**Bold** [link](https://a.test) ![](https://a.test/b)\n\n</details>";
  const page = await openHistory([record("pilot", "a/b!1", "p", { body })]).page("/merge-request?key=a/b!1");
  expect(page).toContain("<h4>More</h4><p><b>Bold</b> link </p></div>");
});

test("a long list has pages that leave nothing out", async () => {
  const { page } = openHistory(Array.from({ length: 70 }, (_, index) => record("failure", `a/b!${index}`, "j")));
  const [first, second] = [await page("/failures"), await page("/failures?page=2")];
  expect(new Set((first + second).match(/Change \d+/g)).size).toBe(70);
  expect([first, second].map((text) => text.includes("Next →"))).toEqual([true, false]);
});

test("a team is the first level at which the projects differ", async () => {
  const keys = ["acme/shop/api!1", "acme/shop/web!1", "acme/site!1"];
  const { by_project } = await openHistory(keys.map((key) => record("spend", key, "j"))).stats();
  expect(teamsOf(by_project).map(({ glob, usd }) => [glob, usd])).toEqual([
    ["acme/shop/**", 0.2],
    ["acme/site", 0.1],
  ]);
});

test("a failing or soon-expiring token is shown until it is replaced", async () => {
  const token = (id, at, problem, days) => ({ kind: "token", id, at, problem, expiresAt: NOW + days * DAY });
  const { history, page } = openHistory([token("A", NOW, "It was revoked.", 90), token("B", NOW, null, 5)]);
  expect(textOf(await page())).toMatch(/A is failing. It was revoked.*B expires on 23 Mar 2026/);
  history.write([token("A", NOW + 1, null, 90), token("B", NOW + 1, null, 90), token("A", NOW, "It was revoked.", 90)]);
  expect(await page()).not.toContain('role="alert"');
});

test("titles and names stay text, in the pages and in CSV", async () => {
  const name = '<u id="x">&';
  const odd = [record("spend", '=1+1,"a";@b!1', "j"), record("finding", "shop/api!1", "u", { url: "file:///a" })];
  const { page } = openHistory([...everyKind(name), ...odd]);
  const all = (await Promise.all([...PAGES, ...RECORDS].map((address) => page(address)))).join();
  for (const field of ["Title", "Rule", "Critical", "Reason", "Comment", "Message"])
    expect(all).toContain(`${field} &lt;u id=&quot;x&quot;&gt;&amp;`);
  expect(all).not.toMatch(/<u |file:/);
  expect(await page("/stats.csv")).toContain(`project,"'=1+1,""a"";'@b",0,0.100000,`);
});

describe("mergejury stats", () => {
  const { app, stats } = openHistory(everyKind());
  async function command(args, password = PASSWORD) {
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    const network = { fetch: async (url, init) => app.request(url, init), signal: new AbortController().signal };
    const shell = { cwd: ".", home: ".", variables: { DASHBOARD_PASSWORD: password }, stdin, stdout, stderr, network };
    const code = await run(["stats", "--worker", "https://worker.test/dashboard", ...args], shell);
    return { code, out: String(stdout.read() ?? ""), err: String(stderr.read() ?? "") };
  }

  test("prints a summary, JSON or CSV", async () => {
    expect((await command([])).out).toMatch(/2 reviews, \$1.75, fix rate 20%.*shop\/api +1 +\$1.25 +5 +1 +3 +20%/s);
    expect(JSON.parse((await command(["--json", "--project", "shop/*"])).out)).toEqual(await stats("project=shop/*"));
    expect((await command(["--csv"])).out.split("\r\n")[1]).toBe("total,,2,1.750000,5,1,3,0,0,0,1,0,0.2000,0,2");
  });

  test.each([
    [[], "", "DASHBOARD_PASSWORD is not set"],
    [[], "wrong", "refused the password"],
    [["--since", "March"], PASSWORD, "--since is not a date"],
    [["--json", "--csv"], PASSWORD, "cannot be combined"],
    [["--worker", "https://worker.test/other"], PASSWORD, "does not exist"],
  ])("refuses %j with the password %j", async (args, password, cause) => {
    expect(await command(args, password)).toEqual({ code: 2, out: "", err: expect.stringContaining(cause) });
  });
});
