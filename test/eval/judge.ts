import type { Finding } from "../../src/domain/finding.ts";
import { asComment, type Comment, matchComments } from "../../src/node/backtest/judge.ts";
import type { ReviewRequest } from "../../src/review/input/request.ts";
import { type Case, hashOf, type Label } from "./cases.ts";

/** Two people who comment on one fault seldom choose the very same lines. */
export const NEAR_LINES = 5;

type Placed = Pick<Finding, "path" | "alsoAt"> & { lines: { start: number; end: number } | null };

/** The indexes of the labels that each finding and each comment of the plain pass matches. */
export interface Matches {
  findings: number[][];
  plain: number[][];
}

/**
 * The lines of a shipped bug come from its fix, so any comment may match it. Other labels match only what is near.
 * Returns the reason if the judge fails.
 */
export async function matchLabels(
  one: Case,
  findings: Finding[],
  plain: Comment[],
  request: ReviewRequest,
): Promise<Matches | string> {
  const all = [
    ...findings.map((finding) => ({ comment: asComment(finding), place: finding })),
    ...plain.map((comment) => ({ comment, place: placeOf(comment) })),
  ];
  const mixed = mix(all, ({ comment }) => comment);
  const comparison = {
    comments: mixed.map(({ comment: { path, line, text } }) => ({ path, line, text })),
    references: one.findings.map(({ path, start_line, text }) => ({ path, line: start_line, text })),
    candidates: mixed.map(({ place }) =>
      one.findings.flatMap((label, index) => (one.fixed_by || isNear(place, label) ? [index] : [])),
    ),
  };
  const answer = await matchComments(comparison, request.jury.model, request.workspace.loaded.settings.strong_model);
  if (!answer.ok) return `The judge gave no answer. ${answer.reason}`;
  const matches = all.map((item) => answer.reply[mixed.indexOf(item)] ?? []);
  return { findings: matches.slice(0, findings.length), plain: matches.slice(findings.length) };
}

/** An order that is the same on every run and does not depend on who wrote what. */
export function mix<Item>(items: Item[], commentOf: (item: Item) => Comment): Item[] {
  const key = (item: Item): string => hashOf(commentOf(item).text);
  return items.toSorted((a, b) => key(a).localeCompare(key(b)));
}

export function isNear({ path, lines, alsoAt }: Placed, label: Label, margin = NEAR_LINES): boolean {
  const others = alsoAt.map(({ path, line }) => ({ path, start: line, end: line }));
  // A place without a line stands for its whole file.
  return [{ path, start: lines?.start, end: lines?.end }, ...others].some(
    ({ path, start, end }) =>
      path === label.path && (start ?? 0) <= label.end_line + margin && (end ?? Infinity) >= label.start_line - margin,
  );
}

function placeOf({ path, line }: Comment): Placed {
  return { path, lines: line === null ? null : { start: line, end: line }, alsoAt: [] };
}
