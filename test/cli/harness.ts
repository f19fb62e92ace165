import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { getResponse, type RequestHandler } from "msw";
import { expect, onTestFinished } from "vitest";
import { run } from "../../src/cli/program.ts";
import { repositoryOf } from "../e2e/repository.ts";
import { reported } from "../e2e/stage.ts";
import type { Files } from "../sandbox/git-repository.ts";
import { createFakeMessages, type ModelRequest, type Scripted } from "../sandbox/messages/index.ts";
import type { Interference } from "../sandbox/worker.ts";

export const BASE = { "src/cart.ts": "export const total = price;\n", "README.md": "# Shop\n" };
export const HEAD = { "src/cart.ts": "export const total = price;\nexport const tax = total * 19;\n" };
export const TAX = reported("src/cart.ts", "export const tax = total * 19;", {
  title: "The tax is a hundred times too high",
  severity: "CRITICAL",
  replacement: "export const tax = total * 0.19;",
});

export interface Setting {
  cwd?: string;
  home?: string;
  variables?: Record<string, string>;
  handlers?: RequestHandler[];
  interfere?: Interference;
  signal?: AbortSignal;
  terminal?: boolean;
  /** The keys that answer each question in turn. */
  keys?: string[];
}

/** Runs a command line in this process. Its requests end at `handlers`, and it never really waits. */
export async function mergejury(line: string | string[], setting: Setting = {}) {
  const { cwd = "/", home = "/nonexistent", variables = {}, handlers = [], interfere, keys = [] } = setting;
  const stream = () => Object.assign(new PassThrough(), { isTTY: setting.terminal, columns: 80 });
  const [stdin, stdout, stderr] = [Object.assign(stream(), { setRawMode() {} }), stream(), stream()];
  const seen = { stdout: "", stderr: "", requests: [] as string[], waits: [] as number[] };
  stdout.on("data", (chunk) => (seen.stdout += chunk));
  stderr.on("data", (chunk) => {
    seen.stderr += chunk;
    if (/◆.*What should be done/.test(chunk)) setImmediate(() => stdin.write(keys.shift()));
  });
  const network = {
    signal: setting.signal ?? new AbortController().signal,
    sleep: async (milliseconds) => void seen.waits.push(milliseconds),
    async fetch(url, init) {
      const request = new Request(url, init);
      seen.requests.push(`${request.method} ${url}`);
      const pass = async () => (await getResponse(handlers, request)) ?? Promise.reject(new TypeError("fetch failed"));
      return (await interfere?.(request, pass)) ?? pass();
    },
  };
  const args = Array.isArray(line) ? line : line.split(" ");
  const code = await run(args, { cwd, home, variables, stdin, stdout, stderr, network });
  return { code, ...seen, json: () => JSON.parse(seen.stdout) };
}

/** `general` or `quick` reports `findings`. A verifier doubts those whose title says "Doubtful". */
export function scriptedModel(findings: unknown[], url?: string) {
  const respond = ({ role, task, text }: ModelRequest): Scripted => {
    if (role === "dedup") return { json: { groups: [] } };
    const verdict = task.includes("Doubtful") ? "UNCERTAIN" : "CONFIRMED";
    if (role === "verifier") return { json: { reason: "Traced in the code.", verdict } };
    const [, path, line] = /^=== (.*) \(.*\)\n(\d+)?/m.exec(text) ?? [];
    const strengths = [{ text: "The names are clear.", path, line: Number(line ?? 1) }];
    const own = ["general", "quick", "scan-1"].includes(role) ? findings : [];
    return { json: { summary: "It adds the tax.", scope_check: null, mentoring: null, findings: own, strengths } };
  };
  return createFakeMessages({ url, respond });
}

/** A repository on its `feature` branch, and the command line inside it. */
export function checkout(findings: unknown[] = [], head: Files = HEAD, base: Files = BASE) {
  const repository = repositoryOf(base, head);
  const model = scriptedModel(findings);
  onTestFinished(() => {
    repository.remove();
    expect(model.violations).toEqual([]);
  });
  const cli = (line: string | string[], setting: Setting = {}) =>
    mergejury(line, {
      cwd: repository.path,
      handlers: model.handlers,
      ...setting,
      variables: { ...model.variables, ...setting.variables },
    });
  return { repository, model, cli, at: (path: string) => join(repository.path, path) };
}

/** Every file under a folder, those of git too, with its mode and a digest of its bytes. */
export function fingerprints(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => lstatSync(join(folder, name)).isFile());
  const print = (path) => `${lstatSync(path).mode} ${createHash("sha1").update(readFileSync(path)).digest("hex")}`;
  return Object.fromEntries(files.map((name) => [name, print(join(folder, name))]));
}
