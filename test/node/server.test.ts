import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { MAX_WEBHOOK_BYTES } from "../../src/server/app.ts";
import { mergejury } from "../cli/harness.ts";
import { commandBundle } from "../sandbox/bundle.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { startServer } from "../sandbox/node-server.ts";
import { serve } from "../sandbox/serve.ts";
import { shop } from "../server/fixture.ts";
import { rightAnswer } from "../server/shop.ts";
import { SMALL_PANEL, shownOn } from "../server/world.ts";

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "mergejury-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return (...names: string[]) => join(folder, ...names);
}

const inChunks = (body: string) => ({ body: new Blob([body]).stream(), duplex: "half" as const });

test("a server from its secrets file, through a backup and SIGTERM in mid-review, to the next start", async () => {
  const [at, fake, model] = [temporaryFolder(), HOSTS[0].create(shop), createFakeMessages()];
  const variables = { ...fake.variables, ...model.variables, REVIEW_CONFIG: SMALL_PANEL };
  writeFileSync(at("secrets.json"), JSON.stringify(variables));
  const command = [process.execPath, commandBundle(), "serve", "--secrets-file", at("secrets.json")];
  const start = async (persist: string) => {
    const server = await startServer({
      variables: {},
      handlers: [...fake.handlers, ...model.handlers],
      command,
      persist,
    });
    onTestFinished(server.stop);
    return server;
  };
  const first = await start(at("data"));
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await (await first.fetch("/health")).json()).toMatchObject({
    runtime: "node",
    configured: { gitlab: true, model: true },
  });

  // A reverse proxy may pass a body on without its length.
  const mergeRequest = fake.open({ source: "feature", sourceCommit: shop.heads[0] });
  const { path, headers, body } = mergeRequest.opened;
  const post = async (text: string) => (await first.fetch(path, { method: "POST", headers, ...inChunks(text) })).status;
  model.respond = (request) => (request.role === "verifier" ? { fault: "stall" } : rightAnswer(request));
  expect([await post(body), await post(" ".repeat(MAX_WEBHOOK_BYTES + 1))]).toEqual([202, 413]);
  await vi.waitUntil(() => model.requests.some(({ role }) => role === "verifier"), 100_000);

  expect(await mergejury(["serve", "--port", "0", "--data", at("data")])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^mergejury: Another mergejury serve is using .*data\. Stop it/),
  });

  const [, backUp] = /sqlite3 \S+ "(VACUUM INTO) /.exec(readFileSync("docs/deployment.md", "utf8"));
  const reader = new Database(at("data", "mergejury.db"));
  reader.exec(`${backUp} '${at("backup.db")}'`);
  reader.close();

  await first.stop();
  expect(await first.exitCode).toBe(0);
  expect(first.logs.slice(-2)).toMatchObject([{ reason: "The server is stopping." }, { message: "stopped" }]);

  // After a clean stop the one file holds everything.
  mkdirSync(at("copy"));
  copyFileSync(at("data", "mergejury.db"), at("copy", "mergejury.db"));
  model.respond = rightAnswer;
  model.requests.length = 0;
  const second = await start(at("copy"));
  await vi.waitUntil(() => second.logs.some(({ outcome }) => outcome), 100_000);
  const published = { gate: "BLOCK", reports: { length: 1 }, threads: { length: 2 } };
  expect(shownOn(mergeRequest)).toMatchObject(published);
  expect(model.requests.map(({ role }) => role)).toEqual(["verifier", "verifier"]);
  expect(second.logs.map(({ message }) => message)).not.toContain("attempt ended early");

  // The backup still holds the job, which finds that its comments are there.
  mkdirSync(at("restored"));
  copyFileSync(at("backup.db"), at("restored", "mergejury.db"));
  const third = await start(at("restored"));
  await vi.waitUntil(() => third.logs.some(({ outcome }) => outcome === "done"), 100_000);
  expect([shownOn(mergeRequest), fake.violations]).toMatchObject([published, []]);

  // doctor says nothing of Cloudflare, and the server can try its own token and key.
  const doctor = await mergejury(["doctor", fake.projectUrl, "--worker", third.url], {
    variables: { ...variables, GITLAB_WEBHOOK_SECRET: "another" },
    handlers: [...fake.handlers, ...model.handlers],
    interfere: (request) => (request.url.startsWith(third.url) ? fetch(request) : undefined),
  });
  expect(doctor.stdout).toMatch(/^FAILED .*Server.*GITLAB_WEBHOOK_SECRET.*restart/m);
  expect(doctor.stdout).not.toMatch(/Worker|wrangler/);
  const { checks } = await (await third.fetch("/check/gitlab", { method: "POST", headers, body })).json();
  expect(checks).toMatchObject([{ state: "ok" }, { state: "ok" }]);

  const logged = JSON.stringify([first, second, third].map(({ logs }) => logs));
  expect(logged).not.toMatch(/unhandled error|"runtime"/);
  for (const name of ["GITLAB_TOKEN", "ANTHROPIC_API_KEY"]) expect(logged).not.toContain(variables[name]);
});

