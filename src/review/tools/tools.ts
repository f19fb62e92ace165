import * as z from "zod";
import type { FileChange } from "../../domain/change.ts";
import { insideRepository } from "../../domain/paths.ts";
import { Memo } from "../../ports/memo.ts";
import type { Tool } from "../../ports/model.ts";
import { redactAt } from "../../secrets/redact.ts";
import { oneLine, splitLines, truncate } from "../../text/strings.ts";
import type { Workspace } from "../input/workspace.ts";
import { secretFileMatcher } from "../locate/paths.ts";
import { numbered } from "../prompt/diff.ts";
import { isRefusal } from "./coverage.ts";
import { FileHistory, historyInput } from "./history.ts";
import { result, type ToolResult, toolError, wording } from "./result.ts";
import { search, searchInput } from "./search.ts";
import { buildIndex, type IndexOptions, type SearchIndex } from "./search-index.ts";

const MAX_READ_LINES = 600;
const MAX_RESULT_LENGTH = 40_000;
const MAX_LINE_LENGTH = 500;
const MAX_LISTED = 200;
/** A folder with more files than this is listed one level deep. */
const MAX_LISTED_DEEP = 100;

const readInput = z.object({
  path: z.string(),
  revision: z.enum(["head", "base"]).nullish(),
  start_line: z.int().nullish(),
  end_line: z.int().nullish(),
});
const listInput = z.object({ path: z.string().nullish() });

/** Read-only tools, limited to this repository at the reviewed commits. All reviewers share one cache of reads. */
export function repositoryTools(
  workspace: Workspace,
  changed: readonly FileChange[],
  options: IndexOptions = {},
): Tool[] {
  const isSecret = secretFileMatcher(changed);
  const history = new FileHistory(workspace, changed);
  let index: Promise<SearchIndex> | undefined;
  const indexOnce = (): Promise<SearchIndex> => {
    index ??= buildIndex(workspace, changed, (path) => !isSecret(path), options);
    return index;
  };
  // Reviewers often search for the same name, and each search of a large repository reads files from the host.
  const searches = new Memo<ToolResult>();
  const searchOnce = (input: z.output<typeof searchInput>): Promise<ToolResult> => {
    const key = JSON.stringify(input, (_, value) => value || undefined);
    return searches.get(key, () => search(indexOnce, input));
  };
  const onFile =
    <Input extends { path: string }>(run: (input: Input) => Promise<ToolResult>) =>
    async (input: Input): Promise<ToolResult> => {
      const path = insideRepository(input.path);
      if (!path) return toolError("outside");
      return isSecret(path) ? toolError("secret-file") : run({ ...input, path });
    };
  return [
    tool(
      "read_file",
      readInput,
      onFile((input) => readFile(workspace, input)),
    ),
    tool("list_files", listInput, ({ path }) => listFiles(workspace, path ?? "")),
    tool("search", searchInput, searchOnce),
    tool(
      "file_history",
      historyInput,
      onFile((input) => history.show(input)),
    ),
  ];
}

function tool<Input>(name: string, input: z.ZodType<Input>, run: (input: Input) => Promise<ToolResult>): Tool {
  return {
    name,
    description: wording(name),
    input,
    run: (given) =>
      run(input.parse(given)).catch((error) => {
        // Other host errors postpone the review, so that no reviewer answers without a file that it asked for.
        if (isRefusal(error)) return toolError("unreadable");
        throw error;
      }),
  };
}

async function readFile(workspace: Workspace, input: z.output<typeof readInput>): Promise<ToolResult> {
  const content = await workspace[input.revision ?? "head"].content(input.path);
  if (content?.kind !== "text") return toolError(content ? "not-text" : "no-such-file");
  const lines = splitLines(redactAt(input.path, content.text));
  const start = Math.max(1, input.start_line ?? 1);
  const wanted = lines.slice(start - 1, input.end_line ? Math.max(start, input.end_line) : undefined);
  let charactersLeft = MAX_RESULT_LENGTH;
  const shown = wanted
    .slice(0, MAX_READ_LINES)
    .map((line) => truncate(line.trimEnd(), MAX_LINE_LENGTH))
    .filter((line) => {
      charactersLeft -= line.length;
      return charactersLeft > 0;
    });
  const isCut = shown.length < wanted.length || shown.length === 0;
  return result("file", numbered(shown, start), isCut && wording("more-lines", { count: lines.length }));
}

async function listFiles({ head }: Workspace, folder: string): Promise<ToolResult> {
  const path = insideRepository(folder);
  if (path === null) return toolError("outside");
  const { paths, partial } = await head.list(path);
  const names = paths.map((file) => file.slice(path ? path.length + 1 : 0));
  const nextLevel = (name: string): string => name.slice(0, name.indexOf("/") + 1) || name;
  const entries = names.length > MAX_LISTED_DEEP ? [...new Set(names.map(nextLevel))] : names;
  return result(
    "files",
    entries.slice(0, MAX_LISTED).map(oneLine).join("\n"),
    entries.length === 0 && wording("nothing-found"),
    entries.length > MAX_LISTED && wording("more-entries", { count: entries.length - MAX_LISTED }),
    partial && wording("partial"),
  );
}
