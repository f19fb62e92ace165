import type { Person } from "../../src/domain/finding.ts";
import { remember } from "../../src/ports/memo.ts";
import type { Administration } from "../../src/ports/platform.ts";
import { nullOnHostError } from "../common/failure.ts";
import { type CheckResult, callsWorker, failed, ok, runChecks, unknown, webhookUrl } from "../common/setup.ts";
import { Client } from "./client.ts";
import {
  findProject,
  groupId,
  type Hook,
  Hooks,
  isDisabled,
  projectsOf,
  sendsGroupHooks,
  WEBHOOK_ROUTE,
} from "./hooks.ts";
import { accessLevel, DEVELOPER } from "./merge-request.ts";
import type { Project } from "./schema.ts";
import { MERGED_RESULTS } from "./status.ts";
import { describeToken } from "./token.ts";
import { ownerOf } from "./urls.ts";

const SECRET = "webhook secret";
const SET_UP = "Run `mergejury setup URL --worker WORKER_URL`";

export const diagnose: Administration["diagnose"] = async (url, workerUrl, variables, network) => {
  const client = new Client(variables, network);
  const path = ownerOf(url, variables);
  return runChecks("token", async (list) => {
    const self = await client.self();
    list.add(ok(`It belongs to ${self.name}.`));
    list.add(await checkScope(client), "scope");
    list.subject = "role";
    const project = await findProject(client, path);
    const projects = project ? [project] : await projectsOf(client, await groupId(client, path));
    if (projects.length === 0) list.add(unknown(`${path} has no project that the token can see.`));
    // A group takes several requests for each project, which can reach the rate limit.
    const paced = project ? client : new Client(variables, { ...network, patient: true });
    const tierSends = remember(() => sendsGroupHooks(paced, path));
    for (const each of projects) {
      const of = project ? "" : ` in ${each.path_with_namespace}`;
      list.add(await checkRole(paced, each.id, self), `role${of}`);
      const status = checkStatus(each);
      if (status) list.add(status, `status${of}`);
      const { result, proveSecret } = await checkWebhook(paced, each, workerUrl, tierSends);
      list.add(result, `webhook${of}`);
      // GitLab allows few test deliveries a minute, so only one of a group's webhooks is tested.
      if (proveSecret && !list.results.some(({ subject }) => subject.startsWith(SECRET))) {
        list.add(await proveSecret(), SECRET + of);
      }
    }
  });
};

async function checkScope(client: Client): Promise<CheckResult> {
  const token = await describeToken(client);
  if (!token) return unknown("GitLab does not tell this token's scopes. Check that it has the api scope.");
  return token.problem ? failed(token.problem) : ok(`api${token.expiresAt ? `, until ${token.expiresAt}` : ""}.`);
}

/** Never a failure, because the status is off unless the project's settings ask for it. Null if GitLab does not tell. */
function checkStatus(project: Project): CheckResult | null {
  if (project.merge_pipelines_enabled)
    return unknown(`With \`status: true\`, the gate is not enforced. ${MERGED_RESULTS}`);
  if (typeof project.only_allow_merge_if_pipeline_succeeds !== "boolean") return null;
  return project.only_allow_merge_if_pipeline_succeeds
    ? ok("Pipelines must succeed, so with `status: true` a failed review holds up the merge.")
    : ok('It holds up no merge. For that, set `status: true` and choose "Pipelines must succeed".');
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
  tierSends: () => Promise<boolean | null>,
): Promise<{ result: CheckResult; proveSecret?: () => Promise<CheckResult> }> {
  const isOurs = ({ url }: Hook) => callsWorker(url, workerUrl, WEBHOOK_ROUTE);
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
    const result =
      (hooks !== owners[0] && (await whyGroupHookIsSilent(hooks, hook, await tierSends()))) || checkHook(hook);
    return result.state === "ok" ? { result, proveSecret: () => checkDelivery(hooks, hook) } : { result };
  }
  const result = lists[0]
    ? failed(
        `No webhook that the token can see goes to ${workerUrl ? webhookUrl(workerUrl, WEBHOOK_ROUTE) : "mergejury"}. ${SET_UP}.`,
      )
    : unknown("Only a Maintainer can list webhooks. Run this again with a Maintainer's token in GITLAB_TOKEN.");
  return { result };
}

/** Null when the group's webhook is known to fire. A test delivery proves nothing: it arrives on every tier. */
async function whyGroupHookIsSilent(hooks: Hooks, hook: Hook, tierSends: boolean | null): Promise<CheckResult | null> {
  if (tierSends) return null;
  const fix = `${SET_UP} to give each project its own.`;
  if (tierSends === false) return failed(`The group's webhook never fires without Premium. ${fix}`);
  const hasFired = await hooks.hasFired(hook);
  if (hasFired) return null;
  const doubt =
    "The group's webhook fires only with Premium, and GitLab shows neither the tier nor an event that it sent.";
  return (hasFired === null ? unknown : failed)(`${doubt} Comment on a merge request and check again. Or: ${fix}`);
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
  if (answer ? answer.startsWith("2") : isAccepted) return ok("mergejury accepted GitLab's last delivery.");
  if (answer === "401") {
    return failed(
      `mergejury answered 401: the webhook's secret is not its GITLAB_WEBHOOK_SECRET. ${SET_UP} with the deployment's value. A whsec_ token needs GitLab 19.`,
    );
  }
  if (answer) return failed(`The last delivery got "${answer}". Check that GitLab can reach ${hook.url}.`);
  return unknown("GitLab would not show a delivery. Press Test on the webhook's page: 401 means a wrong secret.");
}
