import * as z from "zod";
import { remember } from "../../src/ports/memo.ts";
import { HostError, type Variables, type WebhookChange } from "../../src/ports/platform.ts";
import { sha256 } from "../../src/text/hash.ts";
import { callsWorker, webhookUrl } from "../common/setup.ts";
import type { Client } from "./client.ts";
import { idSchema, listOf, repositorySchema } from "./schema.ts";
import { webLocation } from "./urls.ts";
import { COMMENTED, CREATED, UPDATED } from "./webhook.ts";

const WEBHOOK_ROUTE = "/webhooks/azure-devops";

/** A subscription carries one event type. Updates are not filtered, since no one filter covers all that matter. */
export const EVENTS = [
  { eventType: CREATED, resourceVersion: "1.0", label: "Pull request created" },
  { eventType: UPDATED, resourceVersion: "1.0", label: "Pull request updated" },
  { eventType: COMMENTED, resourceVersion: "2.0", label: "Pull request commented on" },
];

const inputsSchema = z.record(z.string(), z.string().catch("")).catch({});
const subscriptionSchema = z.object({
  id: idSchema,
  eventType: z.string(),
  status: z.string().catch("enabled"),
  publisherInputs: inputsSchema,
  consumerInputs: inputsSchema,
});
export type Subscription = z.infer<typeof subscriptionSchema>;

/** A whole project, or one repository of it. */
export interface HookScope {
  name: string;
  projectId: string;
  repositoryId: string | null;
  /** A repository on which to try the token. */
  sampleId: string;
}

/** One scope for a project or a repository. For the organization, one for each project that has a repository. */
export async function findHookScopes(client: Client, url: string, variables: Variables): Promise<HookScope[]> {
  const location = webLocation(url, variables);
  if (!location) {
    throw new HostError(
      "misconfigured",
      `Give the address of ${client.baseUrl}, or of a project or a repository in it.`,
    );
  }
  const { repository } = location;
  const project = location.project ?? undefined;
  const found = repository
    ? [await client.git(repositorySchema, (git) => git.getRepository(repository, project))]
    : await client.git(z.array(repositorySchema), (git) => git.getRepositories(project));
  if (found.length === 0) {
    const where = project ?? client.baseUrl;
    throw new HostError("not-found", `The token's account sees no repository in ${where}. Add it to Contributors.`);
  }
  const firstOfEach = new Map(found.reverse().map((each) => [each.project.id, each]));
  return [...firstOfEach.values()]
    .map((each) => ({
      name: repository ? `${each.project.name}/${each.name}` : each.project.name,
      projectId: each.project.id,
      repositoryId: repository ? each.id : null,
      sampleId: each.id,
    }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** The organization's service hook subscriptions that call one Worker, or with null any Worker. */
export class Hooks {
  readonly #client: Client;
  readonly #workerUrl: string | null;
  readonly #all = remember(() =>
    this.#client.rest(listOf(subscriptionSchema), "GET", "hooks/subscriptions?publisherId=tfs&consumerId=webHooks"),
  );

  constructor(client: Client, workerUrl: string | null) {
    this.#client = client;
    this.#workerUrl = workerUrl;
  }

  /** Those that cover the whole scope. */
  async list(scope: HookScope): Promise<Subscription[]> {
    return (await this.#inProject(scope)).filter(
      ({ publisherInputs: { repository } }) => !repository || repository.toLowerCase() === scope.repositoryId,
    );
  }

  /** Deletes those that lie within the scope. A project's hook outlasts the removal for one of its repositories. */
  async remove(scope: HookScope, dryRun: boolean): Promise<WebhookChange[]> {
    const changes: WebhookChange[] = [];
    for (const { id, eventType, publisherInputs, consumerInputs } of await this.#inProject(scope)) {
      if (scope.repositoryId && publisherInputs.repository?.toLowerCase() !== scope.repositoryId) continue;
      const label = EVENTS.find((event) => event.eventType === eventType)?.label ?? eventType;
      const change = {
        target: `${scope.name}: ${label}`,
        action: "removed",
        detail: consumerInputs.url ?? "",
      } as const;
      changes.push(dryRun ? change : await this.#write(change, "DELETE", `/${id}`));
    }
    return changes;
  }

  async #inProject({ projectId }: HookScope): Promise<Subscription[]> {
    return (await this.#all()).filter(
      ({ publisherInputs, consumerInputs: { url = "" } }) =>
        publisherInputs.projectId?.toLowerCase() === projectId && callsWorker(url, this.#workerUrl, WEBHOOK_ROUTE),
    );
  }

  /** Returns the change, or why it failed. */
  async #write(change: WebhookChange, method: string, path: string, body?: object): Promise<WebhookChange> {
    try {
      await this.#client.rest(z.unknown(), method, `hooks/subscriptions${path}`, body);
      return change;
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      return { ...change, action: "failed", detail: error.message };
    }
  }

  async ensure(scope: HookScope, workerUrl: string, secret: string, dryRun: boolean): Promise<WebhookChange[]> {
    const existing = await this.list(scope);
    const consumerInputs = {
      url: webhookUrl(workerUrl, WEBHOOK_ROUTE),
      basicAuthUsername: await userNameFor(secret),
      basicAuthPassword: secret,
      resourceDetailsToSend: "all",
      // Only the message tells a push from a vote.
      messagesToSend: "text",
      detailedMessagesToSend: "none",
    };
    const ensure = async ({ eventType, resourceVersion, label }: (typeof EVENTS)[number]): Promise<WebhookChange> => {
      const old = existing.find((subscription) => subscription.eventType === eventType);
      const repository = old ? old.publisherInputs.repository : scope.repositoryId;
      const body = {
        ...(old && { id: old.id, status: "enabled" }),
        publisherId: "tfs",
        eventType,
        resourceVersion,
        consumerId: "webHooks",
        consumerActionId: "httpRequest",
        publisherInputs: { projectId: scope.projectId, ...(repository && { repository }) },
        consumerInputs: { ...old?.consumerInputs, ...consumerInputs },
      };
      const action = old ? "updated" : "created";
      const change: WebhookChange = { target: `${scope.name}: ${label}`, action, detail: consumerInputs.url };
      return dryRun ? change : this.#write(change, old ? "PUT" : "POST", old ? `/${old.id}` : "", body);
    };
    return Promise.all(EVENTS.map(ensure));
  }
}

/**
 * The host never shows a password again, so the user name carries 16 bits of its digest. That is enough to notice a
 * changed secret, and too little to guess it.
 */
export async function userNameFor(secret: string): Promise<string> {
  return `mergejury-${(await sha256(secret)).slice(0, 4)}`;
}
