/** The engine, for use from code. docs/cli.md has an example. */

export { azureDevOps } from "../platforms/azure-devops/index.ts";
export { type Checkout, type LocalChange, openCheckout, type Scope } from "../platforms/git/index.ts";
export { gitlab } from "../platforms/gitlab/index.ts";
export { PLATFORMS } from "../platforms/index.ts";
export type { Anchor, Change, DiffLine, FileChange, Hunk, Revision, Side } from "./change/change.ts";
export { decodeContent, type FileContent } from "./change/content.ts";
export { diffContents, parseHunks } from "./change/hunks.ts";
export { type Checkpoints, Postponed } from "./checkpoints.ts";
export { type Deployment, readDeployment } from "./config/deployment.ts";
export type { Settings } from "./config/settings.ts";
export { type Allowance, createJury, type Jury, reviewAllowance } from "./model/jury.ts";
export type { Answer, Model, Question, Usage } from "./model/model.ts";
export * from "./platform.ts";
export { extractFixList, type FixEntry, fixList, fixListSchema } from "./report/fix-list.ts";
export { type FindingJson, type ResultJson, resultSchema, toJson } from "./report/json.ts";
export { renderReport } from "./report/report.ts";
export { makeSafe } from "./report/safe.ts";
export { toSarif } from "./report/sarif.ts";
export type { Category, Finding, Severity } from "./review/finding.ts";
export { type Reviewed, runReview } from "./review/pipeline.ts";
export { DEFAULT_OPTIONS, type Options, type ReviewRequest, type Subject } from "./review/request.ts";
export type { Gate, Result, Review, Verdict } from "./review/result.ts";
export { decide } from "./review/verdict.ts";
export { openWorkspace, type Workspace, type WorkspaceInput } from "./review/workspace.ts";
