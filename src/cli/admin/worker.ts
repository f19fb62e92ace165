import { InvalidArgumentError } from "commander";
import * as z from "zod";
import type { Administration, Diagnosis, Network } from "../../ports/platform.ts";
import type { CommandContext } from "../context/context.ts";
import { isWebAddress } from "../context/hosts.ts";

const TIMEOUT_MS = 15_000;
const DEPLOY = "Deploy it with npx wrangler deploy, and give --worker the address which that prints.";

const healthSchema = z.object({
  name: z.literal("mergejury"),
  version: z.string(),
  configured: z.record(z.string(), z.boolean()),
  problems: z.array(z.string()).catch([]),
});
type Health = z.infer<typeof healthSchema>;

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
  const subject = "Worker";
  const health = await readHealth(url, context.shell.network);
  if (typeof health === "string") return [{ subject, state: "failed", detail: health }];
  const faults = [...missingSecrets(health, host), ...health.problems];
  return [
    { subject, state: "ok", detail: `Version ${health.version} answers at ${url}.` },
    ...faults.map((detail): Diagnosis => ({ subject: "Worker's variables", state: "failed", detail })),
    // The secret goes only to an address that has answered as the Worker.
    ...(host ? [{ subject: "Worker's secret", ...(await checkSecret(url, host, context)) }] : []),
  ];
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

function missingSecrets({ configured, problems }: Health, host: Administration | null): string[] {
  const put = (name = ""): string => `Run: npx wrangler secret put ${name}`;
  const { name = "", secretVariables = [] } = host?.platform ?? {};
  return [
    ...(host && !configured[name] ? [`It lacks the token or the server's URL. ${put(secretVariables[0])}`] : []),
    // An invalid cap or price also turns the model off. `problems` then names the cause, which is not the key.
    ...(configured.model || problems.length > 0 ? [] : [`It has no model key. ${put("ANTHROPIC_API_KEY")}`]),
  ];
}

async function checkSecret(
  url: string,
  host: Administration,
  context: CommandContext,
): Promise<Omit<Diagnosis, "subject">> {
  const { variables } = context.deployment;
  const name = host.platform.secretVariables.find((variable) => variable.endsWith("WEBHOOK_SECRET")) ?? "";
  if (!variables[name]) return { state: "unknown", detail: `Set ${name} here to compare it with the Worker's.` };
  const request = { method: "POST", ...(await host.probe(variables)) };
  const response = await send(`${url}/webhooks/${host.platform.name}`, request, context.shell.network);
  const answer = typeof response === "string" ? response : response.status;
  if (answer === 200) return { state: "ok", detail: `It accepts a delivery made with ${name}.` };
  const detail =
    answer === 401
      ? `Its secret is not the ${name} set here (401). Run npx wrangler secret put ${name} with this value, then mergejury setup.`
      : `A test delivery failed (${answer}). Let POST requests reach the Worker, and read its log: npx wrangler tail`;
  return { state: "failed", detail };
}

/** Returns the response, or the reason that the request failed. */
async function send(url: string, init: RequestInit, { fetch, signal }: Required<Network>): Promise<Response | string> {
  try {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
    return await fetch(url, { ...init, redirect: "manual", signal: limited });
  } catch (error) {
    signal.throwIfAborted();
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    return cause?.code ?? cause?.message ?? message;
  }
}
