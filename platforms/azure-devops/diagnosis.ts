import * as z from "zod";
import { type Administration, type Diagnosis, failedWith, type Variables } from "../../src/ports/platform.ts";
import { truncate } from "../../src/text/strings.ts";
import { nullOnHostError } from "../common/failure.ts";
import { type CheckResult, failed, ok, runChecks, unknown } from "../common/setup.ts";
import { acceptedSecrets } from "../common/webhook-secret.ts";
import { Client } from "./client.ts";
import { EVENTS, findHookScopes, type HookScope, Hooks, type Subscription, userNameFor } from "./hooks.ts";
import { listOf } from "./schema.ts";

const GIT_PERMISSIONS = "2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87";
const CONTRIBUTE_TO_PULL_REQUESTS = 16384;
const NO_SUCH_ID = 2 ** 31 - 1;
const ROLE_FIX = 'Add it to the project\'s Contributors, or allow it "Contribute to pull requests" on the repository.';

const deliverySchema = z.object({
  result: z.string().catch(""),
  details: z.object({ errorMessage: z.string().catch("") }).catch({ errorMessage: "" }),
});

export const diagnose: Administration["diagnose"] = (url, workerUrl, variables, network) =>
  runChecks("Azure DevOps token", async (list) => {
    const client = new Client(variables, network);
    list.add(ok(`It belongs to ${(await client.self()).name}.`));
    list.subject = "Azure DevOps project";
    const scopes = await findHookScopes(client, url, variables);
    const hooks = new Hooks(client, workerUrl);
    const setup = `Run: mergejury setup ${url} --worker ${workerUrl ?? "WORKER_URL"}`;
    for (const scope of scopes) {
      const of = scopes.length > 1 ? ` in ${scope.name}` : "";
      list.add(ok(`${scope.name} can be read.`), "Azure DevOps project");
      list.add(await checkRole(client, scope), `Azure DevOps role${of}`);
      list.subject = "Azure DevOps scopes";
      if (scope === scopes[0]) list.add(await checkScope(client, scope));
      const found = await checkHooks(client, await hooks.list(scope).catch(nullOnHostError), variables, setup);
      for (const { subject, ...result } of found) list.add(result, subject + of);
    }
  });

async function checkRole(client: Client, { projectId, sampleId }: HookScope): Promise<CheckResult> {
  const path = `permissions/${GIT_PERMISSIONS}/${CONTRIBUTE_TO_PULL_REQUESTS}?tokens=repoV2/${projectId}/${sampleId}`;
  const [allowed] = (await client.rest(listOf(z.boolean()), "GET", path).catch(nullOnHostError)) ?? [];
  if (allowed) return ok("The account may contribute to pull requests.");
  if (allowed === false) return failed(`The account's role is too low to comment. ${ROLE_FIX}`);
  return unknown(`The host does not tell this token its role. If comments are refused: ${ROLE_FIX}`);
}

/** A token cannot list its scopes. The host checks them before the address, so a write to a missing thread tests them. */
async function checkScope(client: Client, { sampleId }: HookScope): Promise<CheckResult> {
  try {
    await client.git(z.unknown(), (git) => git.updateThread({}, sampleId, NO_SUCH_ID, NO_SUCH_ID));
  } catch (error) {
    if (failedWith(error, "forbidden")) return failed(error.message);
    if (!failedWith(error, "not-found", "refused")) throw error;
  }
  return ok("The token may read code and write comments.");
}

async function checkHooks(
  client: Client,
  subscriptions: Subscription[] | null,
  variables: Variables,
  setup: string,
): Promise<Diagnosis[]> {
  if (!subscriptions) {
    const detail = "They could not be listed. Run this again with a Project Administrator's token.";
    return [{ subject: "Azure DevOps webhooks", ...unknown(detail) }];
  }
  const [secret] = acceptedSecrets(variables, "AZURE_DEVOPS_WEBHOOK_SECRET");
  const userName = secret ? await userNameFor(secret) : null;
  const check = async ({ eventType, label }: (typeof EVENTS)[number]): Promise<Diagnosis> => {
    const subject = `Azure DevOps webhook "${label}"`;
    const candidates = subscriptions.filter((subscription) => subscription.eventType === eventType);
    const hook = candidates.find(({ status }) => status === "enabled") ?? candidates[0];
    const problem = hook
      ? await problemWith(client, hook, userName)
      : "It is missing, or hidden from all but Project Administrators.";
    if (problem) return { subject, ...failed(`${problem} ${setup}`) };
    return { subject, ...ok(`It is enabled and calls ${hook?.consumerInputs.url}.`) };
  };
  return Promise.all(EVENTS.map(check));
}

async function problemWith(client: Client, hook: Subscription, userName: string | null): Promise<string | null> {
  const {
    basicAuthUsername: user = "",
    basicAuthPassword: password,
    resourceDetailsToSend: details,
  } = hook.consumerInputs;
  if (!user && !password) return "It sends no secret: its Basic password must be AZURE_DEVOPS_WEBHOOK_SECRET.";
  if (userName && /^mergejury-[0-9a-f]{4}$/.test(user) && user !== userName) {
    return "It was set up with another secret than AZURE_DEVOPS_WEBHOOK_SECRET.";
  }
  if (hook.status !== "enabled") {
    const state = hook.status === "onProbation" ? "on probation, and loses events" : `disabled (${hook.status})`;
    return `It is ${state}.${await lastFailure(client, hook)}`;
  }
  if (["minimal", "none"].includes(details?.toLowerCase() ?? "")) return 'Its "Resource details to send" is not All.';
  const { notificationType } = hook.publisherInputs;
  return notificationType ? `It is limited to ${notificationType}, and misses other updates.` : null;
}

async function lastFailure(client: Client, hook: Subscription): Promise<string> {
  const path = `hooks/subscriptions/${hook.id}/notifications?maxResults=1`;
  const [last] = (await client.rest(listOf(deliverySchema), "GET", path).catch(nullOnHostError)) ?? [];
  if (last?.result !== "failed") return "";
  const { errorMessage } = last.details;
  if (!/401|unauthorized/i.test(errorMessage)) return ` Its last delivery failed: ${truncate(errorMessage, 200)}`;
  return " mergejury refused its secret (401), which must equal the deployment's AZURE_DEVOPS_WEBHOOK_SECRET.";
}
