import type { Platform } from "../../src/ports/platform.ts";
import { remember } from "../memo.ts";
import { createClient } from "./client.ts";
import { currentUser } from "./members.ts";
import { createMergeRequest } from "./merge-request.ts";
import { repositoryNamed } from "./repository.ts";
import { authenticate } from "./signature.ts";
import { parseWebhook } from "./webhook.ts";

export const gitlab: Platform = {
  name: "gitlab",
  secretVariables: ["GITLAB_TOKEN", "GITLAB_WEBHOOK_SECRET", "GITLAB_HEADERS"],
  isConfigured: (variables) => Boolean(variables.GITLAB_TOKEN?.trim()),
  authenticate,
  parseWebhook,
  connect(variables, network) {
    const client = createClient(variables, network);
    const self = remember(() => currentUser(client));
    return {
      mergeRequest: (address) => createMergeRequest(client, address, self),
      repositoryNamed: (name) => repositoryNamed(client, name),
    };
  },
};
