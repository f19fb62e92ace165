import type { FileContent } from "../../domain/content.ts";
import { folderOf, isSource, isVendored } from "../../domain/paths.ts";
import { failedWith, HostError } from "../../ports/platform.ts";
import { chunks } from "../../text/chunks.ts";
import { count } from "../../text/strings.ts";
import type { Workspace } from "../input/workspace.ts";

const MAX_FILES = 25_000;
const MAX_CHARACTERS = 250 * 1024 * 1024;
const SNAPSHOT_BYTES = 8 * 1024 * 1024;
const MAX_NEARBY_FOLDERS = 10;
const MAX_NEARBY_FILES = 500;
const FILES_AT_ONCE = 50;
const MAX_NAMED_FILES = 3;

type Wanted = (path: string) => boolean;
type Files = AsyncGenerator<[path: string, content: FileContent]>;

/**
 * Hands each text file of the head to `visit`, once. If some are out of reach, it adds the files around the change.
 * Returns what search does not cover, in sentences for the report.
 */
export async function visitTextFiles(
  workspace: Workspace,
  changed: string[],
  wanted: Wanted,
  visit: (path: string, text: string) => void,
): Promise<string[]> {
  const seen = new Set<string>();
  const tooLarge: string[] = [];
  let [files, characters, last] = [0, 0, ""];
  const take = (path: string, content: FileContent): void => {
    seen.add(path);
    if (content.kind === "too-large" && isSource(path) && !isVendored(path)) tooLarge.push(path);
    if (content.kind !== "text") return;
    files++;
    characters += content.text.length;
    visit(path, content.text);
  };
  const takeAll = async (): Promise<string | null> => {
    for await (const [path, content] of allFiles(workspace, wanted)) {
      if (content.kind === "text" && (files >= MAX_FILES || characters >= MAX_CHARACTERS)) {
        return `It stops at ${MAX_FILES} files or ${MAX_CHARACTERS / 2 ** 20} MB of text, which it reached at \`${last}\`.`;
      }
      take(path, content);
      last = path;
    }
    return null;
  };
  const cause = await takeAll().catch(refusalOf);
  const takeNearby = async (): Promise<void> => {
    for await (const file of nearbyFiles(workspace, changed, (path) => wanted(path) && !seen.has(path))) take(...file);
  };
  if (cause) await takeNearby().catch(refusalOf);
  return [
    cause &&
      `Search covered only ${count(files, "file")} of the repository, and may have missed callers in the rest. ${cause}`,
    tooLarge.length > 0 &&
      `Search did not cover ${count(tooLarge.length, "source file")} over 1 MB: ${named(tooLarge)}.`,
  ].filter((sentence) => typeof sentence === "string");
}

export function named(paths: string[]): string {
  const names = paths.slice(0, MAX_NAMED_FILES).map((path) => `\`${path}\``);
  return names.join(", ") + (paths.length > names.length ? ` and ${paths.length - names.length} more` : "");
}

/** A failure that asking again would not mend. */
export function isRefusal(error: unknown): error is HostError {
  return failedWith(error, "not-found", "forbidden", "refused", "misconfigured");
}

/** The message of a refusal. Any other failure is rethrown, and postpones the review. */
export function refusalOf(error: unknown): string {
  if (isRefusal(error)) return error.message;
  throw error;
}

async function* allFiles({ repository, head }: Workspace, wanted: Wanted): Files {
  if (repository.streamFiles) return yield* repository.streamFiles(head.commit, wanted);
  const { files, partial } = await repository.snapshot(head.commit, wanted, SNAPSHOT_BYTES);
  for (const [path, text] of files) yield [path, { kind: "text", text }];
  if (partial) throw new HostError("refused", `It reads ${SNAPSHOT_BYTES / 2 ** 20} MB at most from this host.`);
}

/** The changed files, then the files in their folders, then those further down. */
async function* nearbyFiles({ repository, head }: Workspace, changed: string[], wanted: Wanted): Files {
  const folders = [...new Set(changed.map(folderOf))].slice(0, MAX_NEARBY_FOLDERS);
  const listings = await Promise.all(folders.map((folder) => head.list(folder).catch(refusalOf)));
  const below = listings.flatMap((listing) => (typeof listing === "string" ? [] : listing.paths));
  const paths = new Set([...changed, ...below.filter((path) => folders.includes(folderOf(path))), ...below]);
  for (const batch of chunks([...paths].filter(wanted).slice(0, MAX_NEARBY_FILES), FILES_AT_ONCE)) {
    yield* await repository.readFiles(head.commit, batch);
  }
}
