import {
  type Administration,
  failedWith,
  HostError,
  type Variables,
  type WebhookChange,
} from "../../src/ports/platform.ts";
import { type Client, createClient } from "./client.ts";
import { serverUrl, webhookSecret } from "./connection.ts";
import { diagnose } from "./diagnose.ts";
import { Hooks, webhookUrl } from "./hooks.ts";
import { gitlab } from "./index.ts";
import { findProject, groupId, projectsOf } from "./projects.ts";
import { credentialsFor } from "./signature.ts";

const MERGE_REQUEST_PAGE = /^(.+?)(?:\/-)?\/merge_requests\/([1-9]\d*)(?:[/.]|$)/;

type Ensure = (hooks: Hooks) => Promise<WebhookChange>;

export const gitlabAdministration: Administration = {
  platform: gitlab,
  owns: (url, variables) => Boolean(pageOf(url, variables)),

  locate(url, variables) {
    const [, repository, number] = MERGE_REQUEST_PAGE.exec(pageOf(url, variables) ?? "") ?? [];
    return repository ? { repository, number: Number(number) } : null;
  },

  detectJob({ CI_SERVER_URL, CI_PROJECT_URL, CI_MERGE_REQUEST_PROJECT_URL, CI_MERGE_REQUEST_IID }) {
    // A fork's pipeline runs in another project than its merge request's.
    const projectUrl = CI_MERGE_REQUEST_PROJECT_URL || CI_PROJECT_URL;
    if (!projectUrl || !CI_MERGE_REQUEST_IID) return null;
    const implied = CI_SERVER_URL ? { GITLAB_URL: CI_SERVER_URL } : {};
    return { url: `${projectUrl}/-/merge_requests/${CI_MERGE_REQUEST_IID}`, implied };
  },

  async ensureWebhooks(url, workerUrl, dryRun, variables, network) {
    const [client, path, secret] = [
      createClient(variables, network),
      ownerOf(url, variables),
      webhookSecret(variables),
    ];
    const ensure: Ensure = (hooks) => hooks.ensure(webhookUrl(workerUrl), secret, dryRun);
    const project = await findProject(client, path);
    return project ? [await ensureProject(client, project.id, path, ensure)] : ensureGroup(client, path, ensure);
  },

  diagnose: async (url, workerUrl, variables, network) =>
    diagnose(createClient(variables, network), ownerOf(url, variables), workerUrl),

  async probe(variables) {
    const body = JSON.stringify({ object_kind: "push" });
    const credentials = await credentialsFor(webhookSecret(variables), body);
    return { headers: { "content-type": "application/json", "x-gitlab-event": "Push Hook", ...credentials }, body };
  },
};

async function ensureProject(client: Client, id: string, path: string, ensure: Ensure): Promise<WebhookChange> {
  try {
    return await ensure(new Hooks(client, "project", id, path));
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return { target: path, action: "failed", detail: error.message };
  }
}

async function ensureGroup(client: Client, path: string, ensure: Ensure): Promise<WebhookChange[]> {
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

/** What follows the server's base URL in a web address. Null for another server's. */
function pageOf(url: string, variables: Variables): string | null {
  const base = `${serverUrl(variables)}/`;
  try {
    const { origin, pathname } = new URL(url.trim());
    const page = origin + pathname;
    return page.startsWith(base) ? decodeURIComponent(page.slice(base.length)) : null;
  } catch {
    return null;
  }
}

/** The full path of the project or group that a web address belongs to. */
function ownerOf(url: string, variables: Variables): string {
  const page = pageOf(url, variables) ?? "";
  const path = MERGE_REQUEST_PAGE.exec(page)?.[1] ?? page.replace(/^groups\//, "").replace(/(\/-\/.*|\.git)?\/*$/, "");
  if (path) return path;
  throw new HostError(
    "misconfigured",
    `That is no project or group under ${serverUrl(variables)}. Give its web address, or set GITLAB_URL to its server.`,
  );
}