test("when its file cannot grow, it refuses the webhook, says why and exits", async () => {
  const fake = HOSTS[0].create(shop);
  const command = ["sh", "-c", 'ulimit -f 1000 && exec "$@"', "sh", process.execPath, commandBundle(), "serve"];
  const server = await startServer({ ...fake, command });
  onTestFinished(server.stop);
  // The first job waits for the host, so only the webhooks write.
  server.interfere = () => new Promise(() => undefined);
  const mergeRequest = fake.open({ source: "feature" });
  await server.deliver(mergeRequest.opened);
  await vi.waitUntil(() => server.requests.some((request) => request.includes("merge_requests")), 100_000);
  const answers = [];
  while (answers.length < 15 && answers.at(-1) !== 503) {
    answers.push((await server.deliver(mergeRequest.comment("member", `/review ${"x".repeat(90_000)}`))).status);
  }
  expect(answers.join(" ")).toMatch(/^(202 )+503$/);
  expect(await server.exitCode).toBe(2);
  expect(server.logs.find(({ line }) => line).line).toMatch(/mergejury\.db could not be used.*Check its disk/);
});

test.each([
  [
    "a later format",
    (path) => new Database(path).exec("PRAGMA user_version = 2; PRAGMA journal_mode = WAL"),
    /format 2\. Install the later/,
  ],
  ["a damaged file", (path) => writeFileSync(path, "text ".repeat(200)), /not a database.*restore a backup/],
])("it refuses %s, and leaves it as it is", async (_, spoil, message) => {
  const at = temporaryFolder();
  spoil(at("mergejury.db"));
  const before = readFileSync(at("mergejury.db"));
  const { code, stderr } = await mergejury(["serve", "--port", "0", "--data", at()]);
  expect([code, stderr, readFileSync(at("mergejury.db"))]).toEqual([2, expect.stringMatching(message), before]);
});

test("it names the flag that cannot be used, and then starts on the same data", async () => {
  const [at, taken] = [temporaryFolder(), await serve()];
  onTestFinished(taken.stop);
  writeFileSync(at("file"), "");
  for (const [flags, message] of [
    [["--port", new URL(taken.url).port], /EADDRINUSE.*another --port/],
    [["--port", "http"], /--port.*0 to 65535/],
    [["--host", ""], /--host.*empty/],
    [["--data", "file"], /--data .*file cannot be used/],
  ] as const) {
    const { code, stderr } = await mergejury(["serve", "--port", "0", ...flags], { cwd: at() });
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  }
  const { code, stdout } = await mergejury("serve --port 0", { cwd: at(), signal: AbortSignal.abort() });
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/listening.*mergejury-data.*No host has a token.*stopped/s),
  ]);
});
