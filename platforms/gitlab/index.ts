import type { Platform } from "../../src/ports/platform.ts";
import { Client } from "./client.ts";
import { authenticate } from "./credentials.ts";
import { createMergeRequest } from "./merge-request.ts";
import { repositoryNamed } from "./repository.ts";
import { parseWebhook } from "./webhook.ts";

export const gitlab: Platform = {
  name: "gitlab",
  secretVariables: ["GITLAB_TOKEN", "GITLAB_WEBHOOK_SECRET", "GITLAB_HEADERS"],
  isConfigured: (variables) => Boolean(variables.GITLAB_TOKEN?.trim()),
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
