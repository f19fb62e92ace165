import { Hono } from "hono";
import { basicAuth } from "hono/basic-auth";
import { timingSafeEqual } from "hono/utils/buffer";
import type { HistoryAnswer, HistoryQuery } from "../history/history.ts";
import { readFilter } from "./filter.ts";

export interface DashboardOptions {
  /** `DASHBOARD_PASSWORD`. Without one, the routes do not exist. */
  password: string | undefined;
  read(query: HistoryQuery): HistoryAnswer | Promise<HistoryAnswer>;
  now(): number;
}

export function dashboardApp({ password, read }: DashboardOptions): Hono {
  const app = new Hono({ strict: false });
  const secret = password?.trim();
  if (!secret) return app;
  app.use("/api/stats", basicAuth({ realm: "mergejury", verifyUser: (_, given) => timingSafeEqual(given, secret) }));
  app.get("/api/stats", async (context) => {
    const filter = readFilter(context.req.query());
    if (typeof filter === "string") return context.json({ error: filter }, 400);
    return context.json(await read({ name: "stats", input: [filter] }));
  });
  return app;
}
