import type { Settings } from "../../config/settings.ts";
import type { FileChange } from "../../domain/change.ts";
import type { Spot } from "../../domain/finding.ts";
import type { CheckHit, Warning } from "../../domain/result.ts";
import type { CommitView } from "../../ports/commit-view.ts";

export const MAX_SPOTS = 50;
const MAX_NAMED = 5;

export interface CheckInput {
  /** The whole change, not redacted. */
  files: FileChange[];
  /** Those that selection did not skip. */
  reviewed: FileChange[];
  settings: Settings;
  head: CommitView;
  base: CommitView;
  target: CommitView;
  /** Told of whatever a check cuts, skips or cannot parse. */
  warn?: (warning: Warning) => void;
}

export interface CheckContext extends CheckInput {
  /** The changed files that are neither ignored nor vendored. */
  own: FileChange[];
  warn: (warning: Warning) => void;
}

export type Hit = Omit<CheckHit, "id">;

export interface Check {
  /**
   * The default level, which settings can replace. A hit at a lower level, such as a key in a test, is never raised.
   */
  level: CheckHit["level"];
  run(context: CheckContext): Hit[] | Promise<Hit[]>;
}

/** One hit at these spots, or none if there are no spots. */
export function hitAt(spots: Spot[], hit: Omit<Hit, "spots">): Hit[] {
  return spots.length > 0 ? [{ ...hit, spots }] : [];
}

export function wholeFile({ path }: FileChange): Spot {
  return { path, line: null };
}

/** "a, b, c, d, e and 2 more" */
export function listed(names: Iterable<string>): string {
  const unique = [...new Set(names)];
  const rest = unique.length - MAX_NAMED;
  return unique.slice(0, MAX_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
