import {
  type Administration,
  failedWith,
  HostError,
  type Variables,
  type WebhookChange,
} from "../../src/ports/platform.ts";
import { webhookSecret, webhookUrl } from "../common/setup.ts";
import { Client } from "./client.ts";
import { deliveryHeaders } from "./credentials.ts";
import { diagnose } from "./diagnosis.ts";
import { findProject, groupId, Hooks, projectsOf, WEBHOOK_ROUTE } from "./hooks.ts";
import { gitlab } from "./index.ts";
import { MERGE_REQUEST_PAGE, ownerOf, pageOf } from "./urls.ts";

type EnsureHook = (hooks: Hooks) => Promise<WebhookChange>;

export const gitlabAdministration: Administration = {
  platform: gitlab,
  owns: (url, variables) => Boolean(pageOf(url, variables)),

  locate(url, variables) {
    const [, repository, number] = MERGE_REQUEST_PAGE.exec(pageOf(url, variables) ?? "") ?? [];
    return repository ? { repository, number: Number(number) } : null;
  },

  detectJob,

  async ensureWebhooks(url, workerUrl, dryRun, variables, network) {
    const client = new Client(variables, network);
    const path = ownerOf(url, variables);
    const secret = webhookSecret(variables, "GITLAB_WEBHOOK_SECRET");
    const ensure: EnsureHook = (hooks) => hooks.ensure(webhookUrl(workerUrl, WEBHOOK_ROUTE), secret, dryRun);
    const project = await findProject(client, path);
    return project ? [await ensureProject(client, project.id, path, ensure)] : ensureGroup(client, path, ensure);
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

async function ensureProject(client: Client, id: string, path: string, ensure: EnsureHook): Promise<WebhookChange> {
  try {
    return await ensure(new Hooks(client, "project", id, path));
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return { target: path, action: "failed", detail: error.message };
  }
}

async function ensureGroup(client: Client, path: string, ensure: EnsureHook): Promise<WebhookChange[]> {
  const id = await groupId(client, path);
  try {
    return [await ensure(new Hooks(client, "group", id, path))];
  } catch (error) {
    // Group webhooks need Premium and the Owner role.
    if (!failedWith(error, "not-found", "forbidden")) throw error;
  }
  const projects = await projectsOf(client, id);
  return Promise.all(projects.map((project) => ensureProject(client, project.id, project.path_with_namespace, ensure)));
}
