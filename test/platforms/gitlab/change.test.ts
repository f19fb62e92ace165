import { describe, expect, it } from "vitest";
import { anchorAt } from "../../../src/domain/change.ts";
import { numbered, repositoryWith } from "../harness.ts";
import { connectGitLab, refusal } from "./harness.ts";

const manyFiles = (edit) =>
  Object.fromEntries(Array.from({ length: 129 }, (_, id) => [`src/${id}.ts`, edit(numbered(9, `file ${id}`))]));
const { repository, base, head } = repositoryWith(
  { ...manyFiles((text) => text), "z-old.ts": numbered(20) },
  { ...manyFiles((text) => text.replace(" 5\n", " five\n")), "z-old.ts": null, "z-new.ts": numbered(21) },
);
const later = repository.commit("feature", { "later.txt": "later\n" });
const revision = { base, head };
const open = (quirks = {}) => connectGitLab({ repository, ...quirks }, { sourceCommit: head });

describe("a change on GitLab", () => {
  it("takes three requests", async () => {
    const { mergeRequest, network } = open();
    const { files } = await mergeRequest.change((await mergeRequest.describe()).revision);
    expect([files.length, network.requests.length]).toEqual([130, 3]);
  });

  it.each([
    { collapseFrom: 100 },
    { collapseFrom: 100, withoutDiffFlags: true },
    { collapseFrom: 100, without: ["graphql"] },
    { cutDiffsAt: 40 },
    { without: ["versions"] },
    { collapseFrom: 100, without: ["versions", "diffs"] },
    { collapseFrom: 100, withoutDiffFlags: true, without: ["graphql", "versions"] },
  ])("is whole on a server with %j, and takes threads", async (quirks) => {
    const { mergeRequest, remote } = open(quirks);
    const change = await mergeRequest.change(revision);
    expect(change).toEqual(await open().mergeRequest.change(revision));
    await mergeRequest.post("Look", { kind: "inline", revision, anchor: anchorAt(change.files.at(-1), "new", 20, 21) });
    expect(remote.threads()[0].anchor).toMatchObject({ path: "z-new.ts", text: ["line 20", "line 21"] });
  });

  it.each([
    [/\/versions\/\d+/, 500],
    [/\/versions/, 405],
    [/\/versions/, 200],
  ])("is read page by page when %s answers %i and no diff", async (route, status) => {
    const { mergeRequest, answer } = open();
    answer(route, refusal(status));
    expect((await mergeRequest.change(revision)).files).toHaveLength(130);
  });

  it("does not take an outage for the absence of an earlier revision", async () => {
    const { mergeRequest, remote, answer } = open();
    remote.push({ source: later });
    answer(/\/versions/, refusal(503));
    await expect(mergeRequest.change(revision)).rejects.toMatchObject({ failure: "unavailable" });
  });

  it("does not mix the pages of two revisions", async () => {
    const { mergeRequest, remote, answer } = open({ without: ["versions"] });
    answer(/\/diffs\?page=2/, (pass) => remote.push({ source: later }) && pass());
    expect(await mergeRequest.change(revision)).toEqual(await open().mergeRequest.change(revision));
  });

  it("is known for an earlier revision without versions, if the server compares commits", async () => {
    const { mergeRequest, remote, fake, afresh } = open({ without: ["versions"] });
    remote.push({ source: later });
    expect((await mergeRequest.change(revision)).files).toHaveLength(130);
    expect(await mergeRequest.change({ base, head: "f".repeat(40) })).toBeNull();
    fake.quirks.without.push("compare");
    expect(await afresh().change(revision)).toBeNull();
  });

  it("is known for an earlier revision when a proxy answers 403 for versions", async () => {
    const { mergeRequest, remote, answer } = open();
    remote.push({ source: later });
    answer(/\/versions/, refusal(403));
    expect((await mergeRequest.change(revision))?.files).toHaveLength(130);
  });

  it.each([[[]], [["versions"]], [["versions", "diffs"]]])(
    "is partial when GitLab dropped files (without %j)",
    async (without) => {
      const { files, partial } = await open({ maxDiffFiles: 100, without }).mergeRequest.change(revision);
      expect([files.length, partial]).toEqual([100, true]);
    },
  );

  it("marks a collapsed file that cannot be read, and does not call it unchanged", async () => {
    const { mergeRequest, answer } = open({ collapseFrom: 129, without: ["graphql"] });
    answer(/\/raw/, refusal(404, "404 File Not Found"));
    expect((await mergeRequest.change(revision)).files.at(-1).opaque).toBe("unavailable");
  });

  it("has no revision until the diff is built", async () => {
    const { mergeRequest, fake } = open({ preparing: true });
    expect((await mergeRequest.describe()).revision).toBeNull();
    fake.quirks.preparing = false;
    expect((await mergeRequest.change((await mergeRequest.describe()).revision)).files).toHaveLength(130);
  });

  it("shows a submodule as one", async () => {
    const { repository, base } = repositoryWith({ "a.txt": "a\n" });
    repository.git("update-index", "--add", "--cacheinfo", `160000,${base},vendor/lib`);
    repository.git("commit", "--quiet", "--message", "Add a submodule");
    const { mergeRequest } = connectGitLab({ repository });
    const { files } = await mergeRequest.change((await mergeRequest.describe()).revision);
    expect(files).toMatchObject([{ path: "vendor/lib", hunks: [], opaque: "submodule" }]);
  });
});

