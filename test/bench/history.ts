import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { HistoryRecord } from "../../src/server/history/records.ts";
import { Clock } from "../server/clock.ts";
import { DAY, NOW, openHistory, record } from "../server/history-records.ts";

const DAYS = 400;
const PROJECTS = 300;
const RUNS = 5;
const REVIEWS_EACH = 4;
const REVIEWERS = ["general", "security", "overview", "project-compliance", "testing", "performance"];
const STATUSES = ["fixed", "fixed", "fixed", "fixed", "dismissed", "deferred", "resolved", "open"];

/** Times the pages and the API over a database file that the product's own `write` has filled. */
export async function historyTable(reviews = 500_000): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "mergejury-history-"));
  const file = join(folder, "history.db");
  const { sql, history, get } = openHistory([], file);
  try {
    console.error(`Storing ${reviews} reviews...`);
    const clock = new Clock(1);
    const count = Math.ceil(reviews / REVIEWS_EACH);
    const startedAt = performance.now();
    for (let first = 0; first < count; first += 2500) {
      const numbers = Array.from({ length: Math.min(2500, count - first) }, (_, index) => first + index);
      history.write(
        numbers.flatMap((one) => mergeRequest(one, NOW - Math.round((1 - one / count) * DAYS * DAY), clock)),
      );
    }
    const seconds = (performance.now() - startedAt) / 1000;
    const stored = await (await get("/api/stats")).json();
    const date = (age: number) => new Date(NOW - age * DAY).toISOString().slice(0, 10);
    const addresses = [
      ["Overview, last 30 days", "/dashboard"],
      ["Overview, everything", "/dashboard?since="],
      ["Rules, everything", "/dashboard/rules?since="],
      ["Activity, one group", "/dashboard/activity?since=&project=group-3/**"],
      ["Risks, everything", "/dashboard/risks?since="],
      ["One merge request", "/dashboard/merge-request?key=group-0/project-0!0"],
      ["API, everything", "/api/stats"],
      ["API, 365 days inside", `/api/stats?since=${date(381)}&until=${date(17)}`],
      ["API, one group", "/api/stats?project=group-3/**"],
    ];
    const rows = [];
    for (const [name, address] of addresses) {
      rows.push([
        name,
        ...(await timeOf(async () => {
          const response = await get(address);
          if (!response.ok) throw new Error(`${address} answered ${response.status}.`);
          await response.text();
        })),
      ]);
    }
    let next = count;
    rows.push([
      "Storing one more merge request",
      ...(await timeOf(() => history.write(mergeRequest(next++, NOW, clock)))),
    ]);
    const figure = (amount: number) => Math.round(amount).toLocaleString("en-US");
    return [
      `${figure(stored.reviews)} reviews and ${figure(stored.findings.posted)} findings, of ${stored.by_project.length} projects with ${figure(stored.by_rule.length)} rules, over ${DAYS} days: ${figure(statSync(file).size / 1e6)} MB, stored in ${figure(seconds)} s. SQLite under Node, ${RUNS} runs each.\n`,
      "| Request | Median, ms | Slowest, ms |\n|---|--:|--:|",
      ...rows.map(([name, ...times]) => `| ${name} | ${times.map(figure).join(" | ")} |`),
    ].join("\n");
  } finally {
    sql.close();
    rmSync(folder, { recursive: true });
  }
}

async function timeOf(work: () => unknown): Promise<[median: number, slowest: number]> {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const startedAt = performance.now();
    await work();
    times.push(performance.now() - startedAt);
  }
  times.sort((a, b) => a - b);
  return [times[RUNS >> 1], times[RUNS - 1]];
}

/** Each project has four of the company's rules and three of its own. */
function mergeRequest(number: number, at: number, { pick, random }: Clock): HistoryRecord[] {
  const project = number % PROJECTS;
  const key = `group-${project % 20}/project-${project}!${number}`;
  const ids = ["CO-1", "CO-2", "CO-3", "CO-4", ...[1, 2, 3].map((rule) => `project-${project}-${rule}`)];
  const rules = ids.map((id) => ({ id, text: "Amounts are whole cents.", blocking: false, result: "passed" }));
  const jobs = Array.from({ length: REVIEWS_EACH }, (_, job) => [
    record("review", key, `job-${job}`, { at, rules, reviewers: REVIEWERS, milliseconds: random() * 200_000 }),
    record("spend", key, `job-${job}`, { at, usd: random() / 2 }),
  ]);
  const findings = ["a", "b"].map((id) => {
    const severity = random() < 0.1 ? "CRITICAL" : "IMPORTANT";
    return record("finding", key, id, {
      at,
      severity,
      status: pick(STATUSES),
      reviewers: [pick(REVIEWERS)],
      rule: pick(rules),
    });
  });
  const failures = random() < 0.03 ? [record("failure", key, "job-9", { at })] : [];
  return [...jobs.flat(), ...findings, ...failures, record("state", key, "", { at, state: "merged" })];
}
