import * as z from "zod";
import { HostError, type Variables, type WebhookChange } from "../../src/ports/platform.ts";
import { sha256 } from "../../src/text/hash.ts";
import { webhookUrl } from "../common/setup.ts";
import type { Client } from "./client.ts";
import { idSchema, listOf, repositorySchema } from "./schema.ts";
import { webLocation } from "./urls.ts";
import { COMMENTED, CREATED, UPDATED } from "./webhook.ts";

const WEBHOOK_ROUTE = "/webhooks/azure-devops";
export const HOOK_PERMISSION = "Service hooks are managed by a Project Administrator: use the token of one for this.";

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

export async function findHookScope(client: Client, url: string, variables: Variables): Promise<HookScope> {
  const { project, repository } = webLocation(url, variables) ?? {};
  if (!project) {
    throw new HostError(
      "misconfigured",
      `Give the address of a project or a repository, such as ${client.baseUrl}/PROJECT.`,
    );
  }
  const [found] = repository
    ? [await client.git(repositorySchema, (git) => git.getRepository(repository, project))]
    : await client.git(z.array(repositorySchema), (git) => git.getRepositories(project));
  if (!found)
    throw new HostError("not-found", `The token's account sees no repository in ${project}. Add it to Contributors.`);
  return {
    name: repository ? `${found.project.name}/${found.name}` : found.project.name,
    projectId: found.project.id,
    repositoryId: repository ? found.id : null,
    sampleId: found.id,
  };
}

/** The service hook subscriptions of one project or repository. */
export class Hooks {
  readonly #client: Client;
  readonly #scope: HookScope;

  constructor(client: Client, scope: HookScope) {
    this.#client = client;
    this.#scope = scope;
  }

  /** Those that cover the whole scope and call this Worker. With null, those that call any Worker. */
  async list(workerUrl: string | null): Promise<Subscription[]> {
    const all = await this.#client.rest(
      listOf(subscriptionSchema),
      "GET",
      "hooks/subscriptions?publisherId=tfs&consumerId=webHooks",
    );
    return all.filter(({ publisherInputs: { projectId, repository }, consumerInputs: { url = "" } }) => {
      const covers =
        projectId?.toLowerCase() === this.#scope.projectId &&
        (!repository || repository.toLowerCase() === this.#scope.repositoryId);
      return (
        covers &&
        url.includes(WEBHOOK_ROUTE) &&
        (workerUrl === null || webhookUrl(url, WEBHOOK_ROUTE) === webhookUrl(workerUrl, WEBHOOK_ROUTE))
      );
    });
  }

  async ensure(workerUrl: string, secret: string, dryRun: boolean): Promise<WebhookChange[]> {
    const existing = await this.list(workerUrl);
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
      const repository = old ? old.publisherInputs.repository : this.#scope.repositoryId;
      const body = {
        ...(old && { id: old.id, status: "enabled" }),
        publisherId: "tfs",
        eventType,
        resourceVersion,
        consumerId: "webHooks",
        consumerActionId: "httpRequest",
        publisherInputs: { projectId: this.#scope.projectId, ...(repository && { repository }) },
        consumerInputs: { ...old?.consumerInputs, ...consumerInputs },
      };
      const name = `${this.#scope.name}: ${label}`;
      try {
        if (!dryRun)
          await this.#client.rest(
            z.unknown(),
            old ? "PUT" : "POST",
            `hooks/subscriptions${old ? `/${old.id}` : ""}`,
            body,
          );
        return { target: name, action: old ? "updated" : "created", detail: consumerInputs.url };
      } catch (error) {
        if (!(error instanceof HostError)) throw error;
        const detail = error.failure === "forbidden" ? `${HOOK_PERMISSION} ${error.message}` : error.message;
        return { target: name, action: "failed", detail };
      }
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
