import { constants } from "node:fs";
import { open, realpath } from "node:fs/promises";
import { join } from "node:path";
import { type Finding, overlaps } from "../../domain/finding.ts";
import { insideRepository } from "../../domain/paths.ts";
import { splice } from "./splice.ts";

/** Writes findings' replacements into a checkout, in any order. It never touches the index. */
export class WorkingTree {
  readonly applied: Finding[] = [];
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  /** The finding's file. Null if it is missing, or a symbolic link lies anywhere on the way. */
  async fileOf({ path }: Finding): Promise<string | null> {
    const inside = insideRepository(path ?? "");
    const file = inside ? join(this.#root, inside) : null;
    return file && (await realpath(file).catch(() => null)) === file ? file : null;
  }

  /** The finding's first line, shifted by the replacements applied above it. */
  lineOf({ path, lines }: Finding): number {
    const start = lines?.start ?? 1;
    const above = this.applied.filter((other) => other.path === path && (other.lines?.end ?? start) < start);
    const growth = ({ replacement, code }: Finding): number =>
      (replacement ? replacement.split("\n").length : 0) - code.length;
    return above.reduce((line, other) => line + growth(other), start);
  }

  /** Returns null on success, or the reason that the replacement was skipped. */
  async apply(finding: Finding): Promise<string | null> {
    const { replacement, code, lines } = finding;
    if (replacement === null || lines?.side !== "new") return "it has no replacement";
    if (this.applied.some((other) => overlaps(finding, other))) return "another fix took these lines";
    const file = await this.fileOf(finding);
    if (!file) return "the file is missing, or is a symbolic link";
    const edit = { start: this.lineOf(finding), code, replacement };
    const refusal = await rewrite(file, (bytes) => splice(bytes, edit)).catch(
      (error: NodeJS.ErrnoException) => `the file cannot be written (${error.code})`,
    );
    if (refusal === null) this.applied.push(finding);
    return refusal;
  }
}

/** Writes in place, which keeps the file's mode and owner. */
async function rewrite(file: string, change: (bytes: Buffer) => Buffer | string): Promise<string | null> {
  const handle = await open(file, constants.O_RDWR | constants.O_NOFOLLOW);
  try {
    const bytes = change(await handle.readFile());
    if (typeof bytes === "string") return bytes;
    await handle.write(bytes, 0, bytes.length, 0);
    await handle.truncate(bytes.length);
    return null;
  } finally {
    await handle.close();
  }
}
