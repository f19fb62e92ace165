import { PersonalAccessTokens } from "@gitbeaker/rest";
import * as z from "zod";
import type { Person } from "../../src/domain/finding.ts";
import { type Diagnosis, HostError } from "../../src/ports/platform.ts";
import type { Client } from "./client.ts";
import { unanswered } from "./failure.ts";
import { type Hook, Hooks, isDisabled, ROUTE, webhookUrl } from "./hooks.ts";
import { accessLevel, currentUser, DEVELOPER } from "./members.ts";
import { findProject, groupId, projectsOf } from "./projects.ts";
import { type Project, parsed } from "./schema.ts";

const Token = z.object({ scopes: z.array(z.string()), expires_at: z.string().nullish() });
const SECRET = "webhook secret";
const SET_UP = "Run `mergejury setup URL --worker WORKER_URL`";

type Outcome = Omit<Diagnosis, "subject">;
const ok = (detail: string): Outcome => ({ state: "ok", detail });
const failed = (detail: string): Outcome => ({ state: "failed", detail });
const unknown = (detail: string): Outcome => ({ state: "unknown", detail });

/** Stops at a token or a project that cannot be read, as all else would fail for the same reason. */
export async function diagnose(client: Client, path: string, workerUrl: string | null): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  let subject = "token";
  try {
    const self = await currentUser(client);
    found.push({ subject, ...ok(`It belongs to ${self.name}.`) }, { subject: "scope", ...(await checkScope(client)) });
    subject = "role";
    const project = await findProject(client, path);
    const projects = project ? [project] : await projectsOf(client, await groupId(client, path));
    if (projects.length === 0) found.push({ subject, ...unknown(`${path} has no project that the token can see.`) });
    for (const each of projects) {
      const of = project ? "" : ` in ${each.path_with_namespace}`;
      found.push({ subject: `role${of}`, ...(await checkRole(client, each.id, self)) });
      const { outcome, proveSecret } = await checkWebhook(client, each, workerUrl);
      found.push({ subject: `webhook${of}`, ...outcome });
      // GitLab allows few test deliveries a minute, so one webhook stands for a group's.
      if (proveSecret && !found.some(({ subject }) => subject.startsWith(SECRET))) {
        found.push({ subject: SECRET + of, ...(await proveSecret()) });
      }
    }
    return found;
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return [...found, { subject, ...failed(error.message) }];
  }
}

async function checkScope(client: Client): Promise<Outcome> {
  const token = await parsed(Token, new PersonalAccessTokens(client.options).show()).catch(unanswered);
  if (!token) return unknown("GitLab does not tell this token's scopes. Check that it has the api scope.");
  if (token.scopes.includes("api")) return ok(`api${token.expires_at ? `, until ${token.expires_at}` : ""}.`);
  return failed(`The token has only ${token.scopes.join(", ")}. Create one with the api scope and set GITLAB_TOKEN.`);
}

async function checkRole(client: Client, project: string, self: Person): Promise<Outcome> {
  const level = await accessLevel(client, project, self.id);
  if (level >= DEVELOPER) return ok(`${self.name} is a Developer or above.`);
  return failed(`${self.name} ${level ? "has too low a role" : "is not a member"}. Give it the Developer role.`);
}

async function checkWebhook(
  client: Client,
  { id, path_with_namespace: path }: Project,
  workerUrl: string | null,
): Promise<{ outcome: Outcome; proveSecret?: () => Promise<Outcome> }> {
  const isOurs = ({ url }: Hook) => (workerUrl ? url === webhookUrl(workerUrl) : url.endsWith(ROUTE));
  const parts = path.split("/");
  const groups = parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
  const owners = [
    new Hooks(client, "project", id, path),
    ...groups.map((name) => new Hooks(client, "group", name, name)),
  ];
  const lists: (Hook[] | null)[] = [];
  for (const hooks of owners) {
    lists.push(await hooks.list().catch(unanswered));
    const hook = lists.at(-1)?.find(isOurs);
    if (!hook) continue;
    const outcome = checkHook(hook);
    return outcome.state === "ok" ? { outcome, proveSecret: () => checkDelivery(hooks, hook) } : { outcome };
  }
  const outcome = lists[0]
    ? failed(`No webhook that the token can see goes to ${workerUrl ? webhookUrl(workerUrl) : "a Worker"}. ${SET_UP}.`)
    : unknown("Only a Maintainer can list webhooks. Run this again with a Maintainer's token in GITLAB_TOKEN.");
  return { outcome };
}

function checkHook(hook: Hook): Outcome {
  if (isDisabled(hook)) return failed(`GitLab disabled it after failed deliveries. ${SET_UP} to enable it again.`);
  if (!hook.merge_requests_events || !hook.note_events) {
    return failed(`It must send both merge request events and comments. ${SET_UP}.`);
  }
  return ok(`It sends merge request events and comments to ${hook.url}.`);
}

async function checkDelivery(hooks: Hooks, hook: Hook): Promise<Outcome> {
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
