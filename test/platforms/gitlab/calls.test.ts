import { describe, expect, it } from "vitest";
import { anchorAt } from "../../../src/domain/change.ts";
import { numbered, repositoryWith } from "../harness.ts";
import { connectGitLab, refusal } from "./harness.ts";

const paths = Array.from({ length: 20 }, (_, id) => `src/${id}.ts`);
const filesOf = (lines) => Object.fromEntries(paths.map((path) => [path, numbered(lines, path)]));
const { repository } = repositoryWith({ ...filesOf(5), "REVIEW.md": "Be kind.\n" }, filesOf(30));
repository.commit("main", { "NEWS.md": "Merged meanwhile.\n" });

/** All that a server must offer for a review. */
const ESSENTIAL = /\/v4\/user$|\/merge_requests\/1(\/(diffs|discussions|notes)\b.*)?$|\/members\/all\/|\/raw\?/;

/** What a review of 20 files with 5 findings asks of an adapter. */
async function review({ mergeRequest, remote }) {
  const [description] = await Promise.all([mergeRequest.describe(), mergeRequest.conversation()]);
  const { revision, author } = description;
  const [{ files }, { targetCommit }, isAllowed, report] = await Promise.all([
    mergeRequest.change(revision),
    mergeRequest.background(description, revision),
    mergeRequest.mayCommand(author.id, description),
    mergeRequest.post("Working", { kind: "comment" }),
  ]);
  await mergeRequest.repository.listFiles(targetCommit, "");
  const rules = await mergeRequest.repository.readFiles(targetCommit, ["REVIEW.md"]);
  const sources = await mergeRequest.repository.readFiles(revision.head, paths.slice(0, 5));
  await Promise.all([mergeRequest.describe(), mergeRequest.conversation()]);
  for (const file of files.slice(0, 5)) {
    await mergeRequest.post("Look", { kind: "inline", revision, anchor: anchorAt(file, "new", 5, 6) });
  }
  await mergeRequest.edit(report, "Done");
  expect([files.length, isAllowed, rules.size, sources.size]).toEqual([20, true, 1, 5]);
  expect(remote.threads().map(({ comments }) => comments[0].body)).toEqual(["Done", ...Array(5).fill("Look")]);
}

describe("the requests of a whole review on GitLab", () => {
  it("are few", async () => {
    const world = connectGitLab({ repository });
    await review(world);
    expect(world.network.requests).toHaveLength(20);
  });

  it("list the target's tip, at the cost of one more, when it has moved since the diff was made", async () => {
    const moving = repositoryWith({ "a.ts": "1\n" }, { "a.ts": "2\n" }).repository;
    const { mergeRequest, sent } = connectGitLab({ repository: moving });
    moving.commit("main", { "REVIEW.md": "Be kind.\n" });
    const description = await mergeRequest.describe();
    const { targetCommit } = await mergeRequest.background(description, description.revision);
    expect((await mergeRequest.repository.listFiles(targetCommit, "")).paths).toContain("REVIEW.md");
    expect(sent(/\/tree\?/)).toHaveLength(2);
  });

  it.each([
    ["404", refusal(404, "404 Not Found")],
    ["405", refusal(405)],
    ["501", refusal(501)],
    ["a web page", () => new Response("<html>", { status: 404 })],
  ])("stay few when all but the essential endpoints answer %s", async (_, reply) => {
    const world = connectGitLab({ repository });
    world.network.interfere = ({ url }) => (ESSENTIAL.test(url) ? undefined : reply());
    await review(world);
    expect(world.network.requests).toHaveLength(27);
  });
});
