import type { Change } from "../change/change.ts";
import { count } from "../report/layout.ts";
import type { Seat } from "./panel/seating.ts";
import { isWithin, type Plan } from "./plan/plan.ts";
import type { Options } from "./request.ts";
import type { Coverage, ReviewerRun } from "./result.ts";

/** Every changed file, as reviewed or as skipped with its reason. `left` did not fit into a scan. */
export function coverageOf(plan: Plan, options: Options, read: ReadonlySet<string>, left: string[]): Coverage {
  const overflow = new Set(left);
  const wasUnread = new Set(plan.focus.map(({ path }) => path).filter((path) => !read.has(path)));
  const skipOf = (path: string): { reason: string; gap: boolean } | null => {
    if (options.checksOnly) return { reason: "checks only", gap: false };
    if (!isWithin(options.paths, path)) return { reason: "outside the paths asked for", gap: false };
    if (overflow.has(path)) return { reason: "past the size of one scan", gap: true };
    return wasUnread.has(path) ? { reason: "no reviewer reported", gap: true } : null;
  };
  const coverage: Coverage = { reviewed: [], shortened: [], skipped: [...plan.selection.skipped] };
  for (const { file, shortened } of plan.files) {
    const skip = skipOf(file.path);
    if (skip) coverage.skipped.push({ path: file.path, ...skip });
    else coverage.reviewed.push(file.path);
    if (!skip && shortened) coverage.shortened.push(file.path);
  }
  return coverage;
}

/** Why the review is not complete. Reviewers that failed for one reason are named together. */
export function gapsOf(change: Change, coverage: Coverage, seats: Seat[], runs: ReviewerRun[]): string[] {
  const optional = new Set(seats.filter(({ outside }) => outside).map(({ id }) => id));
  const silent = runs.filter(({ id, state }) => state !== "reported" && state !== "skipped" && !optional.has(id));
  const unread = coverage.skipped.filter(({ gap }) => gap);
  const byReason = <Item extends { reason: string | null }>(items: Item[]): Item[][] =>
    [...new Set(items.map(({ reason }) => reason))].map((one) => items.filter(({ reason }) => reason === one));
  return [
    ...byReason(silent).map(
      (group) => `${group.map(({ id }) => `\`${id}\``).join(", ")} did not report. ${group[0]?.reason}`,
    ),
    ...byReason(unread).map((group) => `${count(group.length, "file")} not reviewed: ${group[0]?.reason}.`),
    ...(change.partial ? ["There are more files than could be read at once. Split the change, or name paths."] : []),
  ];
}
