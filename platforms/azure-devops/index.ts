import type { Platform } from "../../src/ports/platform.ts";
import { Client } from "./client.ts";
import { authenticate, hasServicePrincipal } from "./credentials.ts";
import { createMergeRequest } from "./merge-request.ts";
import { repositoryNamed } from "./repository.ts";
import { parseWebhook } from "./webhook.ts";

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
      mergeRequest: (address) => createMergeRequest(client, address),
      repositoryNamed: (name) => repositoryNamed(client, name),
    };
  },
};
