import { type Host, HostError, type Platform } from "../../src/ports/platform.ts";
import { Client, type RepositoryRef } from "./client.ts";
import { hasServicePrincipal } from "./credentials.ts";
import { branchName, pullRequestAt } from "./pull-request.ts";
import { AzureRepository } from "./repository.ts";
import { repositorySchema } from "./schema.ts";
import { authenticate, parseWebhook } from "./webhook.ts";

export const azureDevOps: Platform = {
  name: "azure-devops",
  secretVariables: ["AZURE_DEVOPS_TOKEN", "AZURE_DEVOPS_WEBHOOK_SECRET", "AZURE_CLIENT_SECRET", "AZURE_DEVOPS_HEADERS"],
  isConfigured: (variables) =>
    Boolean(
      variables.AZURE_DEVOPS_URL?.trim() && (variables.AZURE_DEVOPS_TOKEN?.trim() || hasServicePrincipal(variables)),
    ),
  authenticate,
  parseWebhook,
  connect(variables, network) {
    const client = new Client(variables, network);
    return {
      mergeRequest: ({ repository, number }) => pullRequestAt(client, { ...refOf(repository), number }),
      repositoryNamed: (name) => repositoryNamed(client, name),
    };
  },
};

/** A webhook names a repository by its id, and a person as `Project/Repository`. */
function refOf(repository: string): RepositoryRef {
  const [id = "", project] = repository.split("/").filter(Boolean).reverse();
  return { id, project };
}

async function repositoryNamed(client: Client, name: string): ReturnType<Host["repositoryNamed"]> {
  const { id, project = id } = refOf(name.trim());
  const found = await client.git(repositorySchema, (git) => git.getRepository(id, project));
  const repository = new AzureRepository(client, { id: found.id });
  const commit = (await repository.tipOf(branchName(found.defaultBranch))) ?? (await repository.defaultCommit());
  if (!commit) throw new HostError("not-found", `The repository ${name} has no default branch. Push one.`);
  return { repository, commit };
}
