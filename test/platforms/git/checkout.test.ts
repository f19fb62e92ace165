import { createHash } from "node:crypto";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { openCheckout } from "../../../platforms/git/index.ts";
import { changedLines } from "../../../src/domain/change.ts";
import { GitRepository } from "../../sandbox/git-repository.ts";

const LONG = Array.from({ length: 12 }, (_, i) => `line ${i}\n`).join("");

afterEach(() => vi.unstubAllEnvs());

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "mergejury-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function branched() {
  const repo = GitRepository.create({ "a.txt": "one\n", "src/old name.ts": LONG, ".gitignore": "*.log\n" });
  onTestFinished(() => repo.remove());
  repo.commit("work", { "src/old name.ts": null, "src/R&D/größe.ts": `${LONG}more\n` }, "Rename\n\nWith a body.");
  repo.commit("main", { "later.txt": "not ours\n" });
  repo.git("checkout", "--quiet", "work");
  return repo;
}

const write = (repo, path, text) => writeFileSync(join(repo.path, path), text);
const load = async (folder, scope) => (await openCheckout(folder)).load(scope);
const outline = ({ change }) =>
  change.files.map((file) =>
    [
      file.status,
      file.path,
      file.opaque ??
        changedLines(file)
          .map(({ text }) => text)
          .join("|"),
    ].join(" "),
  );
const RENAMED = "renamed src/R&D/größe.ts more";

function fingerprint(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return paths.map((path) => `${path} ${createHash("sha1").update(readFileSync(path)).digest("hex")}`).sort();
}

test("a range is compared from the merge base, from a subfolder, a worktree, a detached head or a bare clone", async () => {
  const repo = branched();
  const [bare, worktree] = [scratch(), scratch()];
  repo.git("clone", "--quiet", "--bare", ".", bare);
  repo.git("worktree", "add", "--quiet", "--detach", worktree, "work");
  for (const folder of [join(repo.path, "src"), bare, worktree]) {
    const loaded = await load(folder, { kind: "range", base: "main", head: "work" });
    expect(outline(loaded)).toEqual([RENAMED]);
    expect(loaded.change.files[0].oldPath).toBe("src/old name.ts");
    expect(loaded.background.targetCommit).toBe(repo.git("rev-parse", "main"));
    expect(loaded.background.commitMessages).toEqual(["Rename\n\nWith a body."]);
  }
  expect(await load(worktree, { kind: "default" })).toMatchObject({ sourceBranch: "HEAD", targetBranch: "main" });
  expect((await openCheckout(join(repo.path, "src"))).root).toBe(realpathSync(repo.path));
});

test("each scope sees its own work, whatever the settings, and nothing is written", async () => {
  const repo = branched();
  repo.git("branch", "pushed");
  repo.git("branch", "--set-upstream-to=pushed");
  repo.commit("work", { "b.txt": "committed\n" });
  expect(await (await openCheckout(repo.path)).isClean()).toBe(true);
  write(repo, "a.txt", "staged\n");
  repo.git("add", "a.txt");
  write(repo, "a.txt", "on disk\n");
  write(repo, "né w.txt", "untracked\n");
  write(repo, "debug.log", "ignored\n");
  write(repo, "later-on.txt", "intended\n");
  repo.git("add", "--intent-to-add", "later-on.txt");
  mkdirSync(join(repo.path, ".git/info"), { recursive: true });
  write(repo, ".git/info/attributes", "*.txt -diff filter=mark\n*.ts diff=shout\n");
  const settings = {
    "color.ui": "always",
    "diff.noprefix": "true",
    "diff.external": "false",
    "diff.renames": "false",
    "diff.shout.textconv": "false",
    "status.showUntrackedFiles": "no",
    "filter.mark.clean": "touch filtered; cat",
    "filter.mark.required": "true",
  };
  for (const [key, value] of Object.entries(settings)) repo.git("config", key, value);
  utimesSync(join(repo.path, "b.txt"), 1, 1);
  const before = fingerprint(repo.path);
  const checkout = await openCheckout(repo.path);
  expect(outline(await checkout.load({ kind: "staged" }))).toEqual(["modified a.txt one|staged"]);
  expect(outline(await checkout.load({ kind: "unpushed" }))).toEqual(["added b.txt committed"]);
  expect(outline(await checkout.load({ kind: "committed" }))).toEqual(["added b.txt committed", RENAMED]);
  expect(outline(await checkout.load({ kind: "scan" }))).toEqual([]);
  expect(outline(await checkout.load({ kind: "default" }))).toEqual([
    "modified a.txt one|on disk",
    "added b.txt committed",
    "added later-on.txt intended",
    "added né w.txt untracked",
    RENAMED,
  ]);
  expect(await checkout.isClean()).toBe(false);
  expect(fingerprint(repo.path)).toEqual(before);
});

