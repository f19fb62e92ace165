import { openCheckout } from "../../../platforms/git/index.ts";
import type { LoadedSettings } from "../../config/load.ts";
import { missingPrice } from "../../model/budget/prices.ts";
import type { Endpoint } from "../../model/providers/endpoint.ts";
import { probeModel } from "../../model/providers/probe.ts";
import { repositoryFinder } from "../../node/hosts.ts";
import { type Diagnosis, HostError } from "../../ports/platform.ts";
import type { Repository } from "../../ports/repository.ts";
import { openWorkspace } from "../../review/input/workspace.ts";
import type { CommandContext } from "../context/context.ts";

const NO_REPOSITORY: Repository = {
  readFiles: async () => new Map(),
  listFiles: async () => ({ paths: [], partial: false }),
  snapshot: async () => ({ files: new Map(), partial: false }),
};

/** Checks the settings and each model that they name. It uses the local key, as the Worker's cannot be read. */
export async function diagnoseModels(context: CommandContext, hasWorker: boolean): Promise<Diagnosis[]> {
  const { endpoint, secondOpinion, problems } = context.deployment;
  const { settings, warnings } = await localSettings(context);
  const found: Diagnosis[] = [
    ...problems.map((detail): Diagnosis => ({ subject: "Variables", state: "failed", detail })),
    ...warnings.map(({ file, message }): Diagnosis => ({ subject: `${file}`, state: "failed", detail: message })),
  ];
  if (typeof endpoint !== "string") {
    for (const model of new Set([settings.model, settings.strong_model])) {
      found.push(await tryModel(endpoint, model, context));
      // With a bad key, the next model would only repeat the error.
      if (found.at(-1)?.state === "failed") break;
    }
  } else if (!problems.includes(endpoint)) {
    const detail = `ANTHROPIC_API_KEY is not set here. Set it${hasWorker ? " to the Worker's key, to try that" : ""}.`;
    found.push({ subject: "Model", state: hasWorker ? "unknown" : "failed", detail });
  }
  if (secondOpinion) found.push(await tryModel(secondOpinion.endpoint, secondOpinion.model, context));
  return found;
}

async function tryModel(endpoint: Endpoint, model: string, { deployment, shell }: CommandContext): Promise<Diagnosis> {
  const diagnosis = await probeModel(endpoint, model, shell.network);
  const lacksPrice = diagnosis.state === "ok" && !deployment.prices.has(model);
  return lacksPrice ? { ...diagnosis, state: "failed", detail: missingPrice(model) } : diagnosis;
}

/** REVIEW_CONFIG, overridden by the last commit's settings if the current folder is in a checkout. */
async function localSettings(context: CommandContext): Promise<LoadedSettings> {
  const local = await openCheckout(context.shell.cwd)
    .then((checkout) => checkout.load({ kind: "scan" }))
    .catch((error) => (error instanceof HostError ? null : Promise.reject(error)));
  const commit = local?.background.targetCommit ?? "";
  const { loaded } = await openWorkspace({
    repository: local?.repository ?? NO_REPOSITORY,
    revision: { base: commit, head: commit },
    targetCommit: commit,
    reviewConfig: context.deployment.reviewConfig,
    repositoryNamed: repositoryFinder(context.deployment.variables, context.shell.network),
  });
  return loaded;
}
