import type { Platform } from "../../src/ports/platform.ts";
import { Client } from "./client.ts";
import { authenticate } from "./credentials.ts";
import { createMergeRequest, traits } from "./merge-request.ts";
import { repositoryNamed } from "./repository.ts";
import { checkToken } from "./token.ts";
import { parseWebhook } from "./webhook.ts";

export const gitlab: Platform = {
  name: "gitlab",
  secretVariables: ["GITLAB_TOKEN", "GITLAB_WEBHOOK_SECRET", "GITLAB_HEADERS", "GITLAB_WEBHOOK_SECRET_PREVIOUS"],
  isConfigured: (variables) => Boolean(variables.GITLAB_TOKEN?.trim()),
  authenticate,
  parseWebhook,
  connect(variables, network) {
    const client = new Client(variables, network);
    return {
      name: "gitlab",
      mergeRequest: (address) => createMergeRequest(client, address),
      checkToken: () => checkToken(client),
      async repositoryNamed(name) {
        const { repository, commit, url } = await repositoryNamed(client, name);
        return { repository, commit, fileUrl: (path, line) => traits.fileUrl(url, commit, path, line) };
      },
    };
  },
};
