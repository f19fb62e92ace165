import { writeFileSync } from "node:fs";
import { relative } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { type ReviewInput, review, UsageError } from "../../src/index.ts";
import { serve } from "../sandbox/serve.ts";
import { checkout, HEAD, scriptedModel, TAX } from "./harness.ts";

async function open(findings = [TAX]) {
  const [local, served] = [checkout(findings, { ...HEAD, "README.md": "# The shop\n" }), await serve()];
  const model = scriptedModel(findings, served.url);
  served.handlers.push(...model.handlers);
  vi.stubEnv("HOME", local.at("nobody"));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await served.stop();
  });
  const call = (input: ReviewInput) => review({ cwd: local.repository.path, variables: model.variables, ...input });
  return { ...local, model, call };
}

test.each<[ReviewInput, string]>([
  [{ base: "main", head: "feature" }, "--base main --head feature"],
  [{ depth: "deep", threshold: 95, paths: ["src"] }, "--deep --threshold 95 src"],
  [{ scope: "scan" }, "--scan"],
])("%j gives the JSON of %s", async (input, flags) => {
  const { call, cli } = await open([{ ...TAX, problem: "It holds sandbox-model-key." }]);
  const [result, printed] = [await call(input), (await cli(`review --json ${flags}`)).json()];
  // What is read from the cache depends on which request arrives first.
  expect(result).toEqual({ ...printed, usage: expect.objectContaining({ calls: printed.usage.calls }) });
  expect(result.gate).toBe("BLOCK");
  expect(JSON.stringify(result)).not.toContain("sandbox-model-key");
});

test("reads process.env and uncommitted work by default, with paths from a relative folder", async () => {
  const { at, model } = await open();
  for (const [name, value] of Object.entries(model.variables)) vi.stubEnv(name, value);
  writeFileSync(at("src/new.ts"), "export const one = 1;\n");
  const input = { cwd: relative(".", at("src")), paths: ["new.ts", "cart.ts"] };
  expect(await review(input)).toMatchObject({ gate: "BLOCK", summary: { critical: 1 } });
  expect(model.requests[0].text).toContain("export const one = 1;");
  expect((await review({ ...input, variables: process.env })).gate).toBe("BLOCK");
});

test("without a key the result is incomplete, and a wrong variable is a notice", async () => {
  const [{ call }, onNotice] = [await open(), vi.fn()];
  expect((await call({ variables: { MAX_USD_PER_DAY: "much" }, onNotice })).complete).toBe(false);
  expect(onNotice).toHaveBeenCalledWith(expect.stringContaining("MAX_USD_PER_DAY"));
});

test("waits as long as the model asks, until the signal fires", async () => {
  const [{ call, model }, stop, notices] = [await open(), new AbortController(), []];
  model.respond = () => ({ status: 429, headers: { "retry-after": "600" } });
  const onNotice = (notice) => {
    notices.push(notice);
    setImmediate(() => stop.abort(new Error("Enough.")));
  };
  await expect(call({ signal: stop.signal, onNotice })).rejects.toThrow("Enough.");
  expect(notices).toEqual([expect.stringMatching(/Trying again in \d{3} s/)]);
});

test("bad input is named, before any model call", async () => {
  const { call, at, model } = await open();
  const cases: [object, RegExp][] = [
    [{ bsae: "main" }, /cwd, base, head.*"bsae"/],
    [{ base: "" }, /base\. It is empty/],
    [{ threshold: 101 }, /threshold.*100/],
    [{ depth: "full" }, /depth.*"deep"/],
    [{ paths: "src" }, /paths.*array/],
    [{ variables: { MAX_USD_PER_REVIEW: 3 } }, /variables\.MAX_USD_PER_REVIEW.*string/],
    [{ scope: "staged", head: "feature" }, /"staged" takes no head/],
    [{ paths: ["lib"] }, /"lib".*path in the repository/],
    [{ rule: "none.json" }, /"none.json" cannot be read/],
    [{ head: "nowhere" }, /"nowhere" is no branch/],
    [{ cwd: at("missing") }, /missing cannot be opened/],
  ];
  for (const [input, message] of cases) await expect(call(input)).rejects.toThrow(message);
  await expect(review("main" as never)).rejects.toThrow(UsageError);
  expect(model.requests).toEqual([]);
});
