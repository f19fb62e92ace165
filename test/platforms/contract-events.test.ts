import { describe, expect, it } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { connect, repositoryWith } from "./harness.ts";

const { repository, head } = repositoryWith({ "app.ts": "old\n" }, { "app.ts": "new\n" });
const later = repository.commit("feature", { "app.ts": "newer\n" });
repository.commit("release", {});

describe.each(HOSTS)("webhooks of $name", (host) => {
  const { platform } = host;
  const open = (options = {}) => connect(host, { repository }, { sourceCommit: head, ...options });
  const secretName = platform.secretVariables.find((name) => name.endsWith("WEBHOOK_SECRET"));
  const accepts = ({ headers, body }, variables) =>
    platform.authenticate(new Headers(headers), new TextEncoder().encode(body), variables);

  it("accepts the host's delivery, and none without the right secret", async () => {
    const { remote, fake } = open();
    expect(remote.opened.path).toBe(`/webhooks/${platform.name}`);
    expect(await accepts(remote.opened, fake.variables)).toBe(true);
    expect(await accepts({ ...remote.opened, headers: {} }, fake.variables)).toBe(false);
    for (const secret of ["other", `${fake.variables[secretName]}x`, "", undefined]) {
      expect(await accepts(remote.opened, { ...fake.variables, [secretName]: secret })).toBe(false);
      expect(await accepts({ ...remote.opened, headers: {} }, { [secretName]: secret })).toBe(false);
    }
  });

  it("accepts the previous secret while a new one replaces it", async () => {
    const { remote, fake } = open();
    const [old, next, previous] = [fake.variables[secretName], "a-newer-webhook-secret", `${secretName}_PREVIOUS`];
    expect(platform.secretVariables).toContain(previous);
    const rotating = [
      { [secretName]: next, [previous]: `${old}\n` },
      ...[",", ", ", " ", "\r\n"].map((separator) => ({ [secretName]: next + separator + old })),
    ];
    for (const variables of rotating) {
      expect(await accepts(remote.opened, variables)).toBe(true);
      const probe = await host.administration.probe(variables);
      expect([await accepts(probe, variables), await accepts(probe, { [secretName]: next })]).toEqual([true, true]);
    }
    expect(await accepts(remote.opened, { [previous]: old })).toBe(false);
    expect(await accepts({ ...remote.opened, headers: {} }, { [secretName]: next, [previous]: " " })).toBe(false);
  });

  it("takes a passphrase whole, and none of its words", async () => {
    const variables = { [secretName]: "correct, horse" };
    const sent = async (secret) => accepts(await host.administration.probe({ [secretName]: secret }), variables);
    expect([await sent("correct, horse"), await sent("horse")]).toEqual([true, false]);
  });

  it("takes a plain reply to the bot for a comment in its thread", async () => {
    const { mergeRequest, remote, eventOf } = open();
    await mergeRequest.post("Look", { kind: "comment" });
    const [{ id }] = remote.threads();
    expect(eventOf(remote.comment("author", "It is meant so", id))).toMatchObject({ threadId: id, inThread: true });
  });

  it("has a probe that is accepted and then ignored", async () => {
    const { fake, eventOf } = open();
    const probe = await host.administration.probe(fake.variables);
    expect(await accepts(probe, fake.variables)).toBe(true);
    expect(eventOf(probe)).toHaveProperty("ignored");
  });

  it("names each step in a merge request's life, or says that something changed", () => {
    const { remote, eventOf, network } = open({ draft: true });
    expect(eventOf(remote.opened)).toMatchObject({
      kind: "opened",
      project: "shop/api",
      address: { number: remote.number },
    });
    const steps = {
      ready: remote.markReady(),
      pushed: remote.push({ source: later }),
      retargeted: remote.retarget("release"),
    };
    expect(eventOf(remote.close()).kind).toBe("closed");
    for (const [kind, delivery] of Object.entries({ ...steps, reopened: remote.reopen() })) {
      expect([kind, "changed"]).toContain(eventOf(delivery).kind);
    }
    expect([later, null]).toContain(eventOf(steps.pushed).head);
    expect(network.requests).toEqual([]);
  });

  it("takes no vote or new title for a trigger", () => {
    const { remote, eventOf } = open();
    for (const delivery of [remote.vote("member"), remote.editTitle("Better")]) {
      expect([undefined, "changed"]).toContain(eventOf(delivery).kind);
    }
  });

  it("tells a comment from a reply", () => {
    const { remote, eventOf, fake } = open();
    const comment = eventOf(remote.comment("member", "Hello\n/review"));
    const [{ id, comments }] = remote.threads();
    const author = fake.people.member;
    expect(comment).toMatchObject({ kind: "comment", commentId: comments[0].id, author, body: "Hello\n/review" });
    expect(eventOf(remote.comment("author", "Yes", id))).toMatchObject({ threadId: id, inThread: true });
  });

  it("gives the bot's own comment its author, and takes an edit for no comment", async () => {
    const { mergeRequest, eventOf, fake } = open();
    await mergeRequest.edit(await mergeRequest.post("Working", { kind: "comment" }), "/review is done");
    const comments = fake.echoes.map(eventOf).filter(({ kind }) => kind === "comment");
    expect(comments).toMatchObject([{ author: { id: fake.people.bot.id }, body: "Working" }]);
  });

  it("knows how a comment mentions the bot", async () => {
    const { mergeRequest, fake } = open();
    const mentions = mergeRequest.traits.mentionsOf((await mergeRequest.conversation()).self);
    expect(mentions.map((mention) => mention.toLowerCase())).toContain(fake.botMention.toLowerCase());
  });

  it.each([[null], [[]], ["text"], [{}], [{ object_kind: "note", eventType: "git.pullrequest.created" }]])(
    "ignores %j with a reason",
    (payload) => expect(platform.parseWebhook(payload, open().fake.variables)).toEqual({ ignored: expect.any(String) }),
  );
});
