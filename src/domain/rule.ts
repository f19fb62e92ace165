import { globMatcher } from "../text/glob.ts";

export interface Rule {
  /** Stable and readable, such as `global-security-3`, `go-7`, a team's own `GO-002`, or `project-1c9e04b7` from its text. */
  id: string;
  tier: "global" | "stack" | "project" | "checklist";
  text: string;
  /** The file that it is written in. */
  source: string;
  line: number | null;
  /** True when `source` is a file of the reviewed repository's target branch, so that it can be linked. */
  inRepository: boolean;
  /** Globs of the paths that it covers; empty for all of them. */
  paths: string[];
  /** Each glob must match a whole path from the root, so `src/*` leaves out deeper files. Otherwise as in .gitignore. */
  anchored?: true;
  /** Who wrote it, in the order in which rules get room: the company, a project for review, or a project for agents. Absent on a built-in rule. */
  origin?: "company" | "review" | "agent";
  /** A verified breach blocks the merge. */
  blocking?: boolean;
  /** The web address of its line, if it is in the central repository. */
  url?: string;
}

export function covers(rule: Rule, path: string): boolean {
  return ruleMatcher(rule)(path);
}

/** The same as `covers`, compiled once for many paths. */
export function ruleMatcher({ paths, anchored }: Pick<Rule, "paths" | "anchored">): (path: string) => boolean {
  return paths.length === 0 ? () => true : globMatcher(paths, { nocase: true, anchored });
}
