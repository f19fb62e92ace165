import { openCheckout } from "../../../platforms/git/index.ts";
import type { LoadedSettings } from "../../config/load.ts";
import type { Endpoint } from "../../model/endpoint.ts";
import { missingPrice } from "../../model/prices.ts";
import { probeModel } from "../../model/probe.ts";
import { type Diagnosis, HostError, type Repository } from "../../platform.ts";
import { openWorkspace } from "../../review/workspace.ts";
import { repositoryFinder } from "../hosts.ts";
import type { Session } from "../session.ts";

const NO_REPOSITORY: Repository = {
  readFiles: async () => new Map(),
  listFiles: async () => ({ paths: [], partial: false }),
  snapshot: async () => ({ files: new Map(), partial: false }),
};

/** The settings, and each model that they name. A Worker does not lend out its key, so the one set here is tried. */
export async function diagnoseModels(session: Session, hasWorker: boolean): Promise<Diagnosis[]> {
  const { endpoint, secondOpinion, problems } = session.deployment;
  const { settings, warnings } = await settingsHere(session);
  const found: Diagnosis[] = [
    ...problems.map((detail): Diagnosis => ({ subject: "Variables", state: "failed", detail })),
    ...warnings.map(({ file, message }): Diagnosis => ({ subject: `${file}`, state: "failed", detail: message })),
  ];
  if (typeof endpoint !== "string") {
    for (const model of new Set([settings.model, settings.strong_model])) {
      found.push(await tryModel(endpoint, model, session));
      // A bad key would fail the next one in the same words.
      if (found.at(-1)?.state === "failed") break;
    }
  } else if (!problems.includes(endpoint)) {
    const detail = `ANTHROPIC_API_KEY is not set here. Set it${hasWorker ? " to the Worker's key, to try that" : ""}.`;
    found.push({ subject: "Model", state: hasWorker ? "unknown" : "failed", detail });
  }
  if (secondOpinion) found.push(await tryModel(secondOpinion.endpoint, secondOpinion.model, session));
  return found;
}

async function tryModel(endpoint: Endpoint, model: string, { deployment, shell }: Session): Promise<Diagnosis> {
  const diagnosis = await probeModel(endpoint, model, shell.network);
  const lacksPrice = diagnosis.state === "ok" && !deployment.prices.has(model);
  return lacksPrice ? { ...diagnosis, state: "failed", detail: missingPrice(model) } : diagnosis;
}

/** REVIEW_CONFIG, under the last commit's settings if the current folder is in a checkout. */
async function settingsHere(session: Session): Promise<LoadedSettings> {
  const local = await openCheckout(session.shell.cwd)
    .then((checkout) => checkout.load({ kind: "scan" }))
    .catch((error) => (error instanceof HostError ? null : Promise.reject(error)));
  const commit = local?.background.targetCommit ?? "";
  const { loaded } = await openWorkspace({
    repository: local?.repository ?? NO_REPOSITORY,
    revision: { base: commit, head: commit },
    targetCommit: commit,
    reviewConfig: session.deployment.reviewConfig,
    repositoryNamed: repositoryFinder(session),
  });
  return loaded;
}
