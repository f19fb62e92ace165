import type { Administration, Variables, WebhookChange } from "../../src/ports/platform.ts";
import { nullIf } from "../common/failure.ts";
import { changeEach, webhookUrl } from "../common/setup.ts";
import { webhookSecret } from "../common/webhook-secret.ts";
import { Client } from "./client.ts";
import { deliveryHeaders } from "./credentials.ts";
import { diagnose } from "./diagnosis.ts";
import { findProject, groupId, Hooks, projectsOf, sendsGroupHooks, WEBHOOK_ROUTE } from "./hooks.ts";
import { gitlab } from "./index.ts";
import type { Project } from "./schema.ts";
import { MERGE_REQUEST_PAGE, ownerOf, pageOf } from "./urls.ts";

type ChangeHooks = (hooks: Hooks) => Promise<WebhookChange[]>;

export const gitlabAdministration: Administration = {
  platform: gitlab,
  owns: (url, variables) => Boolean(pageOf(url, variables)),

  locate(url, variables) {
    const [, repository, number] = MERGE_REQUEST_PAGE.exec(pageOf(url, variables) ?? "") ?? [];
    return repository ? { repository, number: Number(number) } : null;
  },

  detectJob,

  async ensureWebhooks(url, workerUrl, dryRun, variables, network) {
    const client = new Client(variables, { ...network, patient: true });
    const path = ownerOf(url, variables);
    const secret = webhookSecret(variables, "GITLAB_WEBHOOK_SECRET");
    const target = webhookUrl(workerUrl, WEBHOOK_ROUTE);
    const ensure: ChangeHooks = async (hooks) => [await hooks.ensure(target, secret, dryRun)];
    const project = await findProject(client, path);
    if (project) return inProjects(client, [project], ensure);
    const id = await groupId(client, path);
    const changes = await ensureGroup(client, id, path, target, ensure).catch(withoutGroupHooks);
    return changes ?? inProjects(client, await projectsOf(client, id), ensure);
  },

  async removeWebhooks(url, workerUrl, dryRun, variables, network) {
    const client = new Client(variables, { ...network, patient: true });
    const path = ownerOf(url, variables);
    const remove: ChangeHooks = (hooks) => hooks.remove(workerUrl, dryRun);
    const project = await findProject(client, path);
    if (project) return inProjects(client, [project], remove);
    const id = await groupId(client, path);
    const own = await remove(new Hooks(client, "group", id, path)).catch(withoutGroupHooks);
    return [...(own ?? []), ...(await inProjects(client, await projectsOf(client, id), remove))];
  },

  diagnose,

  async probe(variables) {
    const body = JSON.stringify({ object_kind: "push" });
    const credentials = await deliveryHeaders(webhookSecret(variables, "GITLAB_WEBHOOK_SECRET"), body);
    return { headers: { "content-type": "application/json", "x-gitlab-event": "Push Hook", ...credentials }, body };
  },
};

/** A merge request pipeline. */
function detectJob(variables: Variables): ReturnType<Administration["detectJob"]> {
  const { CI_SERVER_URL, CI_PROJECT_URL, CI_MERGE_REQUEST_PROJECT_URL, CI_MERGE_REQUEST_IID } = variables;
  // A fork's pipeline runs in another project than its merge request's.
  const projectUrl = CI_MERGE_REQUEST_PROJECT_URL || CI_PROJECT_URL;
  if (!projectUrl || !CI_MERGE_REQUEST_IID) return null;
  const implied = CI_SERVER_URL ? { GITLAB_URL: CI_SERVER_URL } : {};
  return { url: `${projectUrl}/-/merge_requests/${CI_MERGE_REQUEST_IID}`, implied };
}

function inProjects(client: Client, projects: Project[], change: ChangeHooks): Promise<WebhookChange[]> {
  return changeEach(
    projects,
    (project) => project.path_with_namespace,
    ({ id, path_with_namespace: path }) => change(new Hooks(client, "project", id, path)),
  );
}

/** Null unless a group webhook is known to fire: by the group's tier, or because ours already has. */
async function ensureGroup(
  client: Client,
  id: string,
  path: string,
  target: string,
  ensure: ChangeHooks,
): Promise<WebhookChange[] | null> {
  const hooks = new Hooks(client, "group", id, path);
  const isSent = await sendsGroupHooks(client, path);
  const existing = isSent === null ? (await hooks.list()).find(({ url }) => url === target) : undefined;
  return isSent || (existing && (await hooks.hasFired(existing))) ? ensure(hooks) : null;
}

/** Group webhooks need the Enterprise Edition and the Owner role. */
const withoutGroupHooks = nullIf(["not-found", "forbidden"], /404 Group Not Found/);
