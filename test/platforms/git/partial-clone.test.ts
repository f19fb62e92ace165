import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openCheckout } from "../../../platforms/git/index.ts";
import { GitRepository } from "../../sandbox/git-repository.ts";
import { numbered, repositoryWith } from "../harness.ts";

const { repository } = repositoryWith(
  { "a.ts": "old\n", "gone.ts": "gone\n", "from.ts": numbered(20) },
  { "a.ts": "new\n", "gone.ts": null, "from.ts": null, "to.ts": numbered(21) },
);
repository.git("config", "uploadpack.allowFilter", "true");

function clone(...options) {
  const path = mkdtempSync(join(tmpdir(), "mergejury-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  repository.git("clone", "--quiet", "--branch=feature", ...options, `file://${repository.path}`, path);
  return new GitRepository(path);
}

const changeIn = async ({ path }) =>
  (await (await openCheckout(path)).load({ kind: "default", base: "origin/main" })).change;

test.each(["blob:none", "tree:0"])("a clone with --filter=%s gives the same change as a whole one", async (filter) => {
  const partial = clone(`--filter=${filter}`);
  const refs = partial.git("for-each-ref");
  const change = await changeIn(partial);
  expect(change.files.map(({ status }) => status)).toEqual(["modified", "deleted", "renamed"]);
  expect(change).toEqual(await changeIn(clone()));
  expect([partial.git("for-each-ref"), partial.git("status", "--porcelain")]).toEqual([refs, ""]);
});

test("one that cannot reach its remote says so", async () => {
  const partial = clone("--filter=blob:none");
  partial.git("remote", "set-url", "origin", join(partial.path, "nowhere"));
  await expect(changeIn(partial)).rejects.toThrow("Let git reach its remote");
});
