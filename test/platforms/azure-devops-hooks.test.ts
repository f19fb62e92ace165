import { describe, expect, it } from "vitest";
import { administration, connectAzure, platform } from "./azure-devops.ts";
import { repositoryWith } from "./harness.ts";

const WORKER = "https://worker.test";
const SAMPLE_REPOSITORY = "4bc14d40-c903-45e2-872e-0462c7748079";
const { repository } = repositoryWith({ "app.ts": "old\n" }, { "app.ts": "new\n" });
const open = (options = {}) => connectAzure({ repository, ...options });
const ignored = (reason) => ({ ignored: expect.stringMatching(reason) });
const rewritten = ({ body }, from, to) => ({ body: body.replaceAll(from, to) });

describe.each(["2.0", "1.0"])("comment events of version %s", (commentVersion) => {
  it("name the pull request, the thread and the comment, so that it can be liked", async () => {
    const { remote, eventOf, fake, connection } = open({ commentVersion });
    remote.comment("author", "Hello");
    const [{ id }] = remote.threads();
    const event = eventOf(remote.comment("member", "/review", id));
    expect(event).toMatchObject({ threadId: id, commentId: "2", author: fake.people.member, body: "/review" });
    expect(event.address).toEqual(eventOf(remote.opened).address);
    await connection.mergeRequest(event.address).acknowledge(event.commentId, event.threadId);
    expect(remote.threads()[0].comments.map(({ acknowledged }) => acknowledged)).toEqual([false, true]);
  });

  it("are ignored for an edited, a deleted and a system comment", () => {
    const { remote, eventOf } = open({ commentVersion });
    const first = remote.comment("member", "Hello");
    const [{ id }] = remote.threads();
    expect(eventOf(rewritten(first, '"text"', '"system"'))).toEqual(ignored(/system/));
    expect(eventOf(remote.editComment(id, "/review"))).toEqual(ignored(/edited/));
    expect(eventOf(remote.editComment(id, null))).toEqual(ignored(/deleted/));
  });

  it("keep their ids when a like or a thread's status sends them again", async () => {
    const { remote, eventOf, fake, mergeRequest } = open({ commentVersion, repeatsCommentEvents: true });
    const event = eventOf(remote.comment("member", "/review"));
    await mergeRequest.acknowledge(event.commentId, event.threadId);
    expect([...fake.echoes, remote.resolve("member", event.threadId)].map(eventOf)).toEqual([event, event]);
  });

  it("are known for the Test button's samples by their repository", () => {
    const { remote, eventOf } = open({ commentVersion });
    const own = eventOf(remote.opened).address.repository;
    for (const delivery of [remote.opened, remote.vote("member"), remote.comment("member", "/review")]) {
      expect(eventOf(rewritten(delivery, own, SAMPLE_REPOSITORY))).toEqual(ignored(/Test button/));
    }
  });
});

describe("an update", () => {
  it.each([
    [undefined, ["pushed", "ready", "reopened"]],
    ["translated", ["changed", "changed", "changed"]],
    ["none", ["changed", "changed", "changed"]],
  ])("with the message %s is taken as %j", (message, kinds) => {
    const { remote, eventOf } = open({ message });
    const deliveries = [remote.push(), remote.markReady(), remote.reopen()];
    expect(deliveries.map((delivery) => eventOf(delivery).kind)).toEqual(kinds);
  });

  it.each(["Fix", "I updated the source branch of pull request 1", "We published the pull request"])(
    "of the title or a vote is no trigger under the title %j",
    (title) => {
      const { remote, eventOf } = open();
      const edit = remote.editTitle(title);
      const titleFirst = rewritten(edit, "(Contractor) updated", `gave the title ${title} to`);
      for (const delivery of [edit, titleFirst, remote.vote("member")]) expect(eventOf(delivery).kind).toBe("changed");
    },
  );
});

describe("other events", () => {
  it.each(["minimal", "none"])("with details set to %s get a hint", (resourceDetails) => {
    const { fake, eventOf } = open();
    fake.quirks.resourceDetails = resourceDetails;
    const remote = fake.open({ source: "feature" });
    for (const delivery of [remote.opened, remote.push(), remote.comment("member", "/review")]) {
      expect(eventOf(delivery)).toEqual(ignored(/"Resource details to send" to All/));
    }
  });

  it("tell a trial merge from a completion", () => {
    const { remote, eventOf } = open();
    expect(eventOf(rewritten(remote.opened, ".created", ".merged"))).toEqual(ignored(/merge attempt/));
    expect(eventOf(rewritten(remote.close(), "abandoned", "completed")).kind).toBe("closed");
  });

  it("are taken under either name of the organization, and from no other", () => {
    const url = "https://dev.azure.com/acme";
    const { remote, eventOf } = open({ url });
    expect(eventOf(rewritten(remote.opened, url, "https://ACME.visualstudio.com")).kind).toBe("opened");
    expect(eventOf(rewritten(remote.opened, url, `${url}-two`))).toEqual(ignored(/another organization/));
  });

  it.each([
    [`Basic ${Buffer.from(":größe:1").toString("base64")}`, true],
    [`basic ${Buffer.from("anyone:größe:1").toString("base64")}`, true],
    [`Basic ${Buffer.from("größe:1").toString("base64")}`, false],
    ["Basic %%%", false],
    ["Bearer größe:1", false],
  ])("need the secret as the Basic password: %s", async (authorization, expected) => {
    const variables = { AZURE_DEVOPS_WEBHOOK_SECRET: "größe:1\n" };
    expect(await platform.authenticate(new Headers({ authorization }), Buffer.of(), variables)).toBe(expected);
  });
});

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
