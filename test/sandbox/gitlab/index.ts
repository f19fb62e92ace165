import { http } from "msw";
import type { FakeHost, FakeHostOptions } from "../fake-host.ts";
import { secretOf } from "./account-routes.ts";
import { openMergeRequest } from "./merge-request.ts";
import { answerRequest } from "./router.ts";
import { createServer, type GitLabQuirks, type Job, TOKEN, USERS, webUrl } from "./state.ts";

export type { GitLabQuirks };

export interface FakeGitLab extends FakeHost {
  quirks: GitLabQuirks;
  /** The commit statuses as they stand, one for each job. */
  jobs: Job[];
}

export function createFakeGitLab(options: FakeHostOptions & GitLabQuirks): FakeGitLab {
  const server = createServer(options);
  const { origin } = new URL(server.url);
  // Under a sub-path the origin may be shared with other fakes, so elsewhere only GitLab's own API is answered.
  const isOurs = ({ request: { url } }) =>
    url.startsWith(`${server.url}/`) || (url.startsWith(`${origin}/`) && /\/api\/(v4\/|graphql)/.test(url));
  const people = Object.entries(USERS).map(([role, { id, username }]) => [role, { id: String(id), name: username }]);
  return {
    name: "gitlab",
    handlers: [http.all(isOurs, ({ request }) => answerRequest(server, request))],
    variables: { GITLAB_URL: server.url, GITLAB_TOKEN: TOKEN, GITLAB_WEBHOOK_SECRET: server.quirks.webhookSecret },
    projectUrl: webUrl(server),
    people: Object.fromEntries(people),
    violations: server.violations,
    echoes: server.echoes,
    token: server.token,
    botMention: `@${USERS.bot.username}`,
    quirks: server.quirks,
    jobs: server.jobs,
    webhooks: () =>
      server.hooks.map((hook) => ({
        url: hook.settings.url,
        secret: secretOf(hook),
        disable() {
          hook.disabled = true;
        },
      })),
    open: (open) => openMergeRequest(server, open),
  };
}
