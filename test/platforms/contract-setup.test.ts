import { describe, expect, it } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { connect, repositoryWith } from "./harness.ts";

const WORKER = "https://worker.test";
const { repository, base, head } = repositoryWith({ "app.ts": "old\n" }, { "app.ts": "new\n" });

describe.each(HOSTS)("setting up $name", (host) => {
  const { administration, platform } = host;

  function open(server = {}) {
    const world = connect(host, { repository, ...server });
    const { fake, network } = world;
    const setUp = (dryRun = false) =>
      administration.ensureWebhooks(fake.projectUrl, WORKER, dryRun, fake.variables, network);
    const failures = async () =>
      (await administration.diagnose(fake.projectUrl, WORKER, fake.variables, network)).filter(
        ({ state }) => state === "failed",
      );
    return { ...world, setUp, failures };
  }

  it("is configured by its variables, and names the one that is missing", () => {
    const { fake, network } = open();
    expect([platform.isConfigured(fake.variables), platform.isConfigured({})]).toEqual([true, false]);
    expect(() => platform.connect({}, network)).toThrow(/[A-Z]_(URL|TOKEN)/);
  });

  it("finds a merge request by its web address, under a sub-path and with spaces in its names", async () => {
    const { fake, remote, connection } = open({
      url: "https://code.test/tfs/Main Collection",
      project: "My Shop/My App",
    });
    const mergeRequest = connection.mergeRequest(administration.locate(`${remote.url}?tab=files#top`, fake.variables));
    expect(await mergeRequest.describe()).toMatchObject({ project: "My Shop/My App", revision: { base, head } });
    expect((await mergeRequest.change({ base, head })).files).toHaveLength(1);
  });

  it("owns no address on another server", () => {
    const { fake, remote } = open();
    const foreign = remote.url.replace(".test", ".test.other.test");
    expect([fake.projectUrl, foreign, "nonsense"].map((url) => administration.owns(url, fake.variables))).toEqual([
      true,
      false,
      false,
    ]);
    expect([fake.projectUrl, foreign].map((url) => administration.locate(url, fake.variables))).toEqual([null, null]);
    expect(administration.detectJob({})).toBeNull();
  });

  it("follows no redirect", async () => {
    const { mergeRequest, network } = open();
    network.interfere = ({ redirect }) => {
      expect(redirect).toBe("manual");
      return Response.redirect("https://elsewhere.test/sign-in", 302);
    };
    await expect(mergeRequest.describe()).rejects.toThrow(/_(URL|TOKEN)/);
    expect(network.requests.join()).not.toContain("elsewhere");
  });

  it("creates webhooks once, and none in a dry run", async () => {
    const { fake, setUp } = open();
    const actions = async (dryRun) => [...new Set((await setUp(dryRun)).map(({ action }) => action))];
    expect([await actions(true), fake.webhooks()]).toEqual([["created"], []]);
    expect(await actions(false)).toEqual(["created"]);
    const { length } = fake.webhooks();
    expect([await actions(false), fake.webhooks().length]).toEqual([["updated"], length]);
    const secret = Object.entries(fake.variables).find(([name]) => name.endsWith("WEBHOOK_SECRET"))[1];
    for (const hook of fake.webhooks()) expect(hook).toMatchObject({ url: `${WORKER}/webhooks/${host.name}`, secret });
  });

  it("removes its own webhooks and no others, twice over, and none in a dry run", async () => {
    const { fake, network, setUp } = open();
    const remove = (worker, dryRun) =>
      administration.removeWebhooks(fake.projectUrl, worker, dryRun, fake.variables, network);
    await administration.ensureWebhooks(fake.projectUrl, "https://other.test", false, fake.variables, network);
    const removed = (await setUp()).map(({ target }) => ({ target, action: "removed" }));
    expect(await remove(WORKER, true)).toMatchObject(removed);
    expect(await remove(WORKER, false)).toMatchObject(removed);
    expect(await remove(WORKER, false)).toEqual([]);
    expect([...new Set(fake.webhooks().map(({ url }) => new URL(url).host))]).toEqual(["other.test"]);
    await remove(null, false);
    expect(fake.webhooks()).toEqual([]);
  });

  it("proves the token without a project", async () => {
    const { fake, connection, network } = open();
    expect(await connection.checkToken()).toEqual({ account: fake.people.bot, expiresAt: null });
    fake.token.state = "expired";
    await expect(platform.connect(fake.variables, network).checkToken()).rejects.toThrow(/_TOKEN/);
  });

  it("links to a file of another repository", async () => {
    const { fake, connection } = open();
    const { fileUrl } = await connection.repositoryNamed("shop/api");
    expect(connection.name).toBe(host.name);
    expect(fileUrl("app.ts", 1)).toMatch(new RegExp(`^${fake.projectUrl}.*app\\.ts`));
  });

  it("finds a missing or disabled webhook, which set-up mends", async () => {
    const { fake, setUp, failures } = open();
    expect((await failures())[0].detail).toContain("mergejury setup");
    await setUp();
    expect(await failures()).toEqual([]);
    fake.webhooks()[0].disable();
    expect((await failures())[0].detail).toContain("mergejury setup");
    await setUp();
    expect(await failures()).toEqual([]);
  });

  it.each([
    ["expired", /_TOKEN/],
    ["read-only", /scope/i],
    ["low-role", /role|permission/i],
  ])("names the fix for a token that is %s", async (state, fix) => {
    const { fake, setUp, failures } = open();
    await setUp();
    fake.token.state = state;
    expect((await failures())[0].detail).toMatch(fix);
  });
});
