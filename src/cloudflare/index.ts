import type { Hono } from "hono";
import { PLATFORMS } from "../../platforms/index.ts";
import { readDeployment, variablesOf } from "../config/deployment.ts";
import { createApp } from "../server/app.ts";
import { mergeRequestName } from "../server/queue.ts";
import { jsonLog } from "../server/runtime.ts";
import type { Environment } from "./objects.ts";

export { LedgerObject, MergeRequestObject, RepositoryObject } from "./objects.ts";

const apps = new WeakMap<Environment, Hono>();

function appFor(environment: Environment): Hono {
  const deployment = readDeployment(variablesOf(environment), PLATFORMS);
  const log = jsonLog(deployment.secrets, console.log);
  for (const problem of deployment.problems) log("a variable is wrong", { problem });
  return createApp({
    deployment,
    platforms: PLATFORMS,
    log,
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
