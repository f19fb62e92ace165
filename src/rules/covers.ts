import { globMatcher } from "../change/glob.ts";
import type { Rule } from "./rule.ts";

export function covers(rule: Rule, path: string): boolean {
  return coverageOf(rule)(path);
}

/** The same as `covers`, compiled once for many paths. */
export function coverageOf({ paths }: Pick<Rule, "paths">): (path: string) => boolean {
  return paths.length === 0 ? () => true : globMatcher(paths, { nocase: true });
}
