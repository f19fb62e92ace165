import * as z from "zod";
import type { FileChange } from "../../domain/change.ts";
import { insideRepository, isLockFile, isVendored } from "../../domain/paths.ts";
import type { Tool } from "../../ports/model.ts";
import { failedWith } from "../../ports/platform.ts";
import type { Snapshot } from "../../ports/repository.ts";
import { redact } from "../../secrets/redact.ts";
import { globMatcher, globProblem } from "../../text/glob.ts";
import { oneLine, splitLines, truncate } from "../../text/strings.ts";
import type { Workspace } from "../input/workspace.ts";
import { secretFileMatcher } from "../locate/paths.ts";
import { numbered } from "../prompt/diff.ts";
import { note, paragraphs, untrusted } from "../prompt/text.ts";
import { searchableText } from "./searchable.ts";

const MAX_READ_LINES = 600;
const MAX_RESULT_LENGTH = 40_000;
const MAX_LINE_LENGTH = 500;
const MAX_LISTED = 300;
const MAX_MATCHES = 60;

type ToolResult = Awaited<ReturnType<Tool["run"]>>;

const readInput = z.object({
  path: z.string(),
  revision: z.enum(["head", "base"]).nullish(),
  start_line: z.int().nullish(),
  end_line: z.int().nullish(),
});
const listInput = z.object({ path: z.string().nullish() });
const searchInput = z.object({ query: z.string(), glob: z.string().nullish() });

/** Read-only tools, limited to this repository at the reviewed commits. All reviewers share one cache of reads. */
export function repositoryTools(workspace: Workspace, changed: readonly FileChange[]): Tool[] {
  const isSecret = secretFileMatcher(changed);
  let snapshot: Promise<Snapshot> | undefined;
  const searchable = (): Promise<Snapshot> => {
    snapshot ??= searchableText(
      workspace,
      changed,
      (path) => !isSecret(path) && !isVendored(path) && !isLockFile(path),
    );
    return snapshot;
  };
  return [
    tool("read_file", readInput, (input) => readFile(workspace, input, isSecret)),
    tool("list_files", listInput, ({ path }) => listFiles(workspace, path ?? "")),
    tool("search", searchInput, (input) => search(searchable, input)),
  ];
}

function tool<Input>(name: string, input: z.ZodType<Input>, run: (input: Input) => Promise<ToolResult>): Tool {
  return {
    name,
    description: note(name),
    input,
    run: (given) =>
      run(input.parse(given)).catch((error) => {
        // Other host errors postpone the review, so that no reviewer answers without a file that it asked for.
        if (failedWith(error, "not-found", "forbidden", "refused")) return toolError("unreadable");
        throw error;
      }),
  };
}

async function readFile(
  workspace: Workspace,
  input: z.output<typeof readInput>,
  isSecret: (path: string) => boolean,
): Promise<ToolResult> {
  const path = insideRepository(input.path);
  if (!path) return toolError("outside");
  if (isSecret(path)) return toolError("secret-file");
  const content = await workspace[input.revision ?? "head"].content(path);
  if (content?.kind !== "text") return toolError(content ? "not-text" : "no-such-file");
  const lines = splitLines(redact(content.text));
  const start = Math.max(1, input.start_line ?? 1);
  const wanted = lines.slice(start - 1, input.end_line ? Math.max(start, input.end_line) : undefined);
  let charactersLeft = MAX_RESULT_LENGTH;
  const shown = wanted
    .slice(0, MAX_READ_LINES)
    .map((line) => truncate(line, MAX_LINE_LENGTH))
    .filter((line) => {
      charactersLeft -= line.length;
      return charactersLeft > 0;
    });
  const isCut = shown.length < wanted.length || shown.length === 0;
  return result("file", numbered(shown, start), isCut && note("more-lines", { count: lines.length }));
}

async function listFiles({ head }: Workspace, folder: string): Promise<ToolResult> {
  const path = insideRepository(folder);
  if (path === null) return toolError("outside");
  const { paths, partial } = await head.list(path);
  const nextLevel = (file: string): string => file.slice(0, file.indexOf("/", path.length + 1) + 1) || file;
  const entries = paths.length > MAX_LISTED ? [...new Set(paths.map(nextLevel))] : paths;
  return listing("files", entries.slice(0, MAX_LISTED).map(oneLine), entries.length, partial);
}

async function search(
  take: () => Promise<Snapshot>,
  { query, glob }: z.output<typeof searchInput>,
): Promise<ToolResult> {
  if (!/^.{2,200}$/.test(query) || (glob && globProblem(glob))) return toolError("bad-search");
  const { files, partial } = await take();
  const isWanted = glob ? globMatcher([glob]) : (): boolean => true;
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const matches: string[] = [];
  let total = 0;
  for (const [path, text] of files) {
    if (!pattern.test(text) || !isWanted(path)) continue;
    // The redacted text is searched, so that repeated searches cannot reveal a key.
    for (const [index, line] of splitLines(matches.length < MAX_MATCHES ? redact(text) : "").entries()) {
      if (!pattern.test(line) || total++ >= MAX_MATCHES) continue;
      matches.push(`${oneLine(path)}:${index + 1}: ${truncate(line.trim(), 200)}`);
    }
    if (matches.length === MAX_MATCHES) total = Math.max(total, MAX_MATCHES + 1);
  }
  return listing("matches", matches, total, partial);
}

function listing(kind: string, entries: string[], total: number, partial: boolean): ToolResult {
  const remarks = [total === 0 && note("nothing-found"), total > entries.length && note("more-results")];
  return result(kind, entries.join("\n"), ...remarks, partial && note("partial"));
}

function result(kind: string, text: string, ...remarks: (string | false)[]): ToolResult {
  return { text: paragraphs(untrusted(kind, text), ...remarks), isError: false };
}

function toolError(name: string): ToolResult {
  return { text: note(name), isError: true };
}