test("reads stay inside the repository, and a link reads as its target's name", async () => {
  const [repo, outside] = [branched(), scratch()];
  mkdirSync(join(outside, "R&D"));
  writeFileSync(join(outside, "R&D/größe.ts"), "private\n");
  rmSync(join(repo.path, "src"), { recursive: true });
  symlinkSync(outside, join(repo.path, "src"));
  write(repo, "debug.log", "ignored\n");
  const { repository, change } = await load(repo.path, { kind: "default" });
  const paths = ["src", "src/R&D/größe.ts", "debug.log", ".git/config", join(outside, "R&D/größe.ts")];
  expect([...(await repository.readFiles(change.revision.head, paths))]).toEqual([
    ["src", { kind: "text", text: outside }],
  ]);
});

test("files without text are named for what they are, and CRLF on disk is no change", async () => {
  const repo = branched();
  repo.commit("work", {
    "logo.png": Buffer.of(0, 1),
    "big.txt": "x".repeat(2 ** 20 + 1),
    "wide.txt": Buffer.from("\uFEFFwide\n", "utf16le"),
  });
  repo.git("init", "--quiet", "nested");
  write(repo, "a.txt", "one\r\ntwo\r\n");
  write(repo, ".git/attributes", "*.psd filter=lfs\n*.vault filter=git-crypt\n");
  repo.git("config", "core.attributesFile", join(repo.path, ".git/attributes"));
  write(repo, "art.psd", "layers\n");
  write(repo, "keys.vault", "plain\n");
  expect(outline(await load(repo.path, { kind: "default" }))).toEqual([
    "modified a.txt two",
    "added art.psd lfs",
    "added big.txt too-large",
    "added keys.vault binary",
    "added logo.png binary",
    "added nested submodule",
    RENAMED,
    "added wide.txt wide",
  ]);
});

test("a file that takes a submodule's place is read", async () => {
  const repo = branched();
  repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},lib`);
  repo.git("commit", "--quiet", "--message", "Add a submodule");
  write(repo, "lib", "code\n");
  repo.git("add", "lib");
  expect(outline(await load(repo.path, { kind: "staged" }))).toEqual(["modified lib code"]);
});

test("lists a folder and takes a bounded snapshot", async () => {
  const { repository, change } = await load(branched().path, { kind: "scan" });
  const { head } = change.revision;
  expect(await repository.listFiles(head, "src")).toEqual({ paths: ["src/R&D/größe.ts"], partial: false });
  expect((await repository.listFiles(head, "sr")).paths).toEqual([]);
  expect(await repository.snapshot(head, (path) => path === "a.txt", 99)).toEqual({
    files: new Map([["a.txt", "one\n"]]),
    partial: false,
  });
  expect((await repository.snapshot(head, () => true, 12)).partial).toBe(true);
});

test("what is staged can be reviewed before the first commit", async () => {
  const repo = new GitRepository(scratch());
  repo.git("init", "--quiet");
  write(repo, "first.txt", "hello\n");
  repo.git("add", ".");
  const loaded = await load(repo.path, { kind: "staged" });
  expect(outline(loaded)).toEqual(["added first.txt hello"]);
  expect((await loaded.repository.listFiles(loaded.background.targetCommit, "")).paths).toEqual([]);
  await expect(load(repo.path, { kind: "default" })).rejects.toThrow("--staged");
});

test("the remote's default branch comes before main", async () => {
  const [repo, clone] = [branched(), scratch()];
  repo.git("clone", "--quiet", ".", clone);
  expect((await load(clone, { kind: "committed" })).targetBranch).toBe("origin/work");
  expect(outline(await load(clone, { kind: "committed", base: "main" }))).toEqual([RENAMED]);
});

test("each wrong call gets one line that says what to do", async () => {
  const [repo, shallow] = [branched(), scratch()];
  const refusal = async (folder, scope, fix) => {
    const error = await load(folder, scope).catch((thrown) => thrown);
    expect(error).toMatchObject({ failure: "misconfigured", message: expect.stringContaining(fix) });
    expect(error.message).not.toContain("\n");
  };
  repo.git("clone", "--quiet", "--depth=1", "--no-single-branch", `file://${repo.path}`, shallow);
  await refusal(shallow, { kind: "committed", base: "origin/main" }, "--unshallow");
  await refusal(scratch(), { kind: "default" }, "not in a git repository");
  await refusal(repo.path, { kind: "range", base: "--all", head: "work" }, "no branch, tag or commit");
  repo.git("branch", "--move", "main", "trunk");
  await refusal(repo.path, { kind: "default" }, "--base");
  vi.stubEnv("PATH", scratch());
  await refusal(repo.path, { kind: "default" }, "Install git");
});
