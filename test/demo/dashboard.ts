import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { openSqlite } from "../../src/node/sqlite.ts";
import { dashboardApp } from "../../src/server/dashboard/app.ts";
import { ReviewHistory } from "../../src/server/history/history.ts";
import { UsageError } from "./changes.ts";
import { playMonth } from "./month.ts";

const MERGE_REQUESTS = 45;
const PASSWORD = "sample";

/** Serves until the process is stopped. Without a port it takes a free one. */
export async function showDashboard(port = "0"): Promise<void> {
  if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new UsageError("--port is a number up to 65535.");
  console.log(
    `Playing ${MERGE_REQUESTS} invented merge requests over a month, with a sandbox GitLab and scripted replies...`,
  );
  const sql = openSqlite(":memory:");
  await playMonth(sql, Date.now(), MERGE_REQUESTS, () => void process.stdout.write("."));
  const history = new ReviewHistory(sql, { now: Date.now, days: 400 });
  const app = dashboardApp({ password: PASSWORD, read: (query) => history.read(query), now: Date.now, isSample: true });
  app.get("/", (context) => context.redirect("/dashboard"));
  // Sample data on loopback needs no sign-in, so a request without one is given the password.
  const signIn = { authorization: `Basic ${btoa(`sample:${PASSWORD}`)}` };
  const fetch = ({ url, method, headers }: Request) =>
    app.request(url, { method, headers: { ...signIn, ...Object.fromEntries(headers) } });
  const server = serve({ fetch, hostname: "127.0.0.1", port: Number(port) });
  await once(server, "listening").catch((error) => {
    throw new UsageError(`Port ${port} cannot be used (${error.code}). Give another, or leave --port out.`);
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  console.log(`\nThe dashboard, with sample data: ${url}/dashboard`);
  console.log(`The same figures in a terminal:  DASHBOARD_PASSWORD=${PASSWORD} mergejury stats --worker ${url}`);
  console.log("Press Ctrl-C to stop.");
}
