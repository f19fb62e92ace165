import * as z from "zod";
import type { DiffLine, FileChange } from "../../domain/change.ts";
import { diffContents } from "../../domain/hunks.ts";
import { Memo } from "../../ports/memo.ts";
import type { Commit } from "../../ports/repository.ts";
import { redact, redactAt } from "../../secrets/redact.ts";
import { splitLines, truncate } from "../../text/strings.ts";
import type { Workspace } from "../input/workspace.ts";
import { result, type ToolResult, toolError, wording } from "./result.ts";

const MAX_COMMITS = 30;
const MAX_LISTED = 15;
const MAX_PATCHES = 3;
const MAX_PATCH_LINES = 80;
const MAX_LINE_LENGTH = 200;
const MAX_MESSAGE_LENGTH = 1200;
const CONTEXT_LINES = 4;
const ID_LENGTH = 8;

export const historyInput = z.object({
  path: z.string(),
  start_line: z.int().nullish(),
  end_line: z.int().nullish(),
  commit: z.string().nullish(),
});

/** A file's commits up to the base. Only a commit that the host lists there is read, so none after the base is. */
export class FileHistory {
  readonly #workspace: Workspace;
  readonly #changed: readonly FileChange[];
  readonly #commits = new Memo<Commit[]>();

  constructor(workspace: Workspace, changed: readonly FileChange[]) {
    this.#workspace = workspace;
    this.#changed = changed;
  }

  async show(input: z.output<typeof historyInput>): Promise<ToolResult> {
    const path = this.#changed.find((file) => file.path === input.path)?.oldPath ?? input.path;
    const content = await this.#workspace.base.content(path);
    if (content?.kind !== "text") return toolError(content ? "not-text" : "no-history");
    const all = await this.#list(path);
    if (all.length === 0) return toolError("no-history");
    const id = input.commit?.trim().toLowerCase();
    const commits = id ? all.filter((commit) => commit.id.startsWith(id)).slice(0, 1) : all;
    const [first] = commits;
    if (!first) return toolError("no-such-commit");
    if (input.start_line || input.end_line) {
      const start = Math.max(1, input.start_line ?? 1);
      return this.#blame(path, commits, redactAt(path, content.text), start, Math.max(start, input.end_line ?? start));
    }
    if (id) {
      const [before, after] = await this.#versions(path, first);
      return patches([[first, diff(before, after)]], false);
    }
    const rows = all
      .slice(0, MAX_LISTED)
      .map((commit) => heading(commit, redact(commit.message).trim().split("\n")[0] ?? "", MAX_LINE_LENGTH));
    return result("history", rows.join("\n"), all.length > MAX_LISTED && wording("older-commits"));
  }

  /** The commits that wrote the base's lines `start` to `end`, each with the part of its patch around them. */
  async #blame(path: string, commits: Commit[], base: string, start: number, end: number): Promise<ToolResult> {
    const lines = splitLines(base);
    if (start > lines.length) return toolError("no-such-lines", { count: lines.length });
    const open = new Set(lines.flatMap((text, at) => (at + 1 >= start && at < end && text.trim() ? [at + 1] : [])));
    const found: [Commit, DiffLine[][]][] = [];
    let last: [id: string | null, text: string] = [null, ""];
    for (const commit of commits) {
      if (open.size === 0 || found.length === MAX_PATCHES) break;
      const [before, after] = await this.#versions(path, commit, last);
      last = [commit.parent, before];
      const atBase = lineMap(after, base);
      const wrote = (line: DiffLine): boolean => line.kind === "added" && open.delete(atBase(line.newLine));
      const hunks = diff(before, after).flatMap((hunk) => around(hunk, hunk.map(wrote)));
      if (hunks.length > 0) found.push([commit, hunks]);
    }
    return patches(found, open.size > 0);
  }

  #list(path: string): Promise<Commit[]> {
    const { repository, base } = this.#workspace;
    return this.#commits.get(path, async () => repository.history?.(base.commit, path, MAX_COMMITS) ?? []);
  }

  /** The redacted file before and after a commit. `known` is a version that need not be read again. */
  #versions(path: string, commit: Commit, known?: [id: string | null, text: string]): Promise<[string, string]> {
    const read = async (id: string | null): Promise<string> => {
      if (id === null) return "";
      if (id === known?.[0]) return known[1];
      const content = (await this.#workspace.repository.readFiles(id, [path])).get(path);
      return content?.kind === "text" ? redactAt(path, content.text) : "";
    };
    return Promise.all([read(commit.parent), read(commit.id)]);
  }
}

function diff(before: string, after: string): DiffLine[][] {
  const text = (value: string) => ({ kind: "text", text: value.replaceAll("\r\n", "\n") }) as const;
  return diffContents(text(before), text(after)).hunks.map(({ lines }) => lines);
}

/** Gives the number in `to` of a line of `from`, or 0 if the line did not last. */
function lineMap(from: string, to: string): (line: number) => number {
  const lines = diff(from, to).flat();
  const removed = new Set(lines.filter(({ kind }) => kind === "removed").map(({ oldLine }) => oldLine));
  const kept = lines.filter(({ kind }) => kind === "context");
  return (line) => {
    const anchor = kept.findLast(({ oldLine }) => oldLine <= line);
    return removed.has(line) ? 0 : line + (anchor ? anchor.newLine - anchor.oldLine : 0);
  };
}

/** The marked lines of a hunk with their context and the lines that they replaced. Nothing if none is marked. */
function around(hunk: DiffLine[], marks: boolean[]): DiffLine[][] {
  if (!marks.includes(true)) return [];
  let from = Math.max(0, marks.indexOf(true) - CONTEXT_LINES);
  for (let left = MAX_PATCH_LINES / 4; left > 0 && hunk[from - 1]?.kind === "removed"; left--) from--;
  return [hunk.slice(from, marks.lastIndexOf(true) + CONTEXT_LINES + 1)];
}

function heading({ id, date }: Commit, message: string, maxLength: number): string {
  return `${id.slice(0, ID_LENGTH)} ${date.slice(0, 10)} ${truncate(message.trim(), maxLength)}`;
}

function patches(found: [Commit, DiffLine[][]][], hasOlderLines: boolean): ToolResult {
  const signs = { added: "+", removed: "-", context: " " };
  let isCut = false;
  const texts = found.map(([commit, hunks]) => {
    const rows = hunks.flatMap((lines) => [
      "@@",
      ...lines.map(({ kind, text }) => signs[kind] + truncate(text.trimEnd(), MAX_LINE_LENGTH)),
    ]);
    isCut ||= rows.length > MAX_PATCH_LINES;
    const message = redact(commit.message).replace(/^[\w-]+-by: .*\n?/gim, "");
    return [heading(commit, message, MAX_MESSAGE_LENGTH), ...rows.slice(0, MAX_PATCH_LINES)].join("\n");
  });
  return result(
    "history",
    texts.join("\n\n"),
    found.length === 0 && wording("nothing-found"),
    isCut && wording("patch-cut"),
    hasOlderLines && wording("older-lines"),
  );
}
