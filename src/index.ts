/** The package's exports. `review` is the short way in; docs/cli.md has examples. */

export { azureDevOps } from "../platforms/azure-devops/index.ts";
export { type Checkout, type LocalChange, openCheckout, type Scope } from "../platforms/git/index.ts";
export { gitlab } from "../platforms/gitlab/index.ts";
export { PLATFORMS } from "../platforms/index.ts";
export { type Deployment, readDeployment } from "./config/deployment.ts";
export type { Settings } from "./config/settings.ts";
export type { Anchor, Change, DiffLine, FileChange, Hunk, Revision, Side } from "./domain/change.ts";
export { decodeContent, type FileContent } from "./domain/content.ts";
export type { Category, Finding, Person, Severity } from "./domain/finding.ts";
export { diffContents, parseHunks } from "./domain/hunks.ts";
export type { Gate, Result, Review, Usage, Verdict } from "./domain/result.ts";
export { decide } from "./domain/verdict.ts";
export { type ReviewInput, review } from "./node/review.ts";
export { UsageError } from "./node/usage-error.ts";
export type { Answer, Model, Question } from "./ports/model.ts";
export {
  type Address,
  type Administration,
  type Background,
  type Comment,
  type CommentEvent,
  type CommentRef,
  type Conversation,
  type Description,
  type Diagnosis,
  failedWith,
  type Host,
  HostError,
  type HostEvent,
  type HostFailure,
  type HostTraits,
  type Ignored,
  type MergeRequest,
  type Network,
  type Place,
  type Platform,
  type Status,
  type Thread,
  type Trigger,
  type Variables,
  type WebhookChange,
} from "./ports/platform.ts";
export type { Listing, Repository, Snapshot } from "./ports/repository.ts";
export { type Checkpoints, Postponed } from "./ports/store.ts";
export { type FixEntry, fixList, fixListSchema } from "./report/formats/fix-entries.ts";
export { toJson } from "./report/formats/json.ts";
export { type FindingJson, type ResultJson, resultSchema } from "./report/formats/json-schema.ts";
export { toSarif } from "./report/formats/sarif.ts";
export { extractFixList } from "./report/markdown/fix-list.ts";
export { renderReport } from "./report/markdown/report.ts";
export { makeSafe } from "./report/safe-text/exit.ts";
export { type Allowance, createJury, type Jury, reviewAllowance } from "./review/input/jury.ts";
export { DEFAULT_OPTIONS, type Options, type ReviewRequest, type Subject } from "./review/input/request.ts";
export { openWorkspace, type Workspace, type WorkspaceInput } from "./review/input/workspace.ts";
export { type Reviewed, runReview } from "./review/pipeline.ts";
