import { globMatcher } from "../../change/glob.ts";
import type { Settings } from "../../config/settings.ts";
import { coverageOf } from "../../rules/covers.ts";
import { redact } from "../../secrets/redact.ts";
import { reasonToRest } from "../memory.ts";
import type { Plan } from "../plan/plan.ts";
import type { ReviewRequest } from "../request.ts";
import { fileList } from "./briefing.ts";
import { note, paragraphs } from "./prompt-text.ts";
import { type Reviewer, ROSTER } from "./roster.ts";

export interface Seat extends Reviewer {
  id: string;
  /** Why it sits this review out, though the change calls for it. */
  rests: string | null;
}

/** Who reviews this change. */
export function seatReviewers(plan: Plan, request: ReviewRequest): Seat[] {
  const { options, recollection, jury } = request;
  const { settings } = request.workspace.loaded;
  const { depth } = plan.route;
  if (depth !== "QUICK" && depth !== "DEEP") return [];
  return [...Object.entries(ROSTER), ...ownReviewers(settings)].flatMap(([id, reviewer]) => {
    const choice = settings.reviewers[id];
    const isUnavailable = reviewer.outside && !(jury.secondOpinion && options.secondOpinion);
    if (choice === false || isUnavailable || !hasWork(reviewer, plan)) return [];
    const isForced = depth === "DEEP" && reviewer.DEEP && (choice === true || options.depth === "all");
    if (!isForced && !reviewer[depth]?.(plan)) return [];
    const rests = reviewer.specialist && !isForced ? reasonToRest(recollection?.reviewers[id]) : null;
    return [{ ...reviewer, id, rests }];
  });
}

function hasWork({ enforces, seesTheWhole }: Reviewer, { rules, focus, taskPlan }: Plan): boolean {
  if (seesTheWhole) return taskPlan !== null;
  const paths = focus.map(({ path }) => path);
  return !enforces || rules.rules.some((rule) => rule.tier === enforces && paths.some(coverageOf(rule)));
}

function ownReviewers(settings: Settings): [string, Reviewer][] {
  return Object.entries(settings.reviewers).flatMap(([id, choice]): [string, Reviewer][] => {
    if (typeof choice === "boolean") return [];
    const matches = globMatcher(choice.paths);
    const isCalledFor = ({ focus }: Plan): boolean =>
      choice.paths.length === 0 || focus.some(({ path }) => matches(path));
    const mandate = paragraphs(note("own-mandate"), redact(choice.mandate), fileList("paths", choice.paths));
    return [[id, { mandate, DEEP: isCalledFor }]];
  });
}
