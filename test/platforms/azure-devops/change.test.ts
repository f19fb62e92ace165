import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { anchorAt, changedLines } from "../../../src/domain/change.ts";
import { numbered, repositoryWith } from "../harness.ts";
import { connectAzure, readAll } from "./harness.ts";

const edits = (file) => changedLines(file).map(({ kind, text }) => `${kind} ${text}`);
const summary = ({ files }) => Object.fromEntries(files.map((file) => [file.path, file.opaque ?? edits(file)]));
const many = (count, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, id) => [`src/${id}.ts`, `file ${id}\n${text}\n`]));
const wide = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const pointer = (size) => `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize ${size}\n`;

const mixed = repositoryWith(
  {
    "bom.cs": "\uFEFFone\r\ntwo\r\n",
    "little.sql": wide("one\r\ntwo\r\n"),
    "big.sql": wide("one\r\ntwo\r\n").swap16(),
    "model.bin": pointer(1),
    "gone.txt": "gone\n",
    "old name.ts": numbered(20),
  },
  {
    "bom.cs": "\uFEFFuno\r\ntwo\r\n",
    "little.sql": wide("one\r\n😀\r\n"),
    "big.sql": wide("one\r\n😀\r\n").swap16(),
    "model.bin": pointer(2),
    "gone.txt": null,
    "old name.ts": null,
    "R&D/größe.ts": numbered(21),
  },
);
mkdirSync(join(mixed.repository.path, "library"));
mixed.repository.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},library`);
mixed.repository.commit("feature", {}, `Add the library\n\n${numbered(20)}`);
const target = mixed.repository.commit("main", { "bom.cs": "\uFEFFone\r\ntwo\r\nupstream\r\n" });

describe("the diff of a pull request", () => {
  it.each([
    {},
    { zip: "refused" },
    { zip: "failing" },
    { zip: "broken" },
    { zip: "skips-bad-ids" },
    { zip: "decorated-names" },
    { without: ["blobs"] },
    { deletedPath: "empty", renameTwins: true },
    { deletedPath: "kept", typedEntries: true },
    { maxChangesPerPage: 2 },
    { maxChangesPerPage: 2, endsWithZeroSkip: true },
    { serverVersion: "5.0" },
  ])("is git's, whatever the encoding, on a server with %j", async (quirks) => {
    const { change } = await readAll(connectAzure({ repository: mixed.repository, ...quirks }));
    expect(summary(change)).toEqual({
      "bom.cs": ["removed one", "added uno"],
      "little.sql": ["removed two", "added 😀"],
      "big.sql": ["removed two", "added 😀"],
      "model.bin": "lfs",
      "gone.txt": ["removed gone"],
      "R&D/größe.ts": ["added line 21"],
      library: "submodule",
    });
  });

  const large = repositoryWith(
    { ...many(100, "old"), "gone.txt": "gone\n" },
    { ...many(100, "new"), "gone.txt": null },
  );

  it.each([
    [{}, 2],
    [{ maxChangesPerPage: 100, maxBlobsPerZip: 50 }, 6],
  ])("has all of 101 files, one deleted with only its original path, on a server with %j", async (quirks, calls) => {
    const world = connectAzure({ repository: large.repository, ...quirks });
    const { files, partial } = (await readAll(world)).change;
    expect([files.length, partial]).toEqual([101, false]);
    expect(files.filter(({ status }) => status === "deleted")).toMatchObject([{ path: "gone.txt" }]);
    expect(files.filter((file) => edits(file).join() === "removed old,added new")).toHaveLength(100);
    expect(world.network.requests.filter((request) => request.includes("/blobs"))).toHaveLength(calls);
  });

  it.each([404, 405])("asks only once for an archive where that route answers %i", async (status) => {
    const world = connectAzure({ repository: large.repository });
    world.network.interfere = ({ method }) => (method === "POST" ? new Response(null, { status }) : undefined);
    const { files } = (await readAll(world)).change;
    expect(files.filter((file) => edits(file).join() === "removed old,added new")).toHaveLength(100);
    // 201 blobs make one archive of 200, and one blob on its own.
    expect(world.network.requests.filter((request) => request.startsWith("POST"))).toHaveLength(1);
  });

  it("marks a file that the host lists and will not serve, and never shows it as empty", async () => {
    const { change } = await readAll(connectAzure({ repository: mixed.repository, without: ["blobs", "items"] }));
    expect(new Set(Object.values(summary(change)))).toEqual(new Set(["unavailable"]));
  });
});

describe("the background of a pull request", () => {
  const open = (quirks = {}) => connectAzure({ repository: mixed.repository, ...quirks }, { labels: ["api"] });

  it("has a long commit message whole", async () => {
    const { commitMessages } = (await readAll(open())).background;
    expect(commitMessages.at(-1)).toBe(`Add the library\n\n${numbered(20).trimEnd()}`);
  });

  it.each([false, true])("has only this project's work items, as text (null slots: %s)", async (keeps) => {
    const world = open({ dropsHiddenWorkItems: !keeps });
    world.remote.linkWorkItem(null);
    world.remote.linkWorkItem({ "System.TeamProject": "payroll", "System.Title": "Not ours" });
    world.remote.linkWorkItem({
      "System.Title": "Refunds",
      "System.Description": "<p>R&amp;D&nbsp;pays&#33;</p><ul><li>twice</li></ul>",
      "Microsoft.VSTS.Common.AcceptanceCriteria": "<div>Once</div>",
    });
    const { issues } = (await readAll(world)).background;
    expect(issues).toMatchObject([{ title: "Refunds", body: "R&D pays!\n\n- twice\n\nOnce" }]);
  });

  it("does without work items when the token lacks their scope", async () => {
    const world = open({ withoutWorkItemScope: true });
    world.remote.linkWorkItem({ "System.Title": "Refunds" });
    expect((await readAll(world)).background.issues).toEqual([]);
  });

  it.each([false, true])("does without each optional route (listed in discovery: %s)", async (listsMissingRoutes) => {
    const without = ["refs", "commits", "pullRequestLabels", "pullRequestCommits", "pullRequestWorkItems"];
    const world = open({ without, listsMissingRoutes, serverVersion: "6.0" });
    const { description, background } = await readAll(world);
    expect(description.labels).toEqual([]);
    expect(background).toEqual({ targetCommit: target, commitMessages: [], issues: [] });
    expect((await world.connection.repositoryNamed("shop/api")).commit).toBe(target);
  });
});

describe("a review of 20 files with 5 threads", () => {
  it("takes 20 requests in 7 round trips", async () => {
    const { repository } = repositoryWith({ ...many(20, "old"), "CLAUDE.md": "Rules\n" }, many(20, "new"));
    const { mergeRequest, network } = connectAzure({ repository });
    // A request is one round trip later than the latest reply that came before it.
    let roundTrips = 0;
    network.interfere = async (_, pass) => {
      const trip = roundTrips + 1;
      await new Promise((resolve) => setImmediate(resolve));
      const reply = await pass();
      roundTrips = Math.max(roundTrips, trip);
      return reply;
    };
    const [description] = await Promise.all([mergeRequest.describe(), mergeRequest.conversation()]);
    const { revision } = description;
    const settings = ["CLAUDE.md", ...numbered(30, "absent").trimEnd().split("\n")];
    const [{ files }, rules, report] = await Promise.all([
      mergeRequest.change(revision),
      mergeRequest
        .background(description, revision)
        .then(({ targetCommit }) => mergeRequest.repository.readFiles(targetCommit, settings)),
      mergeRequest.post("Working", { kind: "comment" }),
    ]);
    expect([rules.size, (await mergeRequest.repository.readFiles(revision.head, ["src/7.ts"])).size]).toEqual([1, 1]);
    const anchors = files.slice(0, 5).map((file) => anchorAt(file, "new", 2, 2));
    await Promise.all(anchors.map((anchor) => mergeRequest.post("Look", { kind: "inline", revision, anchor })));
    await mergeRequest.edit(report, "Report");
    await mergeRequest.setStatus(revision, { state: "success", description: "Clear", url: "" });
    expect([network.requests.length, roundTrips]).toEqual([20, 7]);
  });
});
