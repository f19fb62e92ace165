import type { Platform } from "../../src/ports/platform.ts";
import { Client } from "./client.ts";
import { authenticate, hasServicePrincipal } from "./credentials.ts";
import { createMergeRequest, traits } from "./merge-request.ts";
import { repositoryNamed } from "./repository.ts";
import { parseWebhook } from "./webhook.ts";

export const azureDevOps: Platform = {
  name: "azure-devops",
  secretVariables: [
    "AZURE_DEVOPS_TOKEN",
    "AZURE_DEVOPS_WEBHOOK_SECRET",
    "AZURE_CLIENT_SECRET",
    "AZURE_DEVOPS_HEADERS",
    "AZURE_DEVOPS_WEBHOOK_SECRET_PREVIOUS",
  ],
  isConfigured: (variables) =>
    Boolean(
      variables.AZURE_DEVOPS_URL?.trim() && (variables.AZURE_DEVOPS_TOKEN?.trim() || hasServicePrincipal(variables)),
    ),
  authenticate,
  parseWebhook,
  connect(variables, network) {
    const client = new Client(variables, network);
    return {
      name: "azure-devops",
      mergeRequest: (address) => createMergeRequest(client, address),
      // A token cannot read its own expiry date.
      checkToken: async () => ({ account: await client.self(), expiresAt: null }),
      async repositoryNamed(name) {
        const { repository, commit, url } = await repositoryNamed(client, name);
        return { repository, commit, fileUrl: (path, line) => traits.fileUrl(url, commit, path, line) };
      },
    };
  },
};
