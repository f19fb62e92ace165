import { GroupHooks, Groups, ProjectHooks, Projects } from "@gitbeaker/rest";
import * as z from "zod";
import { failedWith, HostError, type WebhookChange } from "../../src/ports/platform.ts";
import { nullOnHostError } from "../common/failure.ts";
import { type Client, readAll } from "./client.ts";
import { isSigningToken } from "./credentials.ts";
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

const deliveriesSchema = z.array(z.object({ response_status: idSchema }));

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

  /** Has GitLab deliver a push event, which the Worker authenticates and then ignores. */
  async test(hook: Hook): Promise<boolean> {
    const endpoint = `${encodeURIComponent(this.#id)}/hooks/${hook.id}/test/push_events`;
    return (await this.#api.requester.post(endpoint).catch(nullOnHostError)) !== null;
  }

  /** What the newest delivery was answered with: an HTTP status, or GitLab's words for none. */
  async lastAnswer(hook: Hook): Promise<string | null> {
    const request = this.#api.requester.get(`${encodeURIComponent(this.#id)}/hooks/${hook.id}/events`);
    const body = request.then((reply) => reply.body);
    return (await parseReply(deliveriesSchema, body).catch(nullOnHostError))?.[0]?.response_status ?? null;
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
