import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { http } from "msw";
import { afterAll, describe, expect, it } from "vitest";
import { GitRepository } from "../sandbox/git-repository.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { startInProcess } from "../sandbox/in-process.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { BASE, mergejury } from "./harness.ts";

const WORKER = "https://worker.test";
const repository = GitRepository.create(BASE);
afterAll(() => repository.remove());

describe.each(HOSTS)("setup and doctor on $name", (host) => {
  const prefix = host.name.toUpperCase().replace("-", "_");
  const [TOKEN, SECRET] = [`${prefix}_TOKEN`, `${prefix}_WEBHOOK_SECRET`];

  function deploy() {
    const [fake, model] = [host.create({ repository }), createFakeMessages()];
    const variables = { ...fake.variables, ...model.variables };
    const world = {
      fake,
      here: { ...variables },
      there: { ...variables },
      url: fake.projectUrl,
      worker: WORKER,
      cli,
      model,
    };
    const worker = http.all(`${WORKER}/*`, ({ request }) =>
      startInProcess({ variables: world.there, handlers: [...fake.handlers, ...model.handlers] }).fetch(request),
    );
    function cli(command: string, ...rest: string[]) {
      const handlers = [...fake.handlers, ...model.handlers, worker];
      return mergejury([command, world.url, "--worker", world.worker, ...rest], { variables: world.here, handlers });
    }
    return world;
  }

  it("needs only the Worker's secrets file, changes nothing in a dry run, and is safe to repeat", async () => {
    const world = deploy();
    const file = join(repository.path, ".dev.vars");
    const lines = Object.entries(world.there).map(([name, value]) => `${name}="${value}"`);
    writeFileSync(file, `\uFEFF${lines.join("\r\n# A comment\r\n")}`);
    world.here = {};
    const cli = (...words) => world.cli(...words, "--secrets-file", file);
    expect([(await cli("setup", "--dry-run")).stdout, world.fake.webhooks()]).toEqual([
      expect.stringMatching(/^to be created/),
      [],
    ]);
    expect((await cli("setup")).stdout).toMatch(/^created/);
    const { length } = world.fake.webhooks();
    expect([(await cli("setup")).code, world.fake.webhooks().length]).toEqual([0, length]);
    const { code, stdout } = await cli("doctor");
    expect(stdout).toMatch(/^(ok .*\n)+\n\d+ checks passed\.\n$/);
    expect(stdout).toMatch(/token.*role.*webhook.*Worker's secret.*Worker's token.*Worker's model key.*Model/is);
    expect(world.model.requests.find(({ body }) => body.tools?.length).body).toMatchObject({
      output_config: { effort: "medium", format: { schema: { required: expect.arrayContaining(["findings"]) } } },
      tools: expect.arrayContaining([expect.objectContaining({ name: "search" })]),
    });
    expect(code).toBe(0);
  });

  it("sets up a whole group or project, and says when the webhook is missing or cannot be made", async () => {
    const world = deploy();
    expect((await world.cli("doctor")).stdout).toMatch(/^FAILED .*webhook.*mergejury setup/im);
    world.url = world.url.replace(/(\/_git)?\/api$/, "");
    world.fake.token.state = "low-role";
    expect((await world.cli("setup")).code).not.toBe(0);
    world.fake.token.state = "valid";
    expect([(await world.cli("setup")).code, (await world.cli("doctor")).code]).toEqual([0, 0]);
  });

  it("says that a pilot is on", async () => {
    const world = deploy();
    world.there.DRY_RUN = "shop/*";
    expect((await world.cli("doctor")).stdout).toMatch(/^ok +Worker's pilot: DRY_RUN is on/m);
  });

  it.each([
    ["an expired token", ({ fake }) => (fake.token.state = "expired"), `token.*${TOKEN}`],
    ["too low a role", ({ fake }) => (fake.token.state = "low-role"), "role.*(Developer|Contributors)"],
    ["a missing scope", ({ fake }) => (fake.token.state = "read-only"), "scope.*(api|Read & write)"],
    ["a disabled webhook", ({ fake }) => fake.webhooks()[0].disable(), "disabled.*mergejury setup"],
    ["another secret in the Worker", ({ there }) => (there[SECRET] = "another"), `wrangler secret put ${SECRET}`],
    [
      "another secret in the webhook",
      async ({ here, there, cli }) => {
        here[SECRET] = "a-mistyped-secret";
        await cli("setup");
        here[SECRET] = there[SECRET];
      },
      `webhook.*${SECRET}.*mergejury setup`,
    ],
    ["an unreachable Worker", (world) => (world.worker = "https://gone.test"), "cannot be reached.*wrangler deploy"],
    ["a Worker without a token", ({ there }) => delete there[TOKEN], `wrangler secret put ${TOKEN}`],
    ["a Worker without a key", ({ there }) => delete there.ANTHROPIC_API_KEY, "secret put ANTHROPIC_API_KEY"],
    ["a dead token in the Worker", ({ there }) => (there[TOKEN] = "a-revoked-token"), `Worker's token.*${TOKEN}`],
    [
      "a dead key in the Worker",
      ({ there }) => (there.ANTHROPIC_API_KEY = "a-revoked-key"),
      "Worker's model key.*ANTHROPIC_API_KEY",
    ],
    ["a bad model key", ({ here }) => (here.ANTHROPIC_API_KEY = "a-revoked-key"), "Model.*ANTHROPIC_API_KEY"],
    ["a key without a workspace", ({ model }) => (model.workspaceId = "wrkspc_1"), "Set ANTHROPIC_WORKSPACE_ID"],
    ["an unknown model", ({ here }) => (here.REVIEW_CONFIG = "model: claude-nova"), "claude-nova.*(name|setting)"],
  ])("names the fix for %s", async (_, spoil, fix) => {
    const world = deploy();
    await world.cli("setup");
    await spoil(world);
    const { code, stdout } = await world.cli("doctor");
    expect(stdout).toMatch(new RegExp(`^FAILED .*${fix}`, "im"));
    for (const name of [TOKEN, SECRET, "ANTHROPIC_API_KEY"])
      for (const value of [world.here[name], world.there[name]].filter(Boolean)) expect(stdout).not.toContain(value);
    expect(code).toBe(1);
  });
});
