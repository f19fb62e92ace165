import { describe, expect, it } from "vitest";
import { changedLines } from "../../src/domain/change.ts";
import { MAX_FILE_BYTES } from "../../src/domain/content.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { connect, numbered, repositoryWith } from "./harness.ts";

const LFS = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 12\n`;
const ODD_PATH = "src/R&D/größe #1+50%.ts";
const { repository, base, head } = repositoryWith(
  {
    "src/app.ts": numbered(30),
    "src/old name.ts": numbered(20, "kept"),
    "src/moved.ts": numbered(5, "moved"),
    "gone.txt": "gone\n",
    "docs/bom.md": "\uFEFFtitle\r\n",
    "docs/wide.txt": Buffer.from("\uFEFFwide\r\n", "utf16le"),
  },
  {
    "src/app.ts": numbered(30).replace("line 15\n", "fifteen\n"),
    "src/old name.ts": null,
    [ODD_PATH]: numbered(21, "kept"),
    "src/moved.ts": null,
    "lib/moved.ts": numbered(5, "moved"),
    "gone.txt": null,
    "empty.txt": "",
    "logo.png": Buffer.of(0x89, 0x50, 0, 1, 2),
    "model.bin": LFS,
    "huge.txt": "0123456789abcde\n".repeat(MAX_FILE_BYTES / 16 + 1),
  },
);
const target = repository.commit("main", { "src/app.ts": `upstream\n${numbered(30)}` });
const later = repository.commit("feature", { "later.txt": "later\n" }, "Add more");
const revision = { base, head };

const edits = (file) => changedLines(file).map(({ kind, text }) => `${kind} ${text}`);

describe.each(HOSTS)("reading from $name", (host) => {
  const open = (options = {}, server = {}) =>
    connect(host, { repository, ...server }, { sourceCommit: head, ...options });

  it("describes a merge request", async () => {
    const { mergeRequest, fake, remote } = open({ title: "Refunds", description: "Why", labels: ["api"] });
    expect(await mergeRequest.describe()).toMatchObject({
      project: "shop/api",
      url: remote.url,
      title: "Refunds",
      body: "Why",
      author: fake.people.author,
      labels: ["api"],
      open: true,
      draft: false,
      sourceBranch: "feature",
      targetBranch: "main",
      revision,
    });
  });

  it("describes it afresh each time", async () => {
    const { mergeRequest, remote } = open({ draft: true });
    expect(await mergeRequest.describe()).toMatchObject({ draft: true, body: "", labels: [] });
    remote.markReady();
    remote.push({ source: later });
    expect(await mergeRequest.describe()).toMatchObject({ draft: false, revision: { base, head: later } });
    remote.close();
    expect(await mergeRequest.describe()).toMatchObject({ open: false });
  });

  it.each([false, true])("gives each kind of change, and none of the target's own (fork: %s)", async (fork) => {
    const { files, partial } = await open({ fork }).mergeRequest.change(revision);
    const summary = files.map((file) => [file.path, [file.status, file.oldPath, file.opaque ?? edits(file)]]);
    expect(partial).toBe(false);
    expect(Object.fromEntries(summary)).toEqual({
      "src/app.ts": ["modified", "src/app.ts", ["removed line 15", "added fifteen"]],
      [ODD_PATH]: ["renamed", "src/old name.ts", ["added kept 21"]],
      "lib/moved.ts": ["renamed", "src/moved.ts", []],
      "gone.txt": ["deleted", "gone.txt", ["removed gone"]],
      "empty.txt": ["added", "empty.txt", []],
      "logo.png": ["added", "logo.png", "binary"],
      "model.bin": ["added", "model.bin", "lfs"],
      "huge.txt": ["added", "huge.txt", "too-large"],
    });
  });

  it("keeps an earlier revision after a push, and knows no other", async () => {
    const { mergeRequest, remote } = open();
    await mergeRequest.describe();
    remote.push({ source: later });
    const pathsAt = async (head) => (await mergeRequest.change({ base, head })).files.map(({ path }) => path);
    expect(await pathsAt(later)).toContain("later.txt");
    expect(await pathsAt(head)).not.toContain("later.txt");
    expect(await mergeRequest.change({ base, head: "f".repeat(40) })).toBeNull();
  });

  it("gives an empty change for a branch with nothing new", async () => {
    const { mergeRequest } = open({ sourceCommit: base });
    expect(await mergeRequest.change((await mergeRequest.describe()).revision)).toMatchObject({ files: [] });
  });

  it("gives the target's tip, whole commit messages and linked issues", async () => {
    const issues = [{ title: "Refund twice", body: "It pays twice." }];
    const { mergeRequest } = open({ sourceCommit: later, issues, description: "Closes #1" });
    const description = await mergeRequest.describe();
    expect(await mergeRequest.background(description, description.revision)).toMatchObject({
      targetCommit: target,
      commitMessages: ["Change files\n\nAnd say why.", "Add more"],
      issues,
    });
  });

  it("reads files as people save them, and leaves out what is no file", async () => {
    const absent = ["gone.txt", "src", "../src/app.ts", ""];
    const paths = [ODD_PATH, "docs/bom.md", "docs/wide.txt", "empty.txt", "logo.png", "model.bin", "huge.txt"];
    expect(Object.fromEntries(await open().mergeRequest.repository.readFiles(head, [...paths, ...absent]))).toEqual({
      [ODD_PATH]: { kind: "text", text: numbered(21, "kept") },
      "docs/bom.md": { kind: "text", text: "title\r\n" },
      "docs/wide.txt": { kind: "text", text: "wide\r\n", encoding: { name: "utf-16le", certain: true } },
      "empty.txt": { kind: "text", text: "" },
      "logo.png": { kind: "binary" },
      "model.bin": { kind: "lfs" },
      "huge.txt": { kind: "too-large" },
    });
  });

  it("lists a folder at any depth", async () => {
    const { repository } = open().mergeRequest;
    expect((await repository.listFiles(head, "src")).paths.sort()).toEqual([ODD_PATH, "src/app.ts"]);
    expect((await repository.listFiles(head, "")).paths).toHaveLength(9);
    expect(await repository.listFiles(head, "nowhere")).toEqual({ paths: [], partial: false });
  });

  it("takes a snapshot of the wanted text files, and says when it stopped early", async () => {
    const { repository } = open().mergeRequest;
    const wanted = (path) => /^(src|docs)\/|png$/.test(path);
    const { files, partial } = await repository.snapshot(head, wanted, 100_000);
    expect([...files.keys()].sort()).toEqual(["docs/bom.md", "docs/wide.txt", ODD_PATH, "src/app.ts"]);
    expect([files.get("docs/wide.txt"), partial]).toEqual(["wide\r\n", false]);
    const bounded = await repository.snapshot(head, wanted, 50);
    expect(bounded.partial).toBe(true);
    expect([...bounded.files.values()].join("").length).toBeLessThanOrEqual(50);
  });

  it("reads another repository at its default branch", async () => {
    const rules = repositoryWith({ "REVIEW.md": "Be kind.\n" });
    const { connection } = open({}, { otherRepositories: { "shop/rules": rules.repository } });
    const { repository, commit } = await connection.repositoryNamed("shop/rules");
    expect(commit).toBe(rules.base);
    expect((await repository.readFiles(commit, ["REVIEW.md"])).get("REVIEW.md").text).toBe("Be kind.\n");
    await expect(connection.repositoryNamed("shop/none")).rejects.toMatchObject({ failure: "not-found" });
  });

  it("names the token when it has expired, and never answers with nothing", async () => {
    const { mergeRequest, fake } = open();
    const description = await mergeRequest.describe();
    fake.token.state = "expired";
    const results = await Promise.allSettled([
      mergeRequest.describe(),
      mergeRequest.change(revision),
      mergeRequest.background(description, revision),
      mergeRequest.conversation(),
      mergeRequest.repository.readFiles(head, ["src/app.ts"]),
      mergeRequest.repository.listFiles(head, "src"),
      mergeRequest.repository.snapshot(head, () => true, 1000),
    ]);
    for (const { reason } of results) {
      expect(reason).toMatchObject({ failure: "unauthorized", message: expect.stringMatching(/[A-Z]_TOKEN/) });
    }
  });
});
