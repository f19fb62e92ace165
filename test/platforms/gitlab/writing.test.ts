import { describe, expect, it } from "vitest";
import { traits } from "../../../platforms/gitlab/merge-request.ts";
import { anchorAt } from "../../../src/domain/change.ts";
import { repositoryWith } from "../harness.ts";
import { connectGitLab, refusal } from "./harness.ts";

const { repository, ...revision } = repositoryWith(
  { "kept.txt": "" },
  {
    "lf.ts": "a\nb\n",
    "crlf.ts": "a\r\nb\r\n",
    "bom.ts": "\uFEFFa\nb\n",
    "wide.ts": Buffer.from("\uFEFFa\nb\n", "utf16le"),
  },
);
const edited = repository.commit("feature", { "lf.ts": "a\nc\n" });
const open = (quirks = {}, options = {}) =>
  connectGitLab({ repository, ...quirks }, { sourceCommit: revision.head, ...options });

async function postAt({ mergeRequest }, path, line, body) {
  const file = (await mergeRequest.change(revision)).files.find((file) => file.path === path);
  return mergeRequest.post(body, { kind: "inline", revision, anchor: anchorAt(file, "new", line, line) });
}

describe("a GitLab thread", () => {
  it.each([
    ["lf.ts", 1, "x\ny", {}, true],
    ["crlf.ts", 2, "x", {}, true],
    ["bom.ts", 2, "x\ny", {}, true],
    ["lf.ts", 2, "x\ny", { collapseFrom: 0 }, true],
    ["crlf.ts", 2, "x\ny", {}, false],
    ["crlf.ts", 2, "x\ny", { collapseFrom: 0 }, false],
    ["bom.ts", 1, "x", {}, false],
    ["bom.ts", 1, "x", { collapseFrom: 0 }, false],
    ["lf.ts", 2, "\t", {}, false],
  ])("on %s:%i offers %j for one click (%j): %s", async (path, line, text, quirks, isOffered) => {
    const world = open(quirks);
    const body = (info) => `\`\`\`\`\n\`\`\`suggestion\n\`\`\`\n\`\`\`\`\n\n\`\`\`${info}\n${text}\n\`\`\`\n\nEnd`;
    await postAt(world, path, line, body("suggestion:-0+0"));
    expect(world.remote.threads()[0].comments[0].body).toBe(body(isOffered ? "suggestion:-0+0" : ""));
  });

  it("has no suggestion in a notebook or over more than 101 lines", () => {
    expect(traits.suggestionFence("a.ts", 101)).toBe("suggestion:-100+0");
    expect([traits.suggestionFence("a.ts", 102), traits.suggestionFence("a.ipynb", 1)]).toEqual([null, null]);
  });

  it("is refused on a UTF-16 file, which GitLab takes for binary", async () => {
    await expect(postAt(open(), "wide.ts", 2, "Look")).rejects.toMatchObject({ failure: "refused" });
  });

  it("tells who resolved it", async () => {
    const world = open();
    world.remote.resolve("member", (await postAt(world, "lf.ts", 1, "Look")).threadId);
    expect((await world.mergeRequest.conversation()).threads[0].resolvedBy).toEqual(world.fake.people.member);
  });

  it.each([
    ["the push", ["push"], true],
    ["the pusher, before the push", ["resolve", "push"], false],
    ["the pusher, after reopening it", ["push", "reopen", "resolve"], false],
  ])("tells a push from a person when it is resolved by %s", async (_, steps, resolvedByPush) => {
    const world = open({ resolvesOutdatedThreads: true });
    const { threadId } = await postAt(world, "lf.ts", 2, "Look");
    await postAt(world, "lf.ts", 1, "Untouched");
    for (const step of steps) {
      if (step === "push") world.remote.push({ source: edited });
      else world.remote.resolve("author", threadId, step === "resolve");
    }
    expect((await world.mergeRequest.conversation()).threads).toMatchObject([
      { resolved: true, resolvedByPush, comments: [{ body: "Look" }] },
      { resolved: false, resolvedByPush: false },
    ]);
  });

  it("goes on the last line, with its suggestion, where the server refuses ranges", async () => {
    const { mergeRequest, remote, sent } = open({ refusesLineRanges: true });
    const file = (await mergeRequest.change(revision)).files.find(({ path }) => path === "lf.ts");
    const place = { kind: "inline", revision, anchor: anchorAt(file, "new", 1, 2) };
    const { threadId } = await mergeRequest.post("```suggestion:-1+0\nx\n```", place);
    await mergeRequest.post("Again", place);
    expect(remote.threads().map(({ anchor }) => anchor.text)).toEqual([["b"], ["b"]]);
    expect(String(remote.applySuggestion(threadId))).toBe("x\n");
    expect(sent(/^POST .*discussions/)).toHaveLength(3);
  });

  it("has its thumbs counted without GraphQL", async () => {
    const world = open({ without: ["graphql"] });
    const [kept, gone] = [await postAt(world, "lf.ts", 1, "Look"), await postAt(world, "lf.ts", 2, "Look")];
    world.remote.react("member", kept.threadId, "down");
    world.remote.deleteThread(gone.threadId);
    expect(await world.mergeRequest.reactions([kept, gone])).toEqual([
      { up: 0, down: 1 },
      { up: 0, down: 0 },
    ]);
  });

  it.each(["internal", "confidential"])("is left out when its notes are marked %s", async (flag) => {
    const { mergeRequest, answer } = open();
    const note = (id, isHidden) => ({ id, body: "/review", author: { id: 3 }, [flag]: isHidden });
    answer(/discussions/, () => Response.json([1, 2].map((id) => ({ id, notes: [note(id, id === 1)] }))));
    expect((await mergeRequest.conversation()).threads.map(({ id }) => id)).toEqual(["2"]);
  });

  it("is uncertain when the reply is cut short", async () => {
    const world = open();
    world.answer(/^POST .*discussions/, () => new Response('{"id":', { status: 201 }));
    await expect(postAt(world, "lf.ts", 1, "Look")).rejects.toMatchObject({ failure: "uncertain" });
  });
});

