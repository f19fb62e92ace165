import type { Administration, Variables } from "../../src/ports/platform.ts";
import { changeEach } from "../common/setup.ts";
import { webhookSecret } from "../common/webhook-secret.ts";
import { Client } from "./client.ts";
import { basicAuthorization } from "./credentials.ts";
import { diagnose } from "./diagnosis.ts";
import { findHookScopes, type HookScope, Hooks } from "./hooks.ts";
import { azureDevOps } from "./index.ts";
import { repositoryUrl, webLocation } from "./urls.ts";

const nameOf = ({ name }: HookScope): string => name;

export const azureDevOpsAdministration: Administration = {
  platform: azureDevOps,
  locate(url, variables) {
    const { project, repository, pullRequest } = webLocation(url, variables) ?? {};
    return project && repository && pullRequest
      ? { repository: `${project}/${repository}`, number: pullRequest }
      : null;
  },
  owns: (url, variables) => webLocation(url, variables) !== null,
  detectJob,
  async ensureWebhooks(url, workerUrl, dryRun, variables, network) {
    const secret = webhookSecret(variables, "AZURE_DEVOPS_WEBHOOK_SECRET");
    const client = new Client(variables, { ...network, patient: true });
    const [hooks, scopes] = [new Hooks(client, workerUrl), await findHookScopes(client, url, variables)];
    return changeEach(scopes, nameOf, (scope) => hooks.ensure(scope, workerUrl, secret, dryRun));
  },
  async removeWebhooks(url, workerUrl, dryRun, variables, network) {
    const client = new Client(variables, { ...network, patient: true });
    const [hooks, scopes] = [new Hooks(client, workerUrl), await findHookScopes(client, url, variables)];
    return changeEach(scopes, nameOf, (scope) => hooks.remove(scope, dryRun));
  },
  diagnose,
  probe: async (variables) => ({
    headers: {
      authorization: basicAuthorization("mergejury", webhookSecret(variables, "AZURE_DEVOPS_WEBHOOK_SECRET")),
      "content-type": "application/json",
    },
    body: JSON.stringify({ eventType: "mergejury.probe" }),
  }),
};

/** A build that a branch policy starts for a pull request in Azure Repos. */
function detectJob(variables: Variables): ReturnType<Administration["detectJob"]> {
  // Azure Pipelines leaves the macro of an undefined variable as it was written.
  const read = (name: string): string | undefined => variables[name]?.trim().replace(/^\$\(.*\)$/, "") || undefined;
  const collection = (read("SYSTEM_COLLECTIONURI") ?? read("SYSTEM_TEAMFOUNDATIONCOLLECTIONURI"))?.replace(/\/$/, "");
  const number = read("SYSTEM_PULLREQUEST_PULLREQUESTID");
  if (!collection || !number || (read("BUILD_REPOSITORY_PROVIDER") ?? "TfsGit") !== "TfsGit") return null;
  // The repository may be in another project than the pipeline.
  const checkout = webLocation(read("BUILD_REPOSITORY_URI") ?? "", { AZURE_DEVOPS_URL: collection });
  const project = checkout?.project ?? read("SYSTEM_TEAMPROJECT");
  const repository = checkout?.repository ?? read("BUILD_REPOSITORY_NAME");
  if (!project || !repository) return null;
  const token = read("SYSTEM_ACCESSTOKEN");
  return {
    url: `${repositoryUrl(read("AZURE_DEVOPS_URL")?.replace(/\/$/, "") ?? collection, project, repository)}/pullrequest/${number}`,
    implied: { AZURE_DEVOPS_URL: collection, ...(token && { AZURE_DEVOPS_TOKEN: token }) },
  };
}
