import type { Change } from "../../domain/change.ts";
import type { Finding } from "../../domain/finding.ts";
import type { Review, ReviewerRun, Route } from "../../domain/result.ts";
import type { RepositoryHistory } from "../../ports/history.ts";
import type { Background } from "../../ports/platform.ts";
import type { Checkpoints } from "../../ports/store.ts";
import type { ChecklistSources } from "../../rules/checklist-levels.ts";
import type { Jury } from "./jury.ts";
import type { Workspace } from "./workspace.ts";

/** A change, and what its author says about it. */
export interface Subject {
  title: string;
  body: string;
  sourceBranch: string;
  targetBranch: string;
  draft: boolean;
  background: Background;
  change: Change;
}

export interface Options {
  /** `auto` routes by the change. Any other value comes from a person, and gets a review even if nothing is new. */
  depth: "auto" | "quick" | "deep" | "all";
  threshold: number | null;
  summary: boolean;
  secondOpinion: boolean;
  /** The path of a plan, for post-coding mode. */
  plan: string | null;
  /** Files or folders to limit the review to. */
  paths: string[];
  /** Review the whole repository at the head, in place of the change. */
  scan: boolean;
  /** Why no reviewer is to run; null for an ordinary review. */
  checksOnly: string | null;
}

export const DEFAULT_OPTIONS: Options = {
  depth: "auto",
  threshold: null,
  summary: false,
  secondOpinion: true,
  plan: null,
  paths: [],
  scan: false,
  checksOnly: null,
};

/** What earlier reviews of the same merge request left. */
export interface Earlier {
  findings: Finding[];
  /** The change as it was at the last complete review. */
  reviewed: Change | null;
  /** Review all of the change, though `reviewed` is known. */
  startOver: boolean;
  overview: Pick<Review, "summary" | "scopeCheck" | "walkthrough" | "attention"> | null;
  /** The last review's, if it was against the same target. */
  rules?: Review["rules"];
  finished?: Review["finished"];
}

export interface ReviewRequest extends Pick<ChecklistSources, "ruleFile" | "userRuleFile"> {
  workspace: Workspace;
  subject: Subject;
  options: Options;
  jury: Jury;
  checkpoints: Checkpoints;
  earlier?: Earlier;
  recollection?: RepositoryHistory;
  onProgress?(route: Route, reviewers: ReviewerRun[]): void;
  /** Called before verification, where a long review may be postponed without cutting a call short. */
  onPanelDone?(): void;
}
