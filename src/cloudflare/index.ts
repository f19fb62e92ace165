import type { Hono } from "hono";
import { PLATFORMS } from "../../platforms/index.ts";
import { readDeployment, variablesOf } from "../config/deployment.ts";
import { createApp } from "../server/app.ts";
import type { HistoryAnswer } from "../server/history/history.ts";
import { mergeRequestName } from "../server/queue.ts";
import { jsonLog } from "../server/runtime.ts";
import { checkCredentials } from "../server/self-check.ts";
import { type Environment, historyIn, NETWORK } from "./objects.ts";

export { HistoryObject, LedgerObject, MergeRequestObject, RepositoryObject } from "./objects.ts";

const apps = new WeakMap<Environment, Hono>();

function appFor(environment: Environment): Hono {
  const deployment = readDeployment(variablesOf(environment), PLATFORMS);
  const log = jsonLog(deployment.secrets, console.log);
  for (const problem of deployment.problems) log("a variable is wrong", { problem });
  const history = historyIn(environment, deployment);
  return createApp({
    deployment,
    platforms: PLATFORMS,
    log,
    history: history ? { read: async (query) => (await history().read(query)) as HistoryAnswer } : undefined,
    async selfCheck(platform) {
      // The object is where LOCATION_HINT puts the reviews, so the model sees the same region.
      const fromObject = await history?.()
        .selfCheck(platform)
        .catch(() => null);
      const setting = { deployment, platforms: PLATFORMS, network: NETWORK, now: Date.now };
      return fromObject ?? (await checkCredentials(platform, setting)).map(({ diagnosis }) => diagnosis);
    },
    enqueue(platform, event) {
      const { locationHint } = deployment;
      return environment.MERGE_REQUESTS.getByName(mergeRequestName(platform, event.address), { locationHint }).accept(
        platform,
        event,
      );
    },
  });
}

export default {
  fetch(request, environment) {
    const app = apps.get(environment) ?? appFor(environment);
    apps.set(environment, app);
    return app.fetch(request);
  },
} satisfies ExportedHandler<Environment>;
