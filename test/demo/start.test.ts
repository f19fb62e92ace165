import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { serve } from "../sandbox/serve.ts";
import { replayer } from "./replay.ts";

async function start(variables, ...args) {
  const env = { ...process.env, ANTHROPIC_API_KEY: "", ...variables };
  return (await promisify(execFile)(process.execPath, ["test/run.mjs", "test/demo/main.ts", ...args], { env })).stdout;
}

test("without a key, the sample is replayed and the output says so", async () => {
  const output = await start({}, "--host", "azure-devops");
  expect(output).toContain("replays model-written replies");
  expect(output.match(/Thread on \S+/g)).toEqual([
    "Thread on src/orders/refund.ts:14-16",
    "Thread on src/orders/returns.ts:7",
    "Thread on src/routes.ts:21",
  ]);
  expect(output).toContain("Refund rules");
  expect(output).toMatch(/author: The bank rejects.*bot: A verifier checked.*not tied to the charge/s);
  expect(output.match(/in the FIX_LIST: \d/g)).toEqual(["in the FIX_LIST: 2", "in the FIX_LIST: 1"]);
});

test("with a key, the Worker's requests go to the model's own address", async () => {
  const server = await serve();
  onTestFinished(() => server.stop());
  const model = createFakeMessages({ url: server.url, respond: replayer() });
  server.handlers.push(...model.handlers);
  const output = await start(model.variables);
  expect(output).toContain(`the reviewers are Claude, at ${server.url}`);
  expect(output).toContain("Dispatched: 9 of 9 returned");
  expect(model.requests.map(({ role }) => role)).toContain("verifier");
  expect(model.violations).toEqual([]);
});
