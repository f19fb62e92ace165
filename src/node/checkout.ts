import { openCheckout, type Scope } from "../../platforms/git/index.ts";
import type { Deployment } from "../config/deployment.ts";
import type { Result } from "../domain/result.ts";
import { decide } from "../domain/verdict.ts";
import type { Network } from "../ports/platform.ts";
import type { Checkpoints } from "../ports/store.ts";
import { type Allowance, createJury, type Jury, reviewAllowance, untilIdle } from "../review/input/jury.ts";
import { DEFAULT_OPTIONS, type Options, type ReviewRequest } from "../review/input/request.ts";
import { openWorkspace, type WorkspaceInput } from "../review/input/workspace.ts";
import { runReview } from "../review/pipeline.ts";
import { repositoryFinder } from "./hosts.ts";
import { fromFolder, withCheckedPaths } from "./paths.ts";
import { withRetries } from "./retry.ts";
import type { RuleFiles } from "./user-files.ts";

export interface CheckoutReview extends Pick<ReviewRequest, "onProgress" | "onPanelDone"> {
  /** Any folder in the checkout. The paths in `options` start here. */
  cwd: string;
  scope: Scope;
  options: Options;
  ruleFiles: RuleFiles;
  deployment: Deployment;
  network: Required<Network>;
  /** Called before each retry, with its reason. */
  onNotice(notice: string): void;
  /** Called before any model call. It may throw to stop the review. */
  checkHead?(head: string): void;
}

/** A local change as the engine takes it. */
export type LocalReview = Omit<ReviewRequest, "jury">;

/** What is needed to call models and hosts. */
export type Connection = Pick<CheckoutReview, "deployment" | "network" | "onNotice">;

/** Reviews a local repository, with waits and retries. It writes nothing. */
export async function reviewCheckout(job: CheckoutReview): Promise<Result> {
  const { cwd, deployment, network, onProgress, onPanelDone } = job;
  const { root, ...opened } = await openChange(cwd, job.scope, {
    reviewConfig: deployment.reviewConfig,
    repositoryNamed: repositoryFinder(deployment.variables, network),
  });
  const { workspace, subject } = opened;
  job.checkHead?.(subject.change.revision.head);
  const options = await withCheckedPaths(job.options, fromFolder(root, cwd), workspace.head, subject.change);
  const request = { ...opened, ...job.ruleFiles, options, onProgress, onPanelDone };
  return reviewChange(request, reviewAllowance(deployment, workspace.loaded.settings.max_usd_per_review), job);
}

/** The tools of the review read only the change's own commits and their history. */
export async function openChange(
  cwd: string,
  scope: Scope,
  settings: Pick<WorkspaceInput, "reviewConfig" | "repositoryNamed">,
): Promise<LocalReview & { root: string }> {
  const checkout = await openCheckout(cwd);
  const { repository, ...local } = await checkout.load(scope);
  const { revision } = local.change;
  return {
    root: checkout.root,
    workspace: await openWorkspace({ ...settings, repository, revision, targetCommit: local.background.targetCommit }),
    // With no description, the reviewers take the intent from the commit messages.
    subject: { ...local, title: "", body: "", draft: false },
    options: DEFAULT_OPTIONS,
    checkpoints: new Map(),
  };
}

export async function reviewChange(request: LocalReview, allowance: Allowance, via: Connection): Promise<Result> {
  const { review } = await withJury(via, allowance, request.checkpoints, (jury) => runReview({ ...request, jury }));
  return decide(review);
}

/** Runs work that asks models, with waits and retries. */
export function withJury<Value>(
  { deployment, network, onNotice }: Connection,
  allowance: Allowance,
  checkpoints: Checkpoints,
  work: (jury: Jury) => Promise<Value>,
): Promise<Value> {
  return withRetries(network, onNotice, () => untilIdle(createJury(deployment, allowance, checkpoints, network), work));
}
