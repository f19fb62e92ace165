import { openSqlite } from "../../src/node/sqlite.ts";
import { dashboardApp } from "../../src/server/dashboard/app.ts";
import { ReviewHistory } from "../../src/server/history/history.ts";
import type { HistoryRecord } from "../../src/server/history/records.ts";

export const DAY = 86_400_000;
/** A Wednesday. */
export const NOW = Date.UTC(2026, 2, 18, 12);
export const PASSWORD = "made-up: pässword";
export const SIGNED_IN = { authorization: `Basic ${Buffer.from(`anyone:${PASSWORD}`).toString("base64")}` };

const USUAL = {
  review: {
    head: "a".repeat(40),
    depth: "DEEP",
    verdict: "APPROVED",
    gate: "CLEAR",
    complete: true,
    pilot: false,
    milliseconds: 40_000,
    reviewers: ["general"],
    rules: [],
  },
  spend: { purpose: "review", usd: 0.1 },
  finding: {
    status: "open",
    severity: "IMPORTANT",
    title: "The total subtracts",
    path: "src/cart.js",
    reviewers: ["general"],
    rule: null,
    url: null,
    pilot: false,
  },
  feedback: { up: 0, down: 0 },
  override: { by: "member", reason: "An outage.", causes: ["1 critical finding"] },
  failure: { cause: "The token was refused", message: "401", fix: "Create a new token." },
  job: { state: "running", detail: "Review" },
  pilot: { place: "Report", body: "Nothing was found." },
};

/** A record about `project!number`, with usual values for what is not given. */
export function record(kind: HistoryRecord["kind"], key: string, id: string, fields = {}): HistoryRecord {
  const [project, number] = key.split("!");
  const mergeRequest = { key, project, title: `Change ${number}`, url: `https://host.test/${project}/${number}` };
  return { kind, mergeRequest, id, at: NOW, ...USUAL[kind], ...fields };
}

/** A history with its dashboard, on a clock that a test can move. */
export function openHistory(records: HistoryRecord[] = [], path = ":memory:") {
  const sql = openSqlite(path);
  const clock = { now: NOW };
  const now = () => clock.now;
  const history = new ReviewHistory(sql, { now, days: 400 });
  history.write(records);
  const app = dashboardApp({ password: PASSWORD, read: (query) => history.read(query), now });
  const get = (address: string) => app.request(address, { headers: SIGNED_IN });
  const stats = async (query = "") => (await get(`/api/stats?${query}`)).json();
  const page = async (address = "") => (await get(`/dashboard${address}`)).text();
  return { sql, clock, history, app, get, stats, page };
}

/** Something for every page. */
export function everyKind(name = "Change"): HistoryRecord[] {
  const rule = { id: "SHOP-1", text: `Rule ${name}` };
  const rules = [
    { ...rule, blocking: true, result: "failed" },
    { id: "SHOP-2", text: "Amounts are whole cents.", blocking: false, result: "passed" },
  ];
  const records = [
    record("review", "shop/api!1", "j1", { rules, gate: "BLOCK", reviewers: ["general", "security"] }),
    record("spend", "shop/api!1", "j1", { usd: 1.25, byReviewer: { general: 0.5 } }),
    ...["a", "b", "c"].map((id) => record("finding", "shop/api!1", id, { status: "dismissed", rule })),
    record("finding", "shop/api!1", "d", { severity: "CRITICAL", title: `Critical ${name}` }),
    record("finding", "shop/api!1", "e", { status: "fixed", at: NOW - 8 * DAY }),
    record("feedback", "shop/api!1", "a", { down: 2 }),
    record("override", "shop/api!1", "a".repeat(40), { reason: `Reason ${name}` }),
    record("state", "shop/api!1", "", { state: "merged" }),
    record("review", "bank/ledger!2", "j2", { pilot: true }),
    record("spend", "bank/ledger!2", "j2", { usd: 0.5 }),
    record("pilot", "bank/ledger!2", "p", { body: `Comment ${name}` }),
    record("failure", "bank/ledger!2", "j3", { message: `Message ${name}` }),
    record("job", "bank/ledger!2", "j4", { state: "waiting", detail: "The day's budget" }),
  ];
  for (const one of records) one.mergeRequest.title = `Title ${name}`;
  return records;
}
