import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { version } from "../../package.json";
import type { Deployment } from "../config/deployment.ts";
import { mayHoldCommand } from "../merge-request/commands/parse.ts";
import type { Log } from "../merge-request/context/services.ts";
import { readMarker } from "../merge-request/state/marker.ts";
import type { Diagnosis, HostEvent, Platform } from "../ports/platform.ts";
import { type DashboardOptions, dashboardApp } from "./dashboard/app.ts";
import { MAX_COMMENT_LENGTH } from "./queue.ts";

export const MAX_WEBHOOK_BYTES = 8 * 1024 * 1024;
/** Each check costs a model call. */
const CHECKS_PER_MINUTE = 5;

export interface AppOptions {
  deployment: Deployment;
  platforms: readonly Platform[];
  /** Resolves once the work is stored, with null, or with the reason why there is none. */
  enqueue(platform: string, event: HostEvent): Promise<string | null>;
  log: Log;
  /** What the dashboard shows. Without it there is no dashboard. */
  history?: Pick<DashboardOptions, "read">;
  /** Proves the deployment's own token for this platform, and its model key. */
  selfCheck?(platform: string): Promise<Diagnosis[]>;
  now?(): number;
  /** Tells `doctor` how a variable is set here. */
  runtime?: "cloudflare" | "node";
}

/** The routes. Only `/check` calls a host or a model. */
export function createApp(options: AppOptions): Hono {
  const { deployment, platforms, enqueue, log, history, selfCheck, now = Date.now, runtime = "cloudflare" } = options;
  const { variables } = deployment;
  const app = new Hono({ strict: false });
  const limit = bodyLimit({
    maxSize: MAX_WEBHOOK_BYTES,
    onError: (context) => context.json({ error: "The body is over 8 MB." }, 413),
  });

  app.get("/health", (context) => {
    const hosts = Object.fromEntries(platforms.map((platform) => [platform.name, platform.isConfigured(variables)]));
    const configured = { ...hosts, model: typeof deployment.endpoint !== "string" };
    const { problems, dryRun } = deployment;
    return context.json({ name: "mergejury", version, runtime, configured, dryRun, problems });
  });

  let checkedAt: number[] = [];
  for (const platform of platforms) {
    const authenticated: MiddlewareHandler = async (context, next) => {
      const body = new Uint8Array(await context.req.arrayBuffer());
      if (await platform.authenticate(context.req.raw.headers, body, variables)) return next();
      const error = "The secret is wrong, or none is set. Give the webhook and mergejury the same one.";
      return context.json({ error }, 401);
    };
    app.post(`/check/${platform.name}`, limit, authenticated, async (context) => {
      if (!selfCheck) return context.notFound();
      checkedAt = checkedAt.filter((at) => at > now() - 60_000);
      if (checkedAt.length >= CHECKS_PER_MINUTE) {
        const error = `Over ${CHECKS_PER_MINUTE} checks in a minute. Wait, then repeat it.`;
        return context.json({ error }, 429, { "Retry-After": "60" });
      }
      checkedAt.push(now());
      return context.json({ checks: await selfCheck(platform.name) });
    });
    app.post(`/webhooks/${platform.name}`, limit, authenticated, async (context) => {
      const body = new Uint8Array(await context.req.arrayBuffer());
      const payload = parseJson(body);
      if (payload === undefined)
        return context.json({ error: "The body is not JSON. Send the host's own payload." }, 400);
      const event = platform.parseWebhook(payload, variables);
      if ("ignored" in event) return context.json(event);
      try {
        const ignored = reasonToIgnore(event, deployment) ?? (await enqueue(platform.name, event));
        return ignored ? context.json({ ignored }) : context.json({ accepted: event.kind }, 202);
      } catch (error) {
        log("event not stored", { platform: platform.name, reason: String(error) });
        return context.json({ error: "The event could not be stored. Deliver it again." }, 503);
      }
    });
  }

  if (history) {
    const password = deployment.dashboardPassword ?? undefined;
    app.route("/", dashboardApp({ password, read: (query) => history.read(query), now }));
  }

  const routes = platforms.map(({ name }) => `POST /webhooks/${name}`).join(", ");
  app.notFound((context) => context.json({ error: `There is no such route. Use ${routes} or GET /health.` }, 404));
  // Hono's own handler would print the error past the log, which hides secrets.
  app.onError((error, context) => {
    if (error instanceof HTTPException) return error.getResponse();
    log("request failed", { path: context.req.path, reason: String(error) });
    return context.json(
      { error: `The request failed. The deployment's log has the cause, under "request failed".` },
      500,
    );
  });
  return app;
}

function reasonToIgnore(event: HostEvent, deployment: Deployment): string | null {
  // Some payloads do not name their project. The job asks the host.
  if (event.project && !deployment.allows(event.project)) return "The project is not in ALLOWED_PROJECTS.";
  if (event.kind !== "comment") return null;
  if (readMarker(event.body)) return "The comment opens with the bot's own marker.";
  return event.inThread || mayHoldCommand(event.body.slice(0, MAX_COMMENT_LENGTH))
    ? null
    : "The comment holds no command.";
}

function parseJson(body: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}
