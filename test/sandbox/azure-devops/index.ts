import { http } from "msw";
import type { FakeHost, OpenOptions } from "../fake-host.ts";
import { type FakePullRequest, openPullRequest } from "./pull-request.ts";
import { answerRequest } from "./router.ts";
import { answerEntra, ENTRA_URL, PRINCIPAL, TOKEN } from "./sign-in.ts";
import {
  type AzureOptions,
  type AzureQuirks,
  createServer,
  type Subscription,
  USERS,
  WEBHOOK_SECRET,
  webUrl,
} from "./state.ts";

export interface FakeAzureDevOps extends FakeHost {
  quirks: AzureQuirks;
  subscriptions: Subscription[];
  open(options: OpenOptions): FakePullRequest;
}

export function createFakeAzureDevOps(options: AzureOptions): FakeAzureDevOps {
  const server = createServer(options);
  const { origin } = new URL(server.url);
  const isEntra = (url: string) => Boolean(options.entra) && url.startsWith(`${ENTRA_URL}/`);
  // The origin may be shared with other fakes, so outside the base URL only this host's own API is answered.
  const isOurs = ({ request: { url } }) =>
    url.startsWith(`${server.url}/`) || (url.startsWith(`${origin}/`) && url.includes("/_apis")) || isEntra(url);
  const answer = ({ request }) => (isEntra(request.url) ? answerEntra(request) : answerRequest(server, request));
  const people = Object.entries(USERS).map(([role, { id, uniqueName }]) => [role, { id, name: uniqueName }]);
  return {
    name: "azure-devops",
    handlers: [http.all(isOurs, answer)],
    variables: {
      AZURE_DEVOPS_URL: server.url,
      AZURE_DEVOPS_WEBHOOK_SECRET: WEBHOOK_SECRET,
      ...(options.entra ? PRINCIPAL : { AZURE_DEVOPS_TOKEN: TOKEN }),
    },
    projectUrl: webUrl(server),
    people: Object.fromEntries(people),
    violations: server.violations,
    echoes: server.echoes,
    token: server.token,
    botMention: `@<${USERS.bot.id.toUpperCase()}>`,
    quirks: server.quirks,
    subscriptions: server.subscriptions,
    webhooks: () =>
      server.subscriptions.map((subscription) => ({
        url: subscription.consumerInputs.url,
        secret: subscription.consumerInputs.basicAuthPassword,
        disable() {
          subscription.status = "disabledBySystem";
        },
      })),
    open: (open) => openPullRequest(server, open),
  };
}
