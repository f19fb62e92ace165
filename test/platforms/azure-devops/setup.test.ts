import { describe, expect, it } from "vitest";
import { repositoryWith } from "../harness.ts";
import { administration, connectAzure } from "./harness.ts";

const WORKER = "https://worker.test";
const { repository } = repositoryWith({ "app.ts": "old\n" }, { "app.ts": "new\n" });
const open = (options = {}) => connectAzure({ repository, ...options });

describe("set-up and diagnosis", () => {
  async function setUp(options = {}, url = undefined) {
    const { fake, network } = open(options);
    const ensure = () => administration.ensureWebhooks(url ?? fake.projectUrl, WORKER, false, fake.variables, network);
    async function problems(variables = {}) {
      const all = await administration.diagnose(fake.projectUrl, WORKER, { ...fake.variables, ...variables }, network);
      return all.filter(({ state }) => state !== "ok").map(({ state, detail }) => `${state}: ${detail}`);
    }
    await ensure();
    return { fake, ensure, problems };
  }

  it.each([{}, { serverVersion: "6.0" }])("subscribes a whole project on a server with %j", async (quirks) => {
    const { fake, problems } = await setUp(quirks, "https://azure.test/acme/shop/");
    const scopes = fake.subscriptions.map(({ publisherInputs }) => Object.keys(publisherInputs));
    expect(scopes).toEqual([["projectId"], ["projectId"], ["projectId"]]);
    expect(await problems()).toEqual([]);
  });

  it.each([
    [{ status: "onProbation", failure: "Unauthorized (401)" }, /probation.*refused its secret/],
    [{ consumerInputs: { resourceDetailsToSend: "minimal" } }, /not All/],
    [{ consumerInputs: { basicAuthUsername: "", basicAuthPassword: "" } }, /sends no secret/],
    [{ publisherInputs: { notificationType: "PushNotification" } }, /limited to PushNotification/],
  ])("finds and mends a hook with %j", async ({ consumerInputs, publisherInputs, ...state }, fault) => {
    const { fake, ensure, problems } = await setUp();
    const hook = Object.assign(fake.subscriptions[1], state);
    Object.assign(hook.consumerInputs, consumerInputs);
    Object.assign(hook.publisherInputs, publisherInputs);
    expect(await problems()).toEqual([expect.stringMatching(fault)]);
    await ensure();
    expect([await problems(), fake.subscriptions.length]).toEqual([[], 3]);
  });

  it("sets up, checks and clears a whole organization", async () => {
    const { fake, network } = open({ otherRepositories: { "shop/web": repository, "Back Office/tools": repository } });
    const args = [WORKER, false, fake.variables, network];
    const organization = "https://azure.test/acme/";
    const failures = async () =>
      (await administration.diagnose(organization, WORKER, fake.variables, network)).filter(
        ({ state }) => state !== "ok",
      );
    await administration.ensureWebhooks("https://azure.test/acme/shop", ...args);
    expect((await failures()).map(({ subject }) => subject)).toEqual(
      Array(3).fill(expect.stringMatching(/in Back Office$/)),
    );
    await administration.ensureWebhooks(organization, ...args);
    expect([await failures(), fake.subscriptions.length]).toEqual([[], 6]);
    expect(await administration.removeWebhooks(fake.projectUrl, ...args)).toEqual([]);
    expect([(await administration.removeWebhooks(organization, ...args)).length, fake.subscriptions]).toEqual([6, []]);
  });

  it("finds hooks that were set up with another secret", async () => {
    const { problems } = await setUp();
    expect((await problems({ AZURE_DEVOPS_WEBHOOK_SECRET: "newer" }))[0]).toMatch(/^failed.*another secret/);
  });

  it("says who may create hooks", async () => {
    const { fake, ensure } = await setUp();
    fake.token.state = "low-role";
    expect((await ensure())[0]).toMatchObject({ action: "failed", detail: expect.stringMatching(/Administrator/) });
  });

  it("calls unknown what the server will not tell", async () => {
    const { fake, problems } = await setUp();
    fake.quirks.without = ["Permissions", "subscriptions"];
    expect(await problems()).toEqual([expect.stringMatching(/^unknown.*role/), expect.stringMatching(/^unknown/)]);
  });

  it("detects the pull request of a pipeline's job, unless its macros are unexpanded", () => {
    const job = {
      SYSTEM_COLLECTIONURI: "https://dev.azure.com/acme/",
      SYSTEM_TEAMPROJECT: "builds",
      BUILD_REPOSITORY_URI: "https://acme@dev.azure.com/acme/My%20Shop/_git/api",
      SYSTEM_PULLREQUEST_PULLREQUESTID: "7",
      SYSTEM_ACCESSTOKEN: "job-token",
    };
    expect(administration.detectJob(job)).toEqual({
      url: "https://dev.azure.com/acme/My%20Shop/_git/api/pullrequest/7",
      implied: { AZURE_DEVOPS_URL: "https://dev.azure.com/acme", AZURE_DEVOPS_TOKEN: "job-token" },
    });
    expect(administration.detectJob({ ...job, SYSTEM_PULLREQUEST_PULLREQUESTID: "$(System.Id)" })).toBeNull();
    expect(administration.detectJob({ ...job, BUILD_REPOSITORY_PROVIDER: "GitHub" })).toBeNull();
  });
});
