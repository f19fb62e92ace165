import type { Settings } from "../../config/settings.ts";
import { changedLines, diffLines, type FileChange } from "../../domain/change.ts";
import { type FileContent, MAX_CHANGE_BYTES, MAX_FILE_BYTES } from "../../domain/content.ts";
import { isCriticalPath, isDocumentation, isMigration, isTest } from "../../domain/paths.ts";
import type { CheckHit, Coverage } from "../../domain/result.ts";
import type { CommitView } from "../../ports/commit-view.ts";
import { globMatcher } from "../../text/glob.ts";
import { MAX_SPOTS } from "../checks/check.ts";
import { type Attributes, readAttributes } from "./attributes.ts";
import { needsOriginal, reasonByPath, type Screening, screen } from "./skips.ts";

export interface SelectedFile {
  file: FileChange;
  tier: Tier;
  shortened: boolean;
}

/** Every changed file is in exactly one of `files` and `skipped`, in the change's order. */
export interface Selection {
  files: SelectedFile[];
  skipped: Coverage["skipped"];
  flags: CheckHit[];
}

export interface SelectionInput {
  files: FileChange[];
  settings: Settings;
  target: CommitView;
  /** For what the company enforces: a mark in the repository's `.gitattributes` then skips no file. */
  enforced?: boolean;
}

const SHORTEN_OVER_FILES = 50;
/** Each may be 1 MB. A file past this bound is judged by its diff alone. */
const MAX_ORIGINALS = 8;

const SMALL_EDIT_LINES = 10;

const STYLE = /\.(css|scss|sass|less|styl)$/i;

const SECURITY =
  /auth(?!ors?\b)|login|session|token|secret|credential|password|crypt|jwt|permission|security|sanitiz|csrf|payment|billing|\b(acl|roles?)\b/;

const API_BOUNDARY =
  /\b(apis?|routes?|routers?|controllers?|handlers?|endpoints?|middlewares?|resolvers?|webhooks?|proto|graphql|openapi)\b/;

const DATA_ACCESS =
  /\b(db|database|dao|repository|repositories|models?|entity|entities|schemas?|sql|query|queries|prisma)\b/;

export type Tier = 1 | 2 | 3;

export async function selectFiles({ files, settings, target, enforced }: SelectionInput): Promise<Selection> {
  if (files.length === 0) return { files: [], skipped: [], flags: [] };
  const isIgnored = globMatcher(settings.ignore);
  const needingOriginal = files.filter(
    (file) => needsOriginal(file) && !reasonByPath(file.path, { isIgnored, attributes: () => undefined }),
  );
  const [marks, originals] = await Promise.all([
    readAttributes(
      target,
      files.flatMap((file) => [file.path, file.oldPath]),
    ),
    readOriginals(target, needingOriginal),
  ]);
  const attributes: Attributes = (path, name) => (enforced && marks(path, name) ? undefined : marks(path, name));
  const input = { isIgnored, attributes, originals, overflows: overflows(files) };
  const screened = files.map((file) => ({ file, ...screen(file, input) }));
  const kept = keepMostImportant(
    screened.flatMap(({ file, reason }) => (reason ? [] : [file])),
    settings.max_files,
  );

  const selection: Selection = { files: [], skipped: [], flags: unreviewable(screened) };
  for (const { file, reason, gap = false } of screened) {
    const tier = kept.get(file);
    const shortened = file.status === "deleted" || (tier === 3 && kept.size > SHORTEN_OVER_FILES);
    if (tier) selection.files.push({ file, tier, shortened });
    else if (reason) selection.skipped.push({ path: file.path, reason, gap });
    else selection.skipped.push({ path: file.path, reason: `over max_files (${settings.max_files})`, gap: true });
  }
  return selection;
}

async function readOriginals(target: CommitView, files: FileChange[]): Promise<Map<string, FileContent | undefined>> {
  // Waiting for the listing puts these reads in the same request as those of `.gitattributes`.
  const { paths, partial } = await target.list();
  const listed = new Set(files.length > 0 ? paths : []);
  const wanted = files
    .filter((file) => partial || listed.has(file.oldPath))
    .sort((a, b) => Number(Boolean(b.opaque)) - Number(Boolean(a.opaque)))
    .slice(0, MAX_ORIGINALS);
  return new Map(
    await Promise.all(wanted.map(async ({ oldPath }) => [oldPath, await target.content(oldPath)] as const)),
  );
}

/**
 * Whether the change reached MAX_CHANGE_BYTES. Adapters mark files `too-large` for that limit and for the limit per
 * file alike. The margin allows for one file's diff, which can be as long as both its versions.
 */
function overflows(files: FileChange[]): boolean {
  if (!files.some((file) => file.opaque === "too-large")) return false;
  const held = files.flatMap(diffLines).reduce((sum, line) => sum + line.text.length + 2, 0);
  return held > MAX_CHANGE_BYTES - 2 * MAX_FILE_BYTES;
}

function keepMostImportant(files: FileChange[], limit: number): Map<FileChange, Tier> {
  const ranked = files
    .map((file) => ({ file, tier: tierOf(file), size: changedLines(file).length }))
    .sort((a, b) => a.tier - b.tier || b.size - a.size);
  return new Map(ranked.slice(0, limit).map(({ file, tier }) => [file, tier]));
}

function unreviewable(screened: (Screening & { file: FileChange })[]): CheckHit[] {
  const hidden = screened.filter(({ hiddenBy }) => hiddenBy);
  if (hidden.length === 0) return [];
  const ways = [...new Set(hidden.map(({ hiddenBy }) => hiddenBy))];
  return [
    {
      id: "unreviewable",
      level: "flag",
      message: `This change makes source unreviewable: ${ways.join(", ")}`,
      fix: "Commit readable source. If a tool makes the file, mark it linguist-generated in .gitattributes on the target branch.",
      spots: hidden.slice(0, MAX_SPOTS).map(({ file }) => ({ path: file.path, line: null })),
    },
  ];
}

/** A small edit to sensitive code is still tier 1; a new test or page is still tier 3. */
function tierOf(file: FileChange): Tier {
  const { path } = file;
  if (isTest(path) || isDocumentation(path) || STYLE.test(path)) return 3;
  if (file.status === "added" || isSensitive(path)) return 1;
  return changedLines(file).length < SMALL_EDIT_LINES ? 3 : 2;
}

function isSensitive(path: string): boolean {
  const words = path.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
  // Plain configuration is tier 2, though its folder is a critical path.
  const critical = isCriticalPath(path.replace(/(^|\/)configs?\//gi, "$1"));
  return critical || isMigration(path) || [SECURITY, API_BOUNDARY, DATA_ACCESS].some((pattern) => pattern.test(words));
}
