import { PersonalAccessTokens } from "@gitbeaker/rest";
import * as z from "zod";
import type { Person } from "../../src/domain/finding.ts";
import { type Diagnosis, HostError, type Network, type Variables } from "../../src/ports/platform.ts";
import { nullOnHostError } from "../common/failure.ts";
import { type CheckResult, failed, ok, unknown, webhookUrl } from "../common/setup.ts";
import { Client } from "./client.ts";
import { findProject, groupId, type Hook, Hooks, isDisabled, projectsOf, WEBHOOK_ROUTE } from "./hooks.ts";
import { accessLevel, DEVELOPER } from "./merge-request.ts";
import { type Project, parseReply } from "./schema.ts";
import { ownerOf } from "./urls.ts";

const tokenSchema = z.object({ scopes: z.array(z.string()), expires_at: z.string().nullish() });
const SECRET = "webhook secret";
const SET_UP = "Run `mergejury setup URL --worker WORKER_URL`";

/** Stops at a token or a project that cannot be read, as all else would fail for the same reason. */
export async function diagnose(
  url: string,
  workerUrl: string | null,
  variables: Variables,
  network: Network,
): Promise<Diagnosis[]> {
  const client = new Client(variables, network);
  const path = ownerOf(url, variables);
  const results: Diagnosis[] = [];
  let subject = "token";
  try {
    const self = await client.self();
    results.push(
      { subject, ...ok(`It belongs to ${self.name}.`) },
      { subject: "scope", ...(await checkScope(client)) },
    );
    subject = "role";
    const project = await findProject(client, path);
    const projects = project ? [project] : await projectsOf(client, await groupId(client, path));
    if (projects.length === 0) results.push({ subject, ...unknown(`${path} has no project that the token can see.`) });
    for (const each of projects) {
      const of = project ? "" : ` in ${each.path_with_namespace}`;
      results.push({ subject: `role${of}`, ...(await checkRole(client, each.id, self)) });
      const { result, proveSecret } = await checkWebhook(client, each, workerUrl);
      results.push({ subject: `webhook${of}`, ...result });
      // GitLab allows few test deliveries a minute, so only one of a group's webhooks is tested.
      if (proveSecret && !results.some(({ subject }) => subject.startsWith(SECRET))) {
        results.push({ subject: SECRET + of, ...(await proveSecret()) });
      }
    }
    return results;
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return [...results, { subject, ...failed(error.message) }];
  }
}

async function checkScope(client: Client): Promise<CheckResult> {
  const token = await parseReply(tokenSchema, new PersonalAccessTokens(client.options).show()).catch(nullOnHostError);
  if (!token) return unknown("GitLab does not tell this token's scopes. Check that it has the api scope.");
  if (token.scopes.includes("api")) return ok(`api${token.expires_at ? `, until ${token.expires_at}` : ""}.`);
  return failed(`The token has only ${token.scopes.join(", ")}. Create one with the api scope and set GITLAB_TOKEN.`);
}

async function checkRole(client: Client, project: string, self: Person): Promise<CheckResult> {
  const level = await accessLevel(client, project, self.id);
  if (level >= DEVELOPER) return ok(`${self.name} is a Developer or above.`);
  return failed(`${self.name} ${level ? "has too low a role" : "is not a member"}. Give it the Developer role.`);
}

async function checkWebhook(
  client: Client,
  { id, path_with_namespace: path }: Project,
  workerUrl: string | null,
): Promise<{ result: CheckResult; proveSecret?: () => Promise<CheckResult> }> {
  const isOurs = ({ url }: Hook) =>
    workerUrl ? url === webhookUrl(workerUrl, WEBHOOK_ROUTE) : url.endsWith(WEBHOOK_ROUTE);
  const parts = path.split("/");
  const groups = parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
  const owners = [
    new Hooks(client, "project", id, path),
    ...groups.map((name) => new Hooks(client, "group", name, name)),
  ];
  const lists: (Hook[] | null)[] = [];
  for (const hooks of owners) {
    lists.push(await hooks.list().catch(nullOnHostError));
    const hook = lists.at(-1)?.find(isOurs);
    if (!hook) continue;
    const result = checkHook(hook);
    return result.state === "ok" ? { result, proveSecret: () => checkDelivery(hooks, hook) } : { result };
  }
  const result = lists[0]
    ? failed(
        `No webhook that the token can see goes to ${workerUrl ? webhookUrl(workerUrl, WEBHOOK_ROUTE) : "a Worker"}. ${SET_UP}.`,
      )
    : unknown("Only a Maintainer can list webhooks. Run this again with a Maintainer's token in GITLAB_TOKEN.");
  return { result };
}

function checkHook(hook: Hook): CheckResult {
  if (isDisabled(hook)) return failed(`GitLab disabled it after failed deliveries. ${SET_UP} to enable it again.`);
  if (!hook.merge_requests_events || !hook.note_events) {
    return failed(`It must send both merge request events and comments. ${SET_UP}.`);
  }
  return ok(`It sends merge request events and comments to ${hook.url}.`);
}

async function checkDelivery(hooks: Hooks, hook: Hook): Promise<CheckResult> {
  const isAccepted = await hooks.test(hook);
  const answer = await hooks.lastAnswer(hook);
  if (answer ? answer.startsWith("2") : isAccepted) return ok("The Worker accepted GitLab's last delivery.");
  if (answer === "401") {
    return failed(
      `The Worker answered 401: the webhook's secret is not its GITLAB_WEBHOOK_SECRET. ${SET_UP} with the Worker's value. A whsec_ token needs GitLab 19.`,
    );
  }
  if (answer) return failed(`The last delivery got "${answer}". Check that GitLab can reach ${hook.url}.`);
  return unknown("GitLab would not show a delivery. Press Test on the webhook's page: 401 means a wrong secret.");
}
