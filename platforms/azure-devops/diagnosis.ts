import * as z from "zod";
import { type Diagnosis, failedWith, HostError, type Network, type Variables } from "../../src/ports/platform.ts";
import { Client, dispensable } from "./client.ts";
import { listOf } from "./schema.ts";
import {
  EVENTS,
  findTarget,
  HOOK_PERMISSION,
  type Subscription,
  subscriptionsOf,
  type Target,
  userNameFor,
} from "./subscriptions.ts";

const GIT_PERMISSIONS = "2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87";
const CONTRIBUTE_TO_PULL_REQUESTS = 16384;
const NO_SUCH_ID = 2 ** 31 - 1;
const ROLE_FIX = 'Add it to the project\'s Contributors, or allow it "Contribute to pull requests" on the repository.';

const deliverySchema = z.object({
  result: z.string().catch(""),
  details: z.object({ errorMessage: z.string().catch("") }).catch({ errorMessage: "" }),
});

type Finding = Omit<Diagnosis, "subject">;

export async function diagnose(
  url: string,
  workerUrl: string | null,
  variables: Variables,
  network: Network,
): Promise<Diagnosis[]> {
  const results: Diagnosis[] = [];
  let subject = "Azure DevOps token";
  try {
    const client = new Client(variables, network);
    results.push({ subject, state: "ok", detail: `It belongs to ${(await client.self()).name}.` });
    subject = "Azure DevOps project";
    const target = await findTarget(client, url, variables);
    results.push({ subject, state: "ok", detail: `${target.name} can be read.` });
    subject = "Azure DevOps role";
    results.push({ subject, ...(await checkRole(client, target)) });
    subject = "Azure DevOps scopes";
    results.push({ subject, ...(await checkScope(client, target)) });
    subject = "Azure DevOps webhooks";
    const setup = `Run: mergejury setup ${url} --worker ${workerUrl ?? "WORKER_URL"}`;
    results.push(...(await checkHooks(client, target, workerUrl, variables, setup)));
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    results.push({ subject, state: "failed", detail: error.message });
  }
  return results;
}

async function checkRole(client: Client, { projectId, sampleId }: Target): Promise<Finding> {
  const path = `permissions/${GIT_PERMISSIONS}/${CONTRIBUTE_TO_PULL_REQUESTS}?tokens=repoV2/${projectId}/${sampleId}`;
  const [allowed] = (await dispensable(client.rest(listOf(z.boolean()), "GET", path))) ?? [];
  if (allowed) return { state: "ok", detail: "The account may contribute to pull requests." };
  if (allowed === false) return { state: "failed", detail: `The account's role is too low to comment. ${ROLE_FIX}` };
  return {
    state: "unknown",
    detail: `The host does not tell this token its role. If comments are refused: ${ROLE_FIX}`,
  };
}

/** A token cannot list its scopes. They are checked before the address is, so a write to nowhere proves them. */
async function checkScope(client: Client, { sampleId }: Target): Promise<Finding> {
  try {
    await client.git(z.unknown(), (git) => git.updateThread({}, sampleId, NO_SUCH_ID, NO_SUCH_ID));
  } catch (error) {
    if (failedWith(error, "forbidden")) return { state: "failed", detail: error.message };
    if (!failedWith(error, "not-found", "refused")) throw error;
  }
  return { state: "ok", detail: "The token may read code and write comments." };
}

async function checkHooks(
  client: Client,
  target: Target,
  workerUrl: string | null,
  variables: Variables,
  setup: string,
): Promise<Diagnosis[]> {
  const subscriptions = await dispensable(subscriptionsOf(client, target, workerUrl));
  if (!subscriptions) {
    return [
      { subject: "Azure DevOps webhooks", state: "unknown", detail: `They could not be listed. ${HOOK_PERMISSION}` },
    ];
  }
  const secret = variables.AZURE_DEVOPS_WEBHOOK_SECRET?.trim();
  const userName = secret ? await userNameFor(secret) : null;
  const check = async ({ eventType, label }: (typeof EVENTS)[number]): Promise<Diagnosis> => {
    const subject = `Azure DevOps webhook "${label}"`;
    const candidates = subscriptions.filter((subscription) => subscription.eventType === eventType);
    const hook = candidates.find(({ status }) => status === "enabled") ?? candidates[0];
    const fault = hook
      ? await faultOf(client, hook, userName)
      : "It is missing, or hidden from all but Project Administrators.";
    if (fault) return { subject, state: "failed", detail: `${fault} ${setup}` };
    return { subject, state: "ok", detail: `It is enabled and calls ${hook?.consumerInputs.url}.` };
  };
  return Promise.all(EVENTS.map(check));
}

async function faultOf(client: Client, hook: Subscription, userName: string | null): Promise<string | null> {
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
  const [last] = (await dispensable(client.rest(listOf(deliverySchema), "GET", path))) ?? [];
  if (last?.result !== "failed") return "";
  const { errorMessage } = last.details;
  if (!/401|unauthorized/i.test(errorMessage)) return ` Its last delivery failed: ${errorMessage.slice(0, 200)}`;
  return " The Worker refused its secret (401), which must equal the Worker's AZURE_DEVOPS_WEBHOOK_SECRET.";
}
