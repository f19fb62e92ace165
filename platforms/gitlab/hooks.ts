import { GroupHooks, Groups, ProjectHooks, Projects } from "@gitbeaker/rest";
import * as z from "zod";
import { failedWith, HostError, type WebhookChange } from "../../src/ports/platform.ts";
import { nullOnHostError } from "../common/failure.ts";
import { callsWorker } from "../common/setup.ts";
import { type Client, readAll } from "./client.ts";
import { isSigningToken } from "./credentials.ts";
import { nullIfNotFound } from "./failure.ts";
import { createdSchema, idSchema, type Project, parseReply, projectSchema } from "./schema.ts";

export const WEBHOOK_ROUTE = "/webhooks/gitlab";

const hookSchema = z.object({
  id: z.number(),
  url: z.string(),
  merge_requests_events: z.boolean().nullish(),
  note_events: z.boolean().nullish(),
  alert_status: z.string().nullish(),
});
export type Hook = z.infer<typeof hookSchema>;

const deliveriesSchema = z.array(z.object({ response_status: idSchema, trigger: z.string().catch("") }));
const planSchema = z.object({ plan: z.string().toLowerCase() });
const PAID_PLAN = /premium|ultimate|silver|gold|opensource/;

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
    return readAll(hookSchema, (page) => this.#api.all(this.#id, page));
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

  async remove(workerUrl: string | null, dryRun: boolean): Promise<WebhookChange[]> {
    const hooks = (await this.list()).filter(({ url }) => callsWorker(url, workerUrl, WEBHOOK_ROUTE));
    for (const { id } of dryRun ? [] : hooks) await this.#api.remove(this.#id, id).catch(nullIfNotFound);
    return hooks.map(({ url }) => ({ target: this.#path, action: "removed", detail: url }));
  }

  /** Has GitLab deliver a push event, which the Worker authenticates and then ignores. */
  async test(hook: Hook): Promise<boolean> {
    const endpoint = `${encodeURIComponent(this.#id)}/hooks/${hook.id}/test/push_events`;
    return (await this.#api.requester.post(endpoint).catch(nullOnHostError)) !== null;
  }

  /** What the newest delivery was answered with: an HTTP status, or GitLab's words for none. */
  async lastAnswer(hook: Hook): Promise<string | null> {
    return (await this.#deliveries(hook))?.[0]?.response_status ?? null;
  }

  /** Whether its recent deliveries hold an event, and not only tests. Null when GitLab does not show them. */
  async hasFired(hook: Hook): Promise<boolean | null> {
    return (await this.#deliveries(hook))?.some(({ trigger }) => /merge_request|note/.test(trigger)) ?? null;
  }

  #deliveries(hook: Hook): Promise<z.infer<typeof deliveriesSchema> | null> {
    const request = this.#api.requester.get(`${encodeURIComponent(this.#id)}/hooks/${hook.id}/events`);
    const body = request.then((reply) => reply.body);
    return parseReply(deliveriesSchema, body).catch(nullOnHostError);
  }
}

/** Null when the path may be a group's: a web address does not tell the two apart. */
export function findProject(client: Client, path: string): Promise<Project | null> {
  return parseReply(projectSchema, new Projects(client.options).show(path)).catch((error) => {
    if (failedWith(error, "not-found")) return null;
    throw error;
  });
}

/** Call it after `findProject` has found no project at the path. */
export async function groupId(client: Client, path: string): Promise<string> {
  try {
    return (await parseReply(createdSchema, new Groups(client.options).show(path))).id;
  } catch (error) {
    if (!failedWith(error, "not-found")) throw error;
    throw new HostError(
      "not-found",
      `The token sees no project or group ${path}. Check the address, and give the token's account the Developer role there.`,
    );
  }
}

/** A group's own active projects, at any depth. */
export function projectsOf(client: Client, group: string): Promise<Project[]> {
  const filter = { includeSubgroups: true, archived: false, withShared: false };
  return readAll(projectSchema, (page) => new Groups(client.options).allProjects(group, { ...filter, ...page }));
}

/**
 * Whether the group's tier sends group webhooks. On any tier GitLab lets one be created and tested. Null when it does
 * not tell: only an Owner sees the plan, and a self-managed server shows its licence only to an administrator.
 */
export async function sendsGroupHooks(client: Client, group: string): Promise<boolean | null> {
  const planAt = async (endpoint: string) => (await client.get(planSchema, endpoint).catch(nullOnHostError))?.plan;
  const shown = await planAt(`namespaces/${encodeURIComponent(group.split("/")[0] ?? "")}`);
  const plan = shown === "default" ? await planAt("license") : shown;
  return plan ? PAID_PLAN.test(plan) : null;
}
