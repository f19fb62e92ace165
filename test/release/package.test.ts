import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import * as z from "zod";
import { checkout, scriptedModel, TAX } from "../cli/harness.ts";
import { serve } from "../sandbox/serve.ts";
import { readSaved } from "./saved.ts";

const node = (args: string[], options = {}) => promisify(execFile)(process.execPath, args, options);
const released = readSaved("exports.json");
const ADDED_SINCE = ["UsageError", "review"];

// A user's project, with the built package installed. It is inside ours, so that the dependencies are found.
mkdirSync(".build", { recursive: true });
const project = mkdtempSync(resolve(".build", "release-"));
const at = (path: string) => join(project, path);
afterAll(() => rmSync(project, { recursive: true }));

beforeAll(async () => {
  await node(["build.mjs", at("node_modules/mergejury/dist")]);
  copyFileSync("package.json", at("node_modules/mergejury/package.json"));
  writeFileSync(at("package.json"), '{ "type": "module" }');
  for (const name of ["released.js", "released.ts"]) copyFileSync("test/release/program.txt", at(name));
  const [, today] = /## From code.*?```ts\n(.*?)```/s.exec(readFileSync("docs/cli.md", "utf8"));
  for (const name of ["today.js", "today.ts"]) writeFileSync(at(name), today);
});

test.each([
  ["released.js", "BLOCK", [TAX]],
  ["released.js", "CLEAR", []],
  ["today.js", "BLOCK", [TAX]],
])("the documented program %s prints %s", async (name, gate, findings) => {
  const [{ repository }, served] = [checkout(), await serve()];
  onTestFinished(() => served.stop());
  const model = scriptedModel(findings, served.url);
  served.handlers.push(...model.handlers);
  const env = { PATH: process.env.PATH, HOME: project, ...model.variables };
  const { stdout } = await node([at(name)], { cwd: repository.path, env });
  expect([stdout, model.violations]).toEqual([`${gate}\n`, []]);
});

test("every released value is exported, and no other by accident", async () => {
  const program = 'console.log(JSON.stringify(Object.keys(await import("mergejury"))))';
  const { stdout } = await node(["--input-type=module", "--eval", program], { cwd: project });
  expect(JSON.parse(stdout).sort()).toEqual([...released.values, ...ADDED_SINCE].sort());
  expect(readFileSync("src/index.ts", "utf8")).not.toMatch(/^export (type )?\*/m);
});

test("every released type is exported with its fields, and both programs compile", async () => {
  const uses = Object.entries<string>(released.types).map(([name, fields], index) => {
    const keys = fields ? `"${fields.replaceAll(" ", '" | "')}"` : "never";
    return `export type Use${index} = Pick<mergejury.${name}, ${keys}>;`;
  });
  writeFileSync(at("types.ts"), ['import type * as mergejury from "mergejury";', ...uses].join("\n"));
  writeFileSync(at("tsconfig.json"), JSON.stringify({ extends: resolve("tsconfig.json"), include: ["*.ts"] }));
  const { stdout } = await node(["node_modules/typescript/bin/tsc", "-p", project]).catch((failure) => failure);
  expect(stdout).toBe("");
});

// The saved schemas have the released types and required fields, and allow more fields.
test("the JSON and the FIX_LIST fit the released schemas", async () => {
  const doubtful = { ...TAX, evidence: "const total = price", title: "Doubtful total", replacement: null };
  const { cli } = checkout([TAX, doubtful], {
    "src/cart.ts": "const total = price;\nexport const tax = total * 19;\n",
  });
  const result = (await cli("review --json")).json();
  const report = (await cli("review --format markdown")).stdout;
  const fixList = parse(/^## FIX_LIST.*?\n```yaml\n(.*?)\n```/ms.exec(report)[1]);
  const problems = (name: string, data: unknown) => z.fromJSONSchema(readSaved(name)).safeParse(data).error?.issues;

  expect([result.findings.map(({ state }) => state).sort(), fixList.length]).toEqual([["disputed", "open"], 1]);
  expect(problems("result.schema.json", result)).toBeUndefined();
  expect(problems("fix-list.schema.json", fixList)).toBeUndefined();
  expect(problems("result.schema.json", { ...result, gate: undefined })).toHaveLength(1);
});

test("the Durable Objects keep their bindings, their classes and their first migration", () => {
  const toml = readFileSync("wrangler.toml", "utf8");
  const classes = {
    MERGE_REQUESTS: "MergeRequestObject",
    REPOSITORIES: "RepositoryObject",
    LEDGER: "LedgerObject",
  };
  for (const [binding, name] of Object.entries(classes)) {
    expect(toml).toContain(`[[durable_objects.bindings]]\nname = "${binding}"\nclass_name = "${name}"\n`);
  }
  expect(/\[\[migrations\]\]\n(.*\n.*)/.exec(toml)[1]).toBe(
    'tag = "v1"\nnew_sqlite_classes = ["MergeRequestObject", "RepositoryObject", "LedgerObject"]',
  );
  expect(toml).not.toMatch(/deleted_classes|renamed_classes/);
});
