import { spawn } from "node:child_process";
import { HostError } from "../../src/ports/platform.ts";

/** Without these, git would refresh the index on disk and ask for passwords. */
const READ_ONLY = { GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", LC_ALL: "C" };

export const PARTIAL_CLONE_FIX =
  "This partial clone could not fetch the files that it lacks. Let git reach its remote, or clone without --filter.";

export interface GitResult {
  ok: boolean;
  output: Buffer;
  /** The line of git's error output that says what went wrong. */
  errorLine: string;
  errors: string;
}

/** Runs git in one folder. Callers keep to plumbing and porcelain formats, which no user setting changes. */
export class Git {
  readonly folder: string;
  readonly #settings: string[];

  constructor(folder: string, settings: string[] = []) {
    this.folder = folder;
    this.#settings = ["core.fsmonitor=false", ...settings].flatMap((setting) => ["-c", setting]);
  }

  attempt(args: string[], input = "", variables: Record<string, string> = {}): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const env = { ...process.env, ...READ_ONLY, ...variables };
      const child = spawn("git", [...this.#settings, ...args], { cwd: this.folder, env });
      const output: Buffer[] = [];
      const errors: Buffer[] = [];
      child.on("error", (error) => {
        const message = `git could not be started (${error.message}). Install git and put it on the PATH.`;
        reject(new HostError("misconfigured", message));
      });
      child.stdout.on("data", (chunk) => output.push(chunk));
      child.stderr.on("data", (chunk) => errors.push(chunk));
      child.on("close", (code) => {
        const lines = Buffer.concat(errors).toString().trim().split("\n");
        const errorLine = lines.find((line) => line.startsWith("fatal:")) ?? lines[0] ?? "";
        resolve({ ok: code === 0, output: Buffer.concat(output), errorLine, errors: lines.join("\n") });
      });
      // A git that exits without reading its input is reported by its exit code.
      child.stdin.on("error", () => {});
      child.stdin.end(input);
    });
  }

  async bytes(args: string[], input?: string): Promise<Buffer> {
    const { ok, output, errorLine, errors } = await this.attempt(args, input);
    if (ok) return output;
    const isPartial = /promisor|lazy fetch/.test(errors);
    const fix = isPartial ? PARTIAL_CLONE_FIX : "Check the repository with git fsck.";
    throw new HostError("misconfigured", `git ${args[0]} failed (${errorLine}). ${fix}`);
  }

  /** The output's NUL-terminated records. */
  async records(args: string[], input?: string): Promise<string[]> {
    return (await this.bytes(args, input)).toString().split("\0").slice(0, -1);
  }

  /** The output without its last newline, or null when git fails. */
  async outputOrNull(...args: string[]): Promise<string | null> {
    const { ok, output } = await this.attempt(args);
    return ok ? output.toString().replace(/\n$/, "") : null;
  }
}