describe("a GitLab server that lacks something", () => {
  const paths = Object.keys(manyFiles(String));

  it("is asked for 129 files in three queries, if it has GraphQL", async () => {
    const { mergeRequest, sent } = open();
    expect((await mergeRequest.repository.readFiles(head, paths)).size).toBe(129);
    expect([sent(/graphql/).length, sent(/\/raw/).length]).toEqual([3, 0]);
  });

  it.each([
    ["400", refusal(400)],
    ["401", refusal(401)],
    ["501", refusal(501)],
    ["errors", () => Response.json({ errors: [{ message: "Too complex" }] })],
    ["no project", () => Response.json({ data: { project: null } })],
    ["a web page", () => new Response("<html>")],
  ])("serves files one by one when GraphQL answers with %s", async (_, reply) => {
    const { mergeRequest, answer } = open();
    answer(/graphql/, reply);
    const files = await mergeRequest.repository.readFiles(head, ["z-new.ts", "z-old.ts"]);
    expect([...files]).toEqual([["z-new.ts", { kind: "text", text: numbered(21) }]]);
  });

  it.each([404, 429])("gives a snapshot when the archive answers %i", async (status) => {
    const { mergeRequest, answer } = open();
    answer(/archive/, refusal(status));
    const snapshot = ({ repository }) => repository.snapshot(head, () => true, 100_000);
    expect(await snapshot(mergeRequest)).toEqual(await snapshot(open().mergeRequest));
  });

  it("gives the files that a folder's attributes keep out of the archive, along with themselves", async () => {
    const { repository, head } = repositoryWith({
      "packages/pay/.gitattributes": "/.git* export-ignore\n/tests export-ignore\n",
      "packages/pay/src/a.php": "a\n",
      "packages/pay/tests/a.php": "b\n",
    });
    const files = connectGitLab({ repository }).mergeRequest.repository;
    expect((await files.snapshot(head, (path) => path.endsWith(".php"), 100)).files.size).toBe(2);
  });

  it.each([/^x-/, /^(link|x-total)/])("is paged to the end without the headers %s", async (dropped) => {
    const { mergeRequest, answer } = open();
    answer(/\/tree/, async (pass) => {
      const { body, headers } = await pass();
      return new Response(body, { headers: [...headers].filter(([name]) => !dropped.test(name)) });
    });
    const { paths, partial } = await mergeRequest.repository.listFiles(head, "");
    expect([paths.length, partial]).toEqual([130, false]);
  });

  it("does not pass for empty when it lists no tree", async () => {
    const { repository } = open({ without: ["tree"] }).mergeRequest;
    expect(await repository.listFiles(head, "")).toEqual({ paths: [], partial: true });
  });

  it("is asked once for a tree too large to list", async () => {
    const { mergeRequest, answer, sent } = open();
    const headers = { "x-next-page": "2", "x-total-pages": "11" };
    answer(/\/tree/, () => Response.json([{ path: "a.ts", type: "blob" }], { headers }));
    expect(await mergeRequest.repository.listFiles(head, "")).toEqual({ paths: ["a.ts"], partial: true });
    expect(sent(/\/tree/)).toHaveLength(1);
  });

  it.each([404, 501])("gives a background when branches and issues answer %i", async (status) => {
    const { mergeRequest, answer, connection } = open();
    answer(/\/branches\/|_issues/, refusal(status));
    const { targetCommit, issues } = await mergeRequest.background(await mergeRequest.describe(), revision);
    expect(issues).toEqual([]);
    for (const commit of [targetCommit, (await connection.repositoryNamed("shop/api")).commit]) {
      expect((await mergeRequest.repository.readFiles(commit, ["z-old.ts"])).size).toBe(1);
    }
  });

  it("names the project of a merge request that has no references", async () => {
    const { mergeRequest, answer } = open({ url: "https://gitlab.test/gitlab/", project: "a/b/c/My App" });
    answer(/merge_requests\/1$/, async (pass) => Response.json({ ...(await (await pass()).json()), references: null }));
    expect((await mergeRequest.describe()).project).toBe("a/b/c/My App");
  });
});
