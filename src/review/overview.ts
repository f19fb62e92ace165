import { cleanText } from "../domain/redact.ts";
import type { Review, ScopeCheck, WalkthroughGroup } from "../domain/result.ts";
import type { ReviewRequest } from "./input/request.ts";
import { changedFileFinder } from "./locate/paths.ts";
import { isRealPlace, type ReviewerReply } from "./panel/panel.ts";
import type { Reply } from "./panel/reply.ts";
import type { Plan } from "./plan/plan.ts";
import { isSmall } from "./plan/route.ts";

export const MAX_NOTE = 600;
const MAX_GROUPS = 20;
const MAX_ATTENTION = 3;
/** Whose summary is used, best first. */
const SUMMARY_SOURCES = ["overview", "scan-cross", "scan-1", "quick"];

type Overview = Pick<Review, "summary" | "scopeCheck" | "mentoring" | "walkthrough" | "attention">;

/** What the reviewers say about the change as a whole. A push that `overview` did not read keeps the earlier text. */
export function overviewOf(replies: ReviewerReply[], plan: Plan, request: ReviewRequest): Overview {
  const repliesOf = (id: string) => replies.filter(({ reviewer }) => reviewer.id === id).map(({ reply }) => reply);
  const overviews = repliesOf("overview");
  const summary = SUMMARY_SOURCES.flatMap(repliesOf).find((reply) => reply.summary?.trim())?.summary ?? null;
  const checks = overviews.flatMap((reply) => reply.scope_check ?? []);
  // A reviewer that saw one part cannot know what the whole lacks, so REQUIREMENTS MISSING is chosen last.
  const scope =
    checks.find(({ outcome }) => outcome === "DRIFT DETECTED") ??
    checks.find(({ outcome }) => outcome === "CLEAN") ??
    checks[0];
  const kept = overviews.length > 0 ? null : request.earlier?.overview;
  const walkthrough = walkthroughOf(overviews, plan, request);
  return {
    summary: kept?.summary || cleanText(summary, MAX_NOTE),
    scopeCheck: scope ? cleanScope(scope) : (kept?.scopeCheck ?? null),
    mentoring: cleanText(overviews[0]?.mentoring ?? null, MAX_NOTE * 2) || null,
    walkthrough,
    attention: walkthrough.length > 0 ? attentionOf(overviews, plan, request) : [],
  };
}

function cleanScope(scope: ScopeCheck): ScopeCheck {
  const clean = (text: string): string => cleanText(text, MAX_NOTE);
  const deviations = scope.deviations.slice(0, 10).map(clean);
  return { ...scope, intent: clean(scope.intent), delivered: clean(scope.delivered), deviations };
}

/** Each changed file is in one group at most. Earlier groups keep the files that no new group names. */
function walkthroughOf(overviews: Reply[], plan: Plan, { subject, earlier }: ReviewRequest): WalkthroughGroup[] {
  const { files } = subject.change;
  if (files.length < 2 || isSmall(files)) return [];
  const find = changedFileFinder(files);
  const unplaced = new Set(files.map(({ path }) => path));
  const place = ({ title, text, paths, skim }: WalkthroughGroup): WalkthroughGroup[] => {
    const found = paths.flatMap((path) => find(plan.delta?.renames.get(path) ?? path)?.path ?? []);
    const own = found.filter((path) => unplaced.delete(path));
    return own.length > 0 ? [{ title: cleanText(title, 100), text: cleanText(text, MAX_NOTE), paths: own, skim }] : [];
  };
  const groups = overviews
    .flatMap((reply) => reply.walkthrough)
    .slice(0, 2 * MAX_GROUPS)
    .flatMap(place);
  const kept = earlier?.overview?.walkthrough ?? [];
  const pushed = plan.delta?.files ?? (overviews.length > 0 ? [] : plan.focus);
  const later = { title: "Added in a later push", text: "", paths: pushed.map(({ path }) => path), skim: false };
  for (const group of kept.length > 0 ? [...kept, later].flatMap(place) : []) {
    const namesake = groups.find(({ title }) => title === group.title);
    if (namesake) namesake.paths.push(...group.paths);
    else groups.push(group);
  }
  return groups.slice(0, MAX_GROUPS);
}

function attentionOf(overviews: Reply[], plan: Plan, { subject, earlier }: ReviewRequest): Overview["attention"] {
  const find = changedFileFinder(subject.change.files);
  const edited = new Set(plan.focus.map(({ path }) => path));
  // An earlier line number no longer holds in a file that the push edited.
  const kept = (earlier?.overview?.attention ?? []).map((spot) =>
    edited.has(spot.path) ? { ...spot, line: null } : spot,
  );
  return (overviews.length > 0 ? overviews.flatMap((reply) => reply.attention) : kept)
    .flatMap(({ path: given, line, text }) => {
      const path = text.trim() ? find(plan.delta?.renames.get(given) ?? given)?.path : undefined;
      return path
        ? [{ path, line: line && isRealPlace(plan, path, line) ? line : null, text: cleanText(text, MAX_NOTE) }]
        : [];
    })
    .slice(0, MAX_ATTENTION);
}
