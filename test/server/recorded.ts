import { onTestFinished } from "vitest";
import { openSqlite } from "../../src/node/sqlite.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";
import { shop } from "./fixture.ts";
import { createWorld } from "./world.ts";

export const PASSWORD = "a-long-dashboard-password";
export const SIGNED_IN = { authorization: `Basic ${btoa(`anyone:${PASSWORD}`)}` };
export const DAY = 24 * 3_600_000;
const ALL = { since: null, until: null, project: null };
export const [SUBTRACTS, RUNS_NOTE] = ["The total subtracts", "The note is run as code"];

export function database() {
  const sql = openSqlite(":memory:");
  onTestFinished(() => sql.close());
  return sql;
}

/** A world that keeps a history. */
export function recorded(host: HostUnderTest, { sql = database(), variables = {}, repository = shop.repository } = {}) {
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
