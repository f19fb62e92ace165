import { InvalidArgumentError } from "commander";
import * as z from "zod";
import type { Administration, Diagnosis, Network } from "../../ports/platform.ts";
import type { CommandContext } from "../context/context.ts";
import { isWebAddress } from "../context/hosts.ts";

const TIMEOUT_MS = 15_000;
/** The deployment waits for its host and its model. */
const SELF_CHECK_TIMEOUT_MS = 90_000;
const DEPLOY = "Deploy it with npx wrangler deploy, or start it with mergejury serve, and give --worker its address.";
const PILOT = "DRY_RUN is on there: the projects that it covers are reviewed, and nothing is posted to them.";

/** What the deployment is called, and how it is changed, on each runtime. */
const WORDS = {
  cloudflare: {
    name: "Worker",
    set: (variable: string): string => `Run: npx wrangler secret put ${variable}`,
    log: "read its log: npx wrangler tail",
  },
  node: {
    name: "Server",
    set: (variable: string): string => `Set ${variable} in its secrets file, and restart it`,
    log: "read its log.",
  },
};

const healthSchema = z.object({
  name: z.literal("mergejury"),
  version: z.string(),
  runtime: z.enum(["cloudflare", "node"]).catch("cloudflare"),
  configured: z.record(z.string(), z.boolean()),
  dryRun: z.boolean().catch(false),
  problems: z.array(z.string()).catch([]),
});
type Health = z.infer<typeof healthSchema>;

const selfCheckSchema = z.object({
  checks: z.array(z.object({ subject: z.string(), state: z.enum(["ok", "failed", "unknown"]), detail: z.string() })),
});

/** Returns the Worker's base address. A trailing `/health` or `/webhooks/…` is removed. */
export function parseWorkerUrl(text: string): string {
  const url = isWebAddress(text) && URL.canParse(text) ? new URL(text) : null;
  if (url) return url.origin + url.pathname.replace(/(\/health|\/webhooks\/[\w-]+)?\/*$/, "");
  throw new InvalidArgumentError("Give the Worker's address, such as https://mergejury.example.workers.dev.");
}

export async function diagnoseWorker(
  url: string,
  host: Administration | null,
  context: CommandContext,
): Promise<Diagnosis[]> {
  const health = await readHealth(url, context.shell.network);
  if (typeof health === "string") return [{ subject: "Worker", state: "failed", detail: health }];
  const { name } = WORDS[health.runtime];
  const faults = [...missingSecrets(health, host), ...health.problems];
  const found: Diagnosis[] = [
    { subject: name, state: "ok", detail: `Version ${health.version} answers at ${url}.` },
    ...faults.map((detail): Diagnosis => ({ subject: `${name}'s variables`, state: "failed", detail })),
  ];
  if (health.dryRun) found.push({ subject: `${name}'s pilot`, state: "ok", detail: PILOT });
  if (!host) return found;
  // The secret goes only to an address that has answered as mergejury.
  const secret = await checkSecret(url, host, health, context);
  const own = secret.state === "ok" ? await askToCheckItself(url, host, context) : [];
  const named = (one: Diagnosis): Diagnosis => ({ ...one, subject: `${name}'s ${one.subject}` });
  return [...found, ...[{ subject: "secret", ...secret }, ...own].map(named)];
}

/** The token and the key set here may work while the deployment's own are dead. */
async function askToCheckItself(url: string, host: Administration, context: CommandContext): Promise<Diagnosis[]> {
  const request = { method: "POST", ...(await host.probe(context.deployment.variables)) };
  const response = await send(
    `${url}/check/${host.platform.name}`,
    request,
    context.shell.network,
    SELF_CHECK_TIMEOUT_MS,
  );
  const body = typeof response === "string" ? null : await response.json().catch(() => null);
  const checks = selfCheckSchema.safeParse(body).data?.checks;
  if (checks) return checks;
  const answer = typeof response === "string" ? response : response.status;
  const fix =
    answer === 404
      ? "Its version cannot prove them. Deploy this one."
      : answer === 429
        ? "It was asked too often. Wait a minute, then run this again."
        : `It did not prove them (${answer}). Let POST /check/${host.platform.name} reach it, as the webhooks do.`;
  return [{ subject: "token and model key", state: "unknown", detail: fix }];
}

async function readHealth(url: string, network: Required<Network>): Promise<Health | string> {
  const response = await send(`${url}/health`, {}, network);
  if (typeof response === "string") return `${url} cannot be reached (${response}). ${DEPLOY}`;
  const health = healthSchema.safeParse(await response.json().catch(() => null));
  if (health.success) return health.data;
  const isGuarded = response.status >= 300 && response.status <= 403;
  const fix = isGuarded ? "Give its final address, and let webhooks past any sign-in in front of it." : DEPLOY;
  return `${url}/health answered ${response.status}, and not as mergejury does. ${fix}`;
}

function missingSecrets({ configured, problems, runtime }: Health, host: Administration | null): string[] {
  const put = WORDS[runtime].set;
  const { name = "", secretVariables = [] } = host?.platform ?? {};
  return [
    ...(host && !configured[name] ? [`It lacks the token or the server's URL. ${put(secretVariables[0] ?? "")}`] : []),
    // An invalid cap or price also turns the model off. `problems` then names the cause, which is not the key.
    ...(configured.model || problems.length > 0 ? [] : [`It has no model key. ${put("ANTHROPIC_API_KEY")}`]),
  ];
}

async function checkSecret(
  url: string,
  host: Administration,
  { runtime }: Health,
  context: CommandContext,
): Promise<Omit<Diagnosis, "subject">> {
  const words = WORDS[runtime];
  const { variables } = context.deployment;
  const name = host.platform.secretVariables.find((variable) => variable.endsWith("WEBHOOK_SECRET")) ?? "";
  if (!variables[name])
    return {
      state: "unknown",
      detail: `Set ${name} here to compare it with the one there, and to have the token and key there proved.`,
    };
  const request = { method: "POST", ...(await host.probe(variables)) };
  const response = await send(`${url}/webhooks/${host.platform.name}`, request, context.shell.network);
  const answer = typeof response === "string" ? response : response.status;
  if (answer === 200) return { state: "ok", detail: `It accepts a delivery made with ${name}.` };
  const detail =
    answer === 401
      ? `Its secret is not the ${name} set here (401). Give it this value, then run mergejury setup. ${words.set(name)}`
      : `A test delivery failed (${answer}). Let POST requests reach it, and ${words.log}`;
  return { state: "failed", detail };
}

/** Returns the response, or the reason that the request failed. */
export async function send(
  url: string,
  init: RequestInit,
  { fetch, signal }: Required<Network>,
  timeoutMs = TIMEOUT_MS,
): Promise<Response | string> {
  try {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]);
    return await fetch(url, { ...init, redirect: "manual", signal: limited });
  } catch (error) {
    signal.throwIfAborted();
    return (error as Error).message;
  }
}