describe("a GitLab status", () => {
  const set = (mergeRequest, state) => mergeRequest.setStatus(revision, { state, description: state, url: "" });

  it("joins the head's pipeline", async () => {
    const { mergeRequest, fake } = open({ pipelineId: 77 });
    await set(mergeRequest, "pending");
    await set(mergeRequest, "failure");
    expect(fake.jobs).toMatchObject([{ name: "mergejury", pipeline_id: 77, status: "failed" }]);
  });

  it("leaves no job running when a pipeline began during the review", async () => {
    const { mergeRequest, fake, afresh } = open();
    await set(mergeRequest, "pending");
    fake.quirks.pipelineId = 77;
    await set(afresh(), "success");
    expect(fake.jobs.map(({ status }) => status)).toEqual(["success", "success"]);
  });

  it("goes to the merge request's own ref for a fork", async () => {
    const { mergeRequest, fake } = open({}, { fork: true });
    await set(mergeRequest, "success");
    expect(fake.jobs).toMatchObject([{ ref: "refs/merge-requests/1/head", status: "success" }]);
  });

  it.each([
    [{}, {}, null],
    [{ pipelineId: 77 }, {}, null],
    [{ pipelineId: 77, mergedResults: true }, {}, expect.stringContaining("merged result")],
    [{ pipelineId: 77, protectedSource: true }, {}, expect.stringContaining("protected source branch")],
    [{ protectedSource: true }, { fork: true }, expect.stringContaining("fork")],
  ])("says, with no request, why it would not hold up a merge (%j, %j)", async (quirks, options, problem) => {
    const { mergeRequest, network } = open(quirks, options);
    await set(mergeRequest, "pending").catch((error) => expect(error.failure).toBe("forbidden"));
    network.requests.length = 0;
    expect([await mergeRequest.statusProblem(revision), network.requests]).toEqual([problem, []]);
  });

  it.each([
    ["17.0", []],
    ["17.1", ["success"]],
  ])("never takes the place of a merged-results pipeline on %s", async (version, jobs) => {
    const { mergeRequest, fake, afresh } = open({ pipelineId: 77, mergedResults: true, version });
    for (const state of ["pending", "success"]) await set(mergeRequest, state);
    expect(fake.jobs.map(({ status }) => status)).toEqual(jobs);
    expect(await afresh().statusProblem(revision)).toContain("merged result");
  });

  it("joins a pipeline that was run again, the next time that it is set", async () => {
    const { mergeRequest, fake, afresh } = open({ pipelineId: 77 });
    await set(mergeRequest, "failure");
    fake.quirks.pipelineId = 78;
    await set(afresh(), "failure");
    expect(fake.jobs.map(({ pipeline_id }) => pipeline_id)).toEqual([77, 78]);
  });

  it("is sent again after a concurrent update", async () => {
    const { mergeRequest, fake, answer, sent } = open();
    answer(/^POST/, (pass) => (sent(/^POST/).length === 1 ? refusal(409)() : pass()));
    await set(mergeRequest, "success");
    expect(fake.jobs).toHaveLength(1);
  });

  it("names the role that it needs", async () => {
    const { mergeRequest, fake } = open();
    fake.token.state = "low-role";
    await expect(set(mergeRequest, "success")).rejects.toThrow(/Developer/);
  });
});

describe("the right to command on GitLab", () => {
  it("is not a Reporter's", async () => {
    const { mergeRequest, answer } = open();
    answer(/members/, () => Response.json({ access_level: 20 }));
    expect(await mergeRequest.mayCommand("12")).toBe(false);
  });

  it("is neither yes nor no when the look-up fails", async () => {
    const { mergeRequest, answer } = open();
    answer(/members/, refusal(503));
    await expect(mergeRequest.mayCommand("12")).rejects.toMatchObject({ failure: "unavailable" });
  });
});
