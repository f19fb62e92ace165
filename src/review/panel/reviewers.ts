import breakingChange from "../../../prompts/reviewers/breaking-change.md";
import drySolid from "../../../prompts/reviewers/dry-solid.md";
import general from "../../../prompts/reviewers/general.md";
import globalCompliance from "../../../prompts/reviewers/global-compliance.md";
import integration from "../../../prompts/reviewers/integration.md";
import migration from "../../../prompts/reviewers/migration.md";
import openspec from "../../../prompts/reviewers/openspec.md";
import overview from "../../../prompts/reviewers/overview.md";
import performance from "../../../prompts/reviewers/performance.md";
import projectCompliance from "../../../prompts/reviewers/project-compliance.md";
import quick from "../../../prompts/reviewers/quick.md";
import readability from "../../../prompts/reviewers/readability.md";
import secondOpinion from "../../../prompts/reviewers/second-opinion.md";
import security from "../../../prompts/reviewers/security.md";
import stackCompliance from "../../../prompts/reviewers/stack-compliance.md";
import testing from "../../../prompts/reviewers/testing.md";
import type { BUILT_IN_REVIEWERS, Settings } from "../../config/settings.ts";
import { type Rule, ruleMatcher } from "../../domain/rule.ts";
import { reasonToSkip } from "../../ports/history.ts";
import { redact } from "../../secrets/redact.ts";
import { globMatcher } from "../../text/glob.ts";
import type { ReviewRequest } from "../input/request.ts";
import { isBlockingCompanyRule, isLockedReviewer } from "../plan/locks.ts";
import type { Plan } from "../plan/plan.ts";
import { fileList, note, paragraphs } from "../prompt/text.ts";
import type { RuleWork } from "./rule-checks.ts";
import * as signals from "./signals.ts";

export interface Reviewer {
  mandate: string;
  /** Whether it runs for this plan, on each route. It never runs on a route that has no entry. */
  DEEP?(plan: Plan): boolean;
  QUICK?(plan: Plan): boolean;
  /** A specialist is skipped after many runs without findings. Depth `all` runs it regardless. */
  specialist?: true;
  /** A compliance reviewer reports only breaches of this tier's rules. */
  enforces?: Rule["tier"];
  appliesChecklists?: true;
  /** It gets more turns, to explore the repository. */
  investigates?: true;
  /** Its effort when the settings name none. */
  effort?: Settings["effort"];
  /** A large change is split into groups of files, with one conversation for each. */
  grouped?: true;
  /** It reads the change in one piece, on the strong model. */
  readsWholeChange?: true;
  /** It runs on the second-opinion endpoint. If it fails, the review is still complete. */
  external?: true;
}

const always = (): boolean => true;

/** In order of priority: when the budget is short, the later ones do not run. */
const REVIEWERS: Record<(typeof BUILT_IN_REVIEWERS)[number], Reviewer> = {
  quick: { mandate: quick, QUICK: always, appliesChecklists: true, investigates: true },
  general: {
    mandate: general,
    DEEP: always,
    appliesChecklists: true,
    grouped: true,
    investigates: true,
    effort: "high",
  },
  security: { mandate: security, DEEP: always, QUICK: signals.moreThanDocumentation },
  "project-compliance": { mandate: projectCompliance, enforces: "project" },
  "global-compliance": { mandate: globalCompliance, DEEP: always, enforces: "global" },
  "stack-compliance": { mandate: stackCompliance, DEEP: always, enforces: "stack" },
  overview: { mandate: overview, DEEP: always },
  "breaking-change": { mandate: breakingChange, DEEP: signals.existingCodeEdited, specialist: true },
  migration: { mandate: migration, DEEP: signals.migrationChanged, specialist: true },
  integration: { mandate: integration, DEEP: signals.largePlan, QUICK: signals.largePlan, readsWholeChange: true },
  openspec: { mandate: openspec, DEEP: signals.specInPlay, QUICK: signals.specChanged, specialist: true },
  testing: { mandate: testing, DEEP: signals.sourceChanged, specialist: true },
  performance: { mandate: performance, DEEP: signals.mayBeSlow, specialist: true },
  "dry-solid": { mandate: drySolid, DEEP: signals.muchSourceAdded, specialist: true },
  readability: { mandate: readability, DEEP: signals.muchSourceAdded, specialist: true },
  "second-opinion": { mandate: secondOpinion, DEEP: always, external: true },
};

export interface SelectedReviewer extends Reviewer {
  id: string;
  /** Why it is skipped although the change matches it, or null if it runs. */
  skipReason: string | null;
}

/** Who reviews this change. */
export function selectReviewers(plan: Plan, request: ReviewRequest, ruleWork: RuleWork[]): SelectedReviewer[] {
  const { options, recollection, jury } = request;
  const { loaded } = request.workspace;
  const { depth } = plan.route;
  const due = ruleWork.filter(({ paths }) => paths.length > 0).map(({ rule }) => rule);
  return [...Object.entries(REVIEWERS), ...ownReviewers(loaded.settings)].flatMap(([id, reviewer]) => {
    const choice = loaded.settings.reviewers[id];
    const selected = [{ ...reviewer, id, skipReason: null }];
    if (reviewer.enforces === "project") {
      // A blocking rule is checked on every route. The company's is checked even if this reviewer is switched off.
      const isWanted = depth === "CHECKS" ? due.some(({ blocking }) => blocking) : due.length > 0;
      return (isWanted && choice !== false) || due.some(isBlockingCompanyRule) ? selected : [];
    }
    const isLocked = isLockedReviewer(loaded, id);
    const isUnavailable = reviewer.external && !(jury.secondOpinion && (options.secondOpinion || isLocked));
    if ((depth !== "QUICK" && depth !== "DEEP") || choice === false || isUnavailable || !hasWork(reviewer, plan))
      return [];
    const isForced = depth === "DEEP" && reviewer.DEEP && (choice === true || options.depth === "all");
    if (isForced || (isLocked && reviewer.DEEP?.(plan))) return selected;
    if (!reviewer[depth]?.(plan)) return [];
    return [{ ...reviewer, id, skipReason: reviewer.specialist ? reasonToSkip(recollection?.reviewers[id]) : null }];
  });
}

function hasWork({ enforces, readsWholeChange }: Reviewer, { rules, focus, taskPlan }: Plan): boolean {
  if (readsWholeChange) return taskPlan !== null;
  const paths = focus.map(({ path }) => path);
  return !enforces || rules.rules.some((rule) => rule.tier === enforces && paths.some(ruleMatcher(rule)));
}

function ownReviewers(settings: Settings): [string, Reviewer][] {
  return Object.entries(settings.reviewers).flatMap(([id, choice]): [string, Reviewer][] => {
    if (typeof choice === "boolean") return [];
    const matches = globMatcher(choice.paths);
    const matchesChange = ({ focus }: Plan): boolean =>
      choice.paths.length === 0 || focus.some(({ path }) => matches(path));
    const mandate = paragraphs(note("own-mandate"), redact(choice.mandate), fileList("paths", choice.paths));
    return [[id, { mandate, DEEP: matchesChange }]];
  });
}
