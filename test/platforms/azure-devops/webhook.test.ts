import { describe, expect, it } from "vitest";
import { repositoryWith } from "../harness.ts";
import { connectAzure, platform } from "./harness.ts";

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
