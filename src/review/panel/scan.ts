import scanMandate from "../../../prompts/reviewers/scan.md";
import crossMandate from "../../../prompts/reviewers/scan-cross.md";
import type { Change, FileChange } from "../../domain/change.ts";
import { folderOf, isLockFile, isManifest, isVendored, isWithin } from "../../domain/paths.ts";
import { globMatcher } from "../../text/glob.ts";
import { oneLine, splitLines } from "../../text/strings.ts";
import type { ReviewRequest } from "../input/request.ts";
import type { Plan } from "../plan/plan.ts";
import type { ShownFile } from "../prompt/diff.ts";
import { paragraphs, untrusted } from "../prompt/text.ts";
import type { Assignment } from "./assignments.ts";
import { sharedBlocks, taskText } from "./briefing.ts";
import type { SelectedReviewer } from "./reviewers.ts";
import { charactersOf, fill, groupBy, total } from "./split.ts";

const MAX_MODULES = 6;
const MODULE_CHARACTERS = 600_000;
const SCAN_BYTES = 4 * 1024 * 1024;
const MAX_LISTED = 3000;

/** The whole repository at the head, as a change that adds every file. */
export async function wholeRepository({ workspace, options, subject }: ReviewRequest): Promise<Change> {
  const { repository, head, loaded } = workspace;
  const isIgnored = globMatcher(loaded.settings.ignore);
  const isWanted = (path: string): boolean =>
    isWithin(options.paths, path) && !isIgnored(path) && !isVendored(path) && !isLockFile(path);
  const [snapshot, listing] = await Promise.all([repository.snapshot(head.commit, isWanted, SCAN_BYTES), head.list()]);
  const unread = listing.paths.filter((path) => isWithin(options.paths, path) && !snapshot.files.has(path));
  const opaque = (path: string): FileChange => ({
    ...added(path, ""),
    opaque: snapshot.partial ? "unavailable" : "binary",
  });
  // Secret files are recognised by name, so keep the old path of each file that the change renamed.
  const oldPaths = new Map(subject.change.files.map(({ path, oldPath }) => [path, oldPath]));
  return {
    revision: { base: head.commit, head: head.commit },
    files: [
      ...[...snapshot.files].map(([path, text]) => ({ ...added(path, text), oldPath: oldPaths.get(path) ?? path })),
      ...unread.slice(0, MAX_LISTED).map(opaque),
    ],
    partial: snapshot.partial,
  };
}

/** One reviewer for each module and one across them. `left` did not fit. */
export function assignScan(plan: Plan, request: ReviewRequest): { assignments: Assignment[]; left: string[] } {
  const all = modulesOf(plan.files);
  const modules = all.slice(0, MAX_MODULES);
  const assignments = modules.map((files, index): Assignment => {
    const reviewer: SelectedReviewer = {
      id: `scan-${index + 1}`,
      mandate: scanMandate,
      appliesChecklists: true,
      skipReason: null,
    };
    const paths = files.map(({ file }) => file.path);
    return { reviewer, shared: sharedBlocks(request, plan, files, ""), task: taskText(reviewer, plan, null), paths };
  });
  if (modules.length > 1) {
    const reviewer: SelectedReviewer = { id: "scan-cross", mandate: crossMandate, skipReason: null };
    const map = modules.map((files) => untrusted("module", files.map(({ file }) => oneLine(file.path)).join("\n")));
    assignments.push({
      reviewer,
      shared: sharedBlocks(request, plan, [], ""),
      task: paragraphs(crossMandate, ...map),
      paths: [],
    });
  }
  return { assignments, left: all.slice(MAX_MODULES).flatMap((files) => files.map(({ file }) => file.path)) };
}

/** By the nearest folder with a build file, else the top-level folder. The smallest are joined. Largest first. */
function modulesOf(files: ShownFile[]): ShownFile[][] {
  const roots = files
    .flatMap(({ file }) => (isManifest(file.path) && folderOf(file.path)) || [])
    .sort((a, b) => b.length - a.length);
  const rootOf = (path: string): string =>
    roots.find((root) => path.startsWith(`${root}/`)) ?? path.slice(0, Math.max(0, path.indexOf("/")));
  const modules = groupBy(files, rootOf)
    .flatMap((group) => fill(group, charactersOf, MODULE_CHARACTERS))
    .map((members) => ({ members, size: total(members, charactersOf) }));
  for (;;) {
    modules.sort((a, b) => b.size - a.size);
    const [second, smallest] = modules.slice(-2);
    if (modules.length <= MAX_MODULES || !second || !smallest || second.size + smallest.size > MODULE_CHARACTERS) break;
    modules.splice(-2, 2, { members: [...second.members, ...smallest.members], size: second.size + smallest.size });
  }
  return modules.map(({ members }) => members);
}

function added(path: string, content: string): FileChange {
  const lines = splitLines(content).map((text, index) => ({
    kind: "added" as const,
    text,
    oldLine: 1,
    newLine: index + 1,
  }));
  return { path, oldPath: path, status: "added", hunks: lines.length > 0 ? [{ lines }] : [] };
}
