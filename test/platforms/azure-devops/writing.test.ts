import { describe, expect, it } from "vitest";
import { anchorAt } from "../../../src/domain/change.ts";
import { makeSafe } from "../../../src/report/safe-text/exit.ts";
import { fenced, prose } from "../../../src/report/safe-text/text.ts";
import { repositoryWith } from "../harness.ts";
import { connectAzure } from "./harness.ts";

const FILES = { "lf.ts": "one\ntwo 😀\n", "crlf.cs": "\uFEFFone\r\ntwo 😀\r\n" };
const { repository, ...revision } = repositoryWith({ "kept.txt": "" }, FILES);
const COMMENT = { kind: "comment" };

async function open(quirks = {}) {
  const world = connectAzure({ repository, ...quirks });
  const { files } = await world.mergeRequest.change(revision);
  function postAt(path, line, body) {
    const file = files.find((each) => each.path === path);
    return world.mergeRequest.post(body, { kind: "inline", revision, anchor: anchorAt(file, "new", line, line) });
  }
  return { ...world, postAt };
}

const EITHER_WAY = [{}, { countsCarriageReturn: true, countsByteOrderMark: true, insertsLineFeeds: true }];

describe.each(EITHER_WAY)("a suggestion on a server with %j", (quirks) => {
  it.each([
    ["lf.ts", 1, "1\n1½", "1\n1½\ntwo 😀\n"],
    ["crlf.cs", 2, "\t2", "\uFEFFone\r\n\t2\r\n"],
  ])("gives the intended %s from line %i", async (path, line, replacement, expected) => {
    const { postAt, remote } = await open(quirks);
    const { threadId } = await postAt(path, line, fenced(replacement, "suggestion"));
    expect(remote.applySuggestion(threadId).toString()).toBe(expected);
  });

  it.each([
    ["could replace a byte order mark", "crlf.cs", 1, "1", "Fix\n\n```\n1\n```"],
    ["could mix line endings", "crlf.cs", 2, "2\n3", "Fix\n\n```\n2\n3\n```"],
    ["would leave a blank line", "lf.ts", 2, "", "Fix\n\n"],
  ])("is not offered where it %s", async (_, path, line, replacement, shown) => {
    const { postAt, remote } = await open(quirks);
    await postAt(path, line, `Fix\n\n${fenced(replacement, "suggestion")}`);
    expect(remote.threads()[0].comments[0].body).toBe(shown);
  });
});

describe("comments", () => {
  it.each([false, true])("are not found once deleted (the edit is accepted: %s)", async (editsTombstones) => {
    const { mergeRequest, remote } = await open({ editsTombstones });
    const comment = await mergeRequest.post("Report", COMMENT);
    remote.comment("author", "Thanks", comment.threadId);
    remote.editComment(comment.threadId, null);
    await expect(mergeRequest.edit(comment, "Again")).rejects.toMatchObject({ failure: "not-found" });
  });

  it("are refused, and not lost, past the size limit", async () => {
    const { mergeRequest } = await open();
    const comment = await mergeRequest.post("Report", COMMENT);
    const tooLong = "x".repeat(mergeRequest.traits.maxCommentLength + 1);
    await expect(mergeRequest.edit(comment, tooLong)).rejects.toMatchObject({ failure: "refused" });
  });

  it("are not put on a file that the pull request leaves alone", async () => {
    const { mergeRequest, remote } = await open();
    const line = { kind: "context", text: "", oldLine: 1, newLine: 1 };
    const anchor = { path: "kept.txt", oldPath: "kept.txt", side: "new", start: line, end: line };
    const posting = mergeRequest.post("Look", { kind: "inline", revision, anchor });
    await expect(posting).rejects.toMatchObject({ failure: "refused" });
    expect(remote.threads()).toEqual([]);
  });

  it("link and notify only if their text was not made safe", async () => {
    const { mergeRequest, fake } = await open();
    const text = `See #123 and !45, or ask \`${fake.botMention}\``;
    await mergeRequest.post(makeSafe(prose(text), []), COMMENT);
    expect(fake.violations).toEqual([]);
    await mergeRequest.post(text, COMMENT);
    expect(fake.violations.splice(0)).toHaveLength(3);
  });
});

describe("the fake", () => {
  it.each([
    ['"/lf.ts"', '"lf.ts"', "no changed file"],
    [/"changeTrackingId":\d/, '"changeTrackingId":9', "changeTrackingId"],
    ["rightFileEnd", "unknown", "a start and an end"],
    ['"offset":7', '"offset":8', "outside"],
    ['"line":2,"offset":7', '"line":1,"offset":1', "ends before"],
  ])("records an orphan when %s becomes %s", async (from, to, reason) => {
    const { postAt, network, fake, remote } = await open();
    const { fetch } = network;
    network.fetch = (url, init) =>
      fetch(url, { ...init, body: JSON.stringify(JSON.parse(init.body)).replace(from, to) });
    await postAt("lf.ts", 2, "Look");
    expect([fake.violations.splice(0), remote.threads()[0].anchor]).toEqual([[expect.stringContaining(reason)], null]);
  });
});
