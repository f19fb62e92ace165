import { GroupHooks, ProjectHooks } from "@gitbeaker/rest";
import * as z from "zod";
import type { WebhookChange } from "../../src/ports/platform.ts";
import type { Client } from "./client.ts";
import { unanswered } from "./failure.ts";
import { readAll } from "./paging.ts";
import { Id, parsed } from "./schema.ts";
import { isSigningToken } from "./signature.ts";

export const ROUTE = "/webhooks/gitlab";

const Hook = z.object({
  id: z.number(),
  url: z.string(),
  merge_requests_events: z.boolean().nullish(),
  note_events: z.boolean().nullish(),
  alert_status: z.string().nullish(),
});
export type Hook = z.infer<typeof Hook>;

const Deliveries = z.array(z.object({ response_status: Id }));

export function webhookUrl(workerUrl: string): string {
  const base = workerUrl.trim().replace(/\/+$/, "");
  return base.endsWith(ROUTE) ? base : base + ROUTE;
}

export function isDisabled({ alert_status }: Hook): boolean {
  return Boolean(alert_status?.includes("disabled"));
}

/** The webhooks of one project or group. */
export class Hooks {
  readonly #api: ProjectHooks | GroupHooks;
  readonly #id: string;
  readonly #path: string;

  constructor(client: Client, owner: "project" | "group", id: string, path: string) {
    this.#api = owner === "project" ? new ProjectHooks(client.options) : new GroupHooks(client.options);
    this.#id = id;
    this.#path = path;
  }

  list(): Promise<Hook[]> {
    return readAll(Hook, (page) => this.#api.all(this.#id, page));
  }

  async ensure(url: string, secret: string, dryRun: boolean): Promise<WebhookChange> {
    const existing = (await this.list()).find((hook) => hook.url === url);
    const change = { target: this.#path, action: existing ? "updated" : "created" } as const;
    const detail = `merge request and comment events to ${url}`;
    if (dryRun) return { ...change, detail: `would send ${detail}` };
    const settings = {
      name: "mergejury",
      mergeRequestsEvents: true,
      noteEvents: true,
      pushEvents: false,
      enableSslVerification: true,
      ...(isSigningToken(secret) ? { signingToken: secret } : { token: secret }),
    };
    await (existing ? this.#api.edit(this.#id, existing.id, url, settings) : this.#api.add(this.#id, url, settings));
    // Only a delivery that succeeds switches a disabled webhook on again.
    if (existing && isDisabled(existing) && !(await this.test(existing))) {
      return { ...change, action: "failed", detail: `It stays disabled until ${url} accepts a test. Run doctor.` };
    }
    return { ...change, detail: `sends ${detail}` };
  }

  /** Has GitLab deliver a push event, which the Worker authenticates and then ignores. */
  async test(hook: Hook): Promise<boolean> {
    const endpoint = `${encodeURIComponent(this.#id)}/hooks/${hook.id}/test/push_events`;
    return (await this.#api.requester.post(endpoint).catch(unanswered)) !== null;
  }

  /** What the newest delivery was answered with: an HTTP status, or GitLab's words for none. */
  async lastAnswer(hook: Hook): Promise<string | null> {
    const request = this.#api.requester.get(`${encodeURIComponent(this.#id)}/hooks/${hook.id}/events`);
    const body = request.then((reply) => reply.body);
    return (await parsed(Deliveries, body).catch(unanswered))?.[0]?.response_status ?? null;
  }
}
