import { openCheckout } from "../../../platforms/git/index.ts";
import { missingPrice, priceOf } from "../../model/budget/prices.ts";
import { type Probe, probeModel } from "../../model/probe.ts";
import type { Endpoint } from "../../model/providers/endpoint.ts";
import { cloudInVariables } from "../../model/providers/index.ts";
import { namesOf } from "../../model/providers/model-ids.ts";
import { repositoryFinder } from "../../node/hosts.ts";
import { type Diagnosis, HostError } from "../../ports/platform.ts";
import { openWorkspace, type Workspace } from "../../review/input/workspace.ts";
import { replySchema } from "../../review/panel/reply.ts";
import { repositoryTools } from "../../review/tools/tools.ts";
import { NO_REPOSITORY } from "../../server/self-check.ts";
import type { CommandContext } from "../context/context.ts";

/** Checks the settings and each model that they name. It uses the local key, as the Worker's cannot be read. */
export async function diagnoseModels(context: CommandContext, hasWorker: boolean): Promise<Diagnosis[]> {
  const { endpoint, secondOpinion, problems } = context.deployment;
  const workspace = await localWorkspace(context);
  const { settings, warnings, reviewerOptions } = workspace.loaded;
  const asReviewer = { effort: settings.effort, schema: replySchema, tools: repositoryTools(workspace, []) };
  const found: Diagnosis[] = [
    ...problems.map((detail): Diagnosis => ({ subject: "Variables", state: "failed", detail })),
    ...warnings.map(({ file, message }): Diagnosis => ({ subject: `${file}`, state: "failed", detail: message })),
  ];
  if (typeof endpoint !== "string") {
    const ownModels = Object.values(reviewerOptions).flatMap(({ model }) => model ?? []);
    for (const model of new Set([settings.model, settings.strong_model, ...ownModels])) {
      found.push(await tryModel(endpoint, { ...asReviewer, model }, context));
      // With a bad key, the next model would only repeat the error.
      if (found.at(-1)?.state === "failed") break;
    }
  } else if (!problems.includes(endpoint)) {
    const cloud = cloudInVariables(context.deployment.variables);
    const orCloud = cloud ? `Or set MODEL_PROVIDER to ${cloud}.` : "For a cloud, set MODEL_PROVIDER and its variables.";
    const detail = `ANTHROPIC_API_KEY is not set here. Set it${hasWorker ? " to the Worker's key, to try that" : ""}. ${orCloud}`;
    found.push({ subject: "Model", state: hasWorker ? "unknown" : "failed", detail });
  }
  if (secondOpinion)
    found.push(await tryModel(secondOpinion.endpoint, { ...asReviewer, model: secondOpinion.model }, context));
  return found;
}

async function tryModel(endpoint: Endpoint, probe: Probe, { deployment, shell }: CommandContext): Promise<Diagnosis> {
  const diagnosis = await probeModel(endpoint, probe, shell.network);
  const lacksPrice = diagnosis.state === "ok" && !priceOf(deployment.prices, namesOf(endpoint, probe.model).priceNames);
  return lacksPrice ? { ...diagnosis, state: "failed", detail: missingPrice(probe.model) } : diagnosis;
}

/** Its settings are REVIEW_CONFIG, overridden by the last commit's settings if the current folder is in a checkout. */
async function localWorkspace(context: CommandContext): Promise<Workspace> {
  const local = await openCheckout(context.shell.cwd)
    .then((checkout) => checkout.load({ kind: "scan" }))
    .catch((error) => (error instanceof HostError ? null : Promise.reject(error)));
  const commit = local?.background.targetCommit ?? "";
  return openWorkspace({
    repository: local?.repository ?? NO_REPOSITORY,
    revision: { base: commit, head: commit },
    targetCommit: commit,
    reviewConfig: context.deployment.reviewConfig,
    repositoryNamed: repositoryFinder(context.deployment.variables, context.shell.network),
  });
}
