import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { commandBundle } from "../sandbox/bundle.ts";
import { serve } from "../sandbox/serve.ts";
import { checkout, scriptedModel, TAX } from "./harness.ts";

mkdirSync(".build", { recursive: true });
const bin = mkdtempSync(resolve(".build", "cli-"));
afterAll(() => rmSync(bin, { recursive: true }));

beforeAll(() => {
  const command = commandBundle();
  writeFileSync(join(bin, "mergejury"), `#!/bin/sh\nexec "${process.execPath}" "${command}" "$@"\n`, { mode: 0o755 });
});

/** A checkout in which real processes reach the model over HTTP. */
async function open() {
  const [{ repository, at }, served] = [checkout(), await serve()];
  onTestFinished(() => served.stop());
  const model = scriptedModel([TAX], served.url);
  served.handlers.push(...model.handlers);
  function start(command: string, ...args: string[]) {
    const env = { PATH: bin + delimiter + process.env.PATH, HOME: bin, ...model.variables };
    const child = spawn(command, args, { cwd: repository.path, env });
    return { child, ended: Promise.all([once(child, "close").then(([code]) => code), text(child.stdout)]) };
  }
  return { repository, at, model, start };
}

it("hangs up on the model at Ctrl-C", async () => {
  const { model, start } = await open();
  model.respond = () => ({ fault: "stall" });
  const { child, ended } = start("mergejury", "review", "--json");
  await vi.waitUntil(() => model.requests.length > 1, { timeout: 60_000 });
  child.kill("SIGINT");
  expect(await ended).toEqual([130, ""]);
  await vi.waitUntil(() => model.requests.every(({ aborted }) => aborted), { timeout: 60_000 });
});

it("stops a push with the documented hook, and then reviews only what the remote lacks", async () => {
  const { repository, at, model, start } = await open();
  const [, hook] = /```sh\n(#!\/bin\/sh\n.*?)```/s.exec(readFileSync("docs/ci.md", "utf8"));
  repository.git("init", "--quiet", "--bare", ".git/remote");
  mkdirSync(at(".git/hooks"));
  writeFileSync(at(".git/hooks/pre-push"), hook, { mode: 0o755 });
  const push = (...args) => start("git", "push", ".git/remote", ...args).ended;
  expect(await push("feature")).toEqual([1, expect.stringContaining("Merge gate: BLOCK")]);
  await push("--no-verify", "feature");
  repository.commit("feature", { "README.md": "# The shop\n" });
  expect(await push("feature")).toEqual([0, expect.stringMatching(/1 file.*Merge gate: CLEAR/s)]);
  model.requests.length = 0;
  expect([await push(":feature"), model.requests]).toEqual([[0, ""], []]);
});
