import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Sandbox",
  GIT_AUTHOR_EMAIL: "sandbox@example.com",
  GIT_AUTHOR_DATE: "2026-01-01T00:00:00Z",
  GIT_COMMITTER_NAME: "Sandbox",
  GIT_COMMITTER_EMAIL: "sandbox@example.com",
  GIT_COMMITTER_DATE: "2026-01-01T00:00:00Z",
};

/** Starting processes is most of a test's time, so a commit prints its whole id and starts no housekeeping. */
const COMMIT = ["-c", "core.abbrev=40", "-c", "maintenance.auto=false", "commit", "--allow-empty"];

/** A file's text or bytes; null deletes it. */
export type Files = Record<string, string | Uint8Array | null>;

/** The real git repository behind a fake host. */
export class GitRepository {
  readonly path: string;
  readonly #answers = new Map<string, Buffer>();
  readonly #blobs = new Map<string, Buffer>();

  /** Wraps an existing repository, which the fakes only read. */
  constructor(path: string) {
    this.path = path;
  }

  /** A new repository in a temporary folder, with `files` committed on `main`. */
  static create(files: Files): GitRepository {
    const repository = new GitRepository(mkdtempSync(join(tmpdir(), "mergejury-")));
    repository.git("init", "--quiet", "--initial-branch=main", "--template=");
    repository.commit("main", files, "Start the project");
    return repository;
  }

  git(...args: string[]): string {
    return this.#run(args).toString().trimEnd();
  }

  /** For questions about commit ids, whose answers never change. */
  ask(...args: string[]): Buffer {
    const key = args.join("\0");
    const answer = this.#answers.get(key) ?? this.#run(args);
    this.#answers.set(key, answer);
    return answer;
  }

  /** Blobs by id, in one git process. An id that is no blob is left out. */
  blobs(ids: string[]): Map<string, Buffer> {
    const missing = ids.filter((id) => !this.#blobs.has(id));
    const output = missing.length > 0 ? this.#run(["cat-file", "--batch"], `${missing.join("\n")}\n`) : Buffer.of();
    let offset = 0;
    for (const id of missing) {
      const end = output.indexOf(10, offset);
      const [, type, size] = output.subarray(offset, end).toString().split(" ");
      offset = end + 1;
      if (size === undefined) continue;
      if (type === "blob") this.#blobs.set(id, output.subarray(offset, offset + Number(size)));
      offset += Number(size) + 1;
    }
    return new Map(ids.filter((id) => this.#blobs.has(id)).map((id) => [id, this.#blobs.get(id)]));
  }

  /** Commits on `branch`, which starts from `main` if it is new, and returns the commit's id. */
  commit(branch: string, files: Files, message = "Change files"): string {
    if (!this.#isOn(branch)) this.#switchTo(branch);
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.path, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else writeFileSync(path, content);
    }
    this.git("add", "--all", "--force");
    const summary = this.git(...COMMIT, "--message", message);
    return /([\da-f]{40})\]/.exec(summary)[1];
  }

  rebase(branch: string, onto = "main"): string {
    this.git("rebase", "--quiet", onto, branch);
    return this.git("rev-parse", "HEAD");
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }

  #isOn(branch: string): boolean {
    const head = join(this.path, ".git", "HEAD");
    return existsSync(head) && readFileSync(head, "utf8") === `ref: refs/heads/${branch}\n`;
  }

  #switchTo(branch: string): void {
    if (this.git("branch", "--list", branch)) this.git("checkout", "--quiet", branch);
    else if (branch !== "main") this.git("checkout", "--quiet", "-b", branch, "main");
  }

  #run(args: string[], input?: string): Buffer {
    return execFileSync("git", args, { cwd: this.path, env: ENVIRONMENT, input, stdio: "pipe", maxBuffer: 2 ** 30 });
  }
}
