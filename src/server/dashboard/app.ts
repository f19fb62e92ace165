import { type Context, Hono, type MiddlewareHandler } from "hono";
import { basicAuth } from "hono/basic-auth";
import { NONCE, secureHeaders } from "hono/secure-headers";
import { timingSafeEqual } from "hono/utils/buffer";
import type { HistoryAnswer, HistoryQuery, QueryAnswer } from "../history/history.ts";
import { dayOf } from "../history/totals.ts";
import { projectsPage, reviewersPage, rulesPage } from "./breakdowns.ts";
import { statsCsv } from "./csv.ts";
import { activityPage, failuresPage, pilotPage, risksPage } from "./events.ts";
import { readFilter } from "./filter.ts";
import { alert, layout, type Page } from "./layout.ts";
import { mergeRequestPage } from "./merge-request.ts";
import { overviewPage } from "./overview.ts";
import type { View } from "./view.ts";

export interface DashboardOptions {
  /** `DASHBOARD_PASSWORD`. Without one, the routes do not exist. */
  password: string | null | undefined;
  read(query: HistoryQuery): HistoryAnswer | Promise<HistoryAnswer>;
  now(): number;
  /** Marks every page as sample data. */
  isSample?: boolean;
}

type Render = (view: View) => Promise<Page | null>;

const USUAL_DAYS = 30;
const TABS: [path: string, label: string, render: Render][] = [
  ["", "Overview", overviewPage],
  ["/projects", "Projects", projectsPage],
  ["/rules", "Rules", rulesPage],
  ["/reviewers", "Reviewers", reviewersPage],
  ["/risks", "Risks", risksPage],
  ["/failures", "Failures", failuresPage],
  ["/activity", "Activity", activityPage],
  ["/pilot", "Pilot", pilotPage],
];
const NOT_RECORDED: Page = {
  title: "No record",
  subtitle: "",
  body: alert(
    "warn",
    "This merge request is not in the history.",
    "Check its address. It may also be older than HISTORY_DAYS.",
  ),
};

/** `/api/stats`, `/dashboard` and the pages below it. */
export function dashboardApp({ password, read, now, isSample = false }: DashboardOptions): Hono {
  const app = new Hono({ strict: false });
  const secret = password?.trim();
  if (!secret) return app;
  for (const path of ["/api/stats", "/dashboard/*"]) app.use(path, ...guards(secret));
  const ask: View["ask"] = async (name, ...input) =>
    (await read({ name, input } as HistoryQuery)) as QueryAnswer<typeof name>;

  app.get("/api/stats", async (context) => {
    const filter = readFilter(context.req.query());
    return typeof filter === "string" ? context.json({ error: filter }, 400) : context.json(await ask("stats", filter));
  });

  app.get("/dashboard/stats.csv", async (context) => {
    const filter = readFilter(context.req.query());
    if (typeof filter === "string") return context.json({ error: filter }, 400);
    // Excel reads a file as UTF-8 only after a byte order mark.
    return context.body(`\uFEFF${statsCsv(await ask("stats", filter))}`, 200, {
      "content-type": "text/csv; charset=utf-8",
      "content-disposition": 'attachment; filename="mergejury.csv"',
    });
  });

  const respond = async (context: Context, path: string, render: Render): Promise<Response> => {
    const query = context.req.query();
    const given = readFilter(query);
    const usual = { since: dayOf(now()) - USUAL_DAYS + 1, until: null, project: null };
    const hasRange = "since" in query || "until" in query;
    const filter = typeof given === "string" ? usual : hasRange ? given : { ...usual, project: given.project };
    const view: View = { path, query, filter, now: now(), ask };
    const page = typeof given === "string" ? refusal(given) : await render(view);
    const tabs = TABS.map(([to, label]): [string, string] => [to, label]);
    const frame = { tabs, tokens: await ask("tokens"), nonce: context.get("secureHeadersNonce") ?? "", isSample };
    return context.html(
      await layout(view, page ?? NOT_RECORDED, frame),
      typeof given === "string" ? 400 : page ? 200 : 404,
    );
  };
  for (const [path, , render] of TABS) app.get(`/dashboard${path}`, (context) => respond(context, path, render));
  app.get("/dashboard/merge-request", (context) => respond(context, "/merge-request", mergeRequestPage));
  return app;
}

function refusal(problem: string): Page {
  return { title: "Check the filter", body: alert("bad", "The filter cannot be used.", problem.replaceAll("`", '"')) };
}

function guards(secret: string): MiddlewareHandler[] {
  const none = ["'none'"];
  return [
    secureHeaders({
      contentSecurityPolicy: {
        defaultSrc: none,
        styleSrc: [NONCE],
        imgSrc: ["data:"],
        formAction: ["'self'"],
        baseUri: none,
        frameAncestors: none,
      },
      // That would bind the operator's whole domain.
      strictTransportSecurity: false,
    }),
    basicAuth({
      realm: "mergejury",
      verifyUser: (_, given) => timingSafeEqual(given, secret),
      invalidUserMessage: { error: "Sign in with DASHBOARD_PASSWORD as the password, under any user name." },
    }),
    (context, next) => {
      context.header("cache-control", "no-store");
      return next();
    },
  ];
}
