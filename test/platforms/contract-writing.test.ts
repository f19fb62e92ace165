import { describe, expect, it } from "vitest";
import { anchorAt } from "../../src/domain/change.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { connect, numbered, repositoryWith } from "./harness.ts";

const { repository, base, head } = repositoryWith(
  { "app.ts": numbered(30) },
  { "app.ts": `a\nb\nc\n${numbered(30).replace("line 20\n", "new\nline 20\n")}` },
);
const later = repository.commit("feature", { "later.txt": "later\n" });
const revision = { base, head };
const COMMENT = { kind: "comment" };

describe.each(HOSTS)("writing to $name", (host) => {
  const open = (options = {}) => connect(host, { repository }, { sourceCommit: head, ...options });
  const inline = async (mergeRequest, start = 23, end = 24) => {
    const [file] = (await mergeRequest.change(revision)).files;
    return { kind: "inline", revision, anchor: anchorAt(file, "new", start, end) };
  };
  const status = (state) => ({ state, description: `It is ${state}`, url: "https://report.test/1" });

  it("posts a plain comment that never holds up the merge, and edits it in place", async () => {
    const { mergeRequest, remote } = open();
    await mergeRequest.edit(await mergeRequest.post("Working", COMMENT), "Größe 😀 & more");
    expect(remote.threads()).toMatchObject([
      { holdsMerge: false, anchor: null, comments: [{ role: "bot", body: "Größe 😀 & more" }] },
    ]);
  });

  it("deletes its own comment, twice over, and dates the others", async () => {
    const { mergeRequest } = open();
    const first = await mergeRequest.post("First", COMMENT);
    await mergeRequest.post("Second", COMMENT);
    await mergeRequest.remove(first);
    await mergeRequest.remove(first);
    const createdAt = expect.stringMatching(/^2026-01-01T[\d:.]{12}Z$/);
    expect((await mergeRequest.conversation()).threads).toMatchObject([{ comments: [{ body: "Second", createdAt }] }]);
  });

  it.each([
    ["merge", true],
    ["close", false],
  ])("tells after a %s whether it was merged", async (action, merged) => {
    const { mergeRequest, remote, eventOf } = open();
    expect(eventOf(remote[action]()).kind).toBe("closed");
    expect(await mergeRequest.describe()).toMatchObject({ open: false, merged });
  });

  it("takes a comment of the length that it announces", async () => {
    const { mergeRequest, remote } = open();
    const body = "x".repeat(mergeRequest.traits.maxCommentLength);
    await mergeRequest.post(body, COMMENT);
    expect(remote.threads()[0].comments[0].body).toHaveLength(body.length);
  });

  it("says that a deleted comment is not found", async () => {
    const { mergeRequest, remote } = open();
    const comment = await mergeRequest.post("Report", COMMENT);
    remote.deleteThread(remote.threads()[0].id);
    await expect(mergeRequest.edit(comment, "Again")).rejects.toMatchObject({ failure: "not-found" });
    expect((await mergeRequest.conversation()).threads).toEqual([]);
  });

  it.each([false, true])("puts a thread on an added line and the unchanged one after it (fork: %s)", async (fork) => {
    const { mergeRequest, remote } = open({ fork });
    const { threadId, commentId } = await mergeRequest.post("Look", await inline(mergeRequest));
    const anchor = { path: "app.ts", side: "new", start: 23, end: 24, text: ["new", "line 20"] };
    expect(remote.threads()).toMatchObject([{ id: threadId, holdsMerge: true, anchor, comments: [{ id: commentId }] }]);
  });

  it("puts a thread on the reviewed revision after a push, also from a new connection", async () => {
    const { mergeRequest, remote, afresh } = open();
    const place = await inline(mergeRequest);
    remote.push({ source: later });
    await afresh().post("Look", place);
    expect(remote.threads()[0].anchor.text).toEqual(["new", "line 20"]);
  });

  it("replies, resolves and reopens, and reads it all back without system notes", async () => {
    const { mergeRequest, remote, fake } = open();
    const { threadId } = await mergeRequest.post("Look", await inline(mergeRequest));
    remote.comment("author", "Done", threadId);
    remote.push({ source: later });
    const reply = await mergeRequest.post("Fixed", { kind: "reply", threadId });
    await mergeRequest.setResolved(threadId, true);
    const { bot, author } = fake.people;
    const comments = [
      { author: bot, body: "Look" },
      { author, body: "Done" },
      { id: reply.commentId, author: bot, body: "Fixed" },
    ];
    expect(await mergeRequest.conversation()).toMatchObject({
      self: bot,
      threads: [{ id: threadId, resolved: true, comments }],
    });
    await mergeRequest.setResolved(threadId, false);
    expect((await mergeRequest.conversation()).threads).toMatchObject([{ resolved: false, resolvedBy: null }]);
  });

  it("never names the wrong person as the one who resolved a thread", async () => {
    const { mergeRequest, remote, fake } = open();
    const { threadId } = await mergeRequest.post("Look", await inline(mergeRequest));
    remote.resolve("member", threadId);
    const [{ resolved, resolvedBy }] = (await mergeRequest.conversation()).threads;
    expect(resolved).toBe(true);
    expect([undefined, fake.people.member.id]).toContain(resolvedBy?.id);
  });

  it("reads a long conversation whole and in order", async () => {
    const { mergeRequest, remote } = open();
    const bodies = numbered(230).trimEnd().split("\n");
    for (const body of bodies) remote.comment("member", body);
    expect((await mergeRequest.conversation()).threads.map(({ comments }) => comments[0].body)).toEqual(bodies);
  });

  it("sends a comment once when the host saves it and then answers 502", async () => {
    const { mergeRequest, remote, network } = open();
    network.interfere = async ({ method }, pass) =>
      method === "POST" ? (await pass()) && new Response("", { status: 502 }) : undefined;
    await expect(mergeRequest.post("Once", COMMENT)).rejects.toMatchObject({ failure: "uncertain" });
    expect(remote.threads()).toHaveLength(1);
  });

  it.each([
    [400, {}, { failure: "refused" }],
    [429, { "retry-after": "60" }, { failure: "throttled", retryAfterMs: 60_000 }],
  ])("tells what a %i to a thread means", async (status, headers, error) => {
    const { mergeRequest, network } = open();
    const place = await inline(mergeRequest);
    network.interfere = ({ method }) =>
      method === "POST" ? Response.json({ message: "No" }, { status, headers }) : undefined;
    await expect(mergeRequest.post("Look", place)).rejects.toMatchObject(error);
  });

  it("names the token when it can only read", async () => {
    const { mergeRequest, fake } = open();
    fake.token.state = "read-only";
    await expect(mergeRequest.post("Report", COMMENT)).rejects.toThrow(/scope/i);
  });

  it("acknowledges a command, twice over", async () => {
    const { mergeRequest, remote, eventOf } = open();
    const { commentId, threadId } = eventOf(remote.comment("member", "/review"));
    await mergeRequest.acknowledge(commentId, threadId);
    await mergeRequest.acknowledge(commentId, threadId);
    expect(remote.threads()[0].comments).toMatchObject([{ acknowledged: true }]);
  });

  it("counts people's thumbs on many comments in few requests", async () => {
    const { mergeRequest, remote, network } = open();
    for (let index = 0; index < 110; index++) remote.comment("bot", `Finding ${index}`);
    const refs = remote.threads().map(({ id, comments }) => ({ threadId: id, commentId: comments[0].id }));
    for (const role of ["author", "member", "bot"]) remote.react(role, refs[109].threadId, "up");
    remote.react("outsider", refs[109].threadId, "down");
    remote.react("member", refs[0].threadId, "up");
    remote.deleteThread(refs[0].threadId);
    const reactions = await mergeRequest.reactions(refs);
    expect(reactions.pop()).toEqual({ up: 2, down: host.name === "gitlab" ? 1 : 0 });
    expect(reactions).toEqual(Array(109).fill({ up: 0, down: 0 }));
    expect(network.requests.length).toBeLessThanOrEqual(4);
  });

  it("takes commands from the author and a member, and not from an outsider", async () => {
    const { mergeRequest, fake } = open();
    const description = await mergeRequest.describe();
    const ask = (role) => mergeRequest.mayCommand(fake.people[role].id, description);
    expect(await Promise.all(["author", "member", "outsider"].map(ask))).toEqual([true, true, false]);
  });

  it.each([
    ["success", ["success"]],
    ["failure", ["failure"]],
    ["error", ["error", "failure"]],
    ["not-applicable", ["not-applicable", "success"]],
  ])("ends a pending status with %s, whoever began it", async (state, shown) => {
    const { remote, afresh } = open();
    for (const next of ["pending", "pending", state, state]) await afresh().setStatus(revision, status(next));
    expect(remote.statuses()[0].state).toBe("pending");
    expect(remote.statuses().at(-1)).toMatchObject({ commit: head, description: `It is ${state}` });
    expect(shown).toContain(remote.statuses().at(-1).state);
  });

  it("tells another account who set the status", async () => {
    const { mergeRequest, fake, afresh } = open();
    expect(await mergeRequest.statusAuthors(revision)).toEqual([]);
    for (const state of ["pending", "success"]) await mergeRequest.setStatus(revision, status(state));
    fake.token.role = "member";
    expect((await afresh().conversation()).self).toEqual(fake.people.member);
    expect(await afresh().statusAuthors(revision)).toEqual([fake.people.bot.id]);
  });

  it("sets a status on the reviewed commit only, with a description of any length", async () => {
    const { mergeRequest, remote } = open();
    remote.push({ source: later });
    await mergeRequest.setStatus(revision, { ...status("success"), description: "😀".repeat(3000) });
    expect(remote.statuses()).toMatchObject([{ commit: head, state: "success" }]);
  });
});
