import { expect, onTestFinished, test } from "vitest";
import { mergejury } from "../cli/harness.ts";
import { CLOUDS } from "../sandbox/clouds/index.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { RUNTIMES } from "../sandbox/runtimes.ts";
import { shop } from "../server/fixture.ts";
import { rightAnswer } from "../server/shop.ts";
import { SMALL_PANEL, shownOn } from "../server/world.ts";

const ONE_OF_EACH = ["Bedrock with a session", "Vertex", "Foundry with Entra"];

/** The other tests run every cloud on Node, so `serve` needs only one: a signature must survive its proxy. */
const CASES = RUNTIMES.flatMap(({ name, start }) =>
  ONE_OF_EACH.slice(0, name === "workerd" ? undefined : 1).map((cloud) => [name, cloud, start] as const),
);

test.each(CASES)("%s reviews through %s", async (_, name, start) => {
  const [host, cloud] = [HOSTS[0].create(shop), CLOUDS[name](rightAnswer)];
  cloud.allowsStructuredOutput = name !== "Vertex";
  const mergeRequest = host.open({ source: "feature", sourceCommit: shop.heads[0] });
  const worker = await start({
    variables: { ...host.variables, ...cloud.variables, REVIEW_CONFIG: SMALL_PANEL },
    handlers: [...host.handlers, ...cloud.handlers],
  });
  onTestFinished(worker.stop);
  expect(await (await worker.fetch("/health")).json()).toMatchObject({ configured: { model: true }, problems: [] });
  await worker.deliver(mergeRequest.opened);
  await worker.settle();
  const shown = shownOn(mergeRequest);
  expect(shown).toMatchObject({ gate: "BLOCK", threads: { length: 2 } });
  expect(shown.report.includes("JSON was asked for in the prompt")).toBe(name === "Vertex");
  expect([cloud.formatRefusals, cloud.model.violations]).toEqual([name === "Vertex" ? 1 : 0, []]);
  expect(cloud.tokens.size).toBe(name.startsWith("Bedrock") ? 0 : 1);
  expect(JSON.stringify([worker.logs, shown.comments])).not.toMatch(/minted-|made.up/);
});

test.each(ONE_OF_EACH)("doctor tries the default models on %s, and names a missing variable", async (name) => {
  const [host, cloud] = [HOSTS[0].create(shop), CLOUDS[name]()];
  const doctor = async (changes) => {
    const variables = { ...host.variables, ...cloud.variables, ...changes };
    const handlers = [...host.handlers, ...cloud.handlers];
    return (await mergejury(["doctor", host.projectUrl], { variables, handlers })).stdout;
  };
  expect(await doctor({})).toMatch(/^ok +Model claude-sonnet-5-6.*\nok +Model claude-opus-5-6/m);
  const lacking = await doctor({ AWS_REGION: "", CLOUD_ML_REGION: "", AZURE_TENANT_ID: "" });
  expect(lacking).toMatch(/Variables.*(AWS_REGION|CLOUD_ML_REGION|AZURE_TENANT_ID)/);
  expect(lacking).not.toContain("ANTHROPIC_API_KEY");
  expect(await doctor({ MODEL_PROVIDER: "" })).toContain(`set MODEL_PROVIDER to ${cloud.variables.MODEL_PROVIDER}`);
});
