import { openCheckout, type Scope } from "../../platforms/git/index.ts";
import type { Deployment } from "../config/deployment.ts";
import type { Result } from "../domain/result.ts";
import { decide } from "../domain/verdict.ts";
import type { Network } from "../ports/platform.ts";
import { createJury, reviewAllowance, untilIdle } from "../review/input/jury.ts";
import type { Options, ReviewRequest } from "../review/input/request.ts";
import { openWorkspace } from "../review/input/workspace.ts";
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

/** Reviews a local repository, with waits and retries. It writes nothing. */
export async function reviewCheckout(job: CheckoutReview): Promise<Result> {
  const { cwd, deployment, network, onProgress, onPanelDone } = job;
  const checkout = await openCheckout(cwd);
  const { repository, ...local } = await checkout.load(job.scope);
  const { change, background } = local;
  job.checkHead?.(change.revision.head);
  const workspace = await openWorkspace({
    repository,
    revision: change.revision,
    targetCommit: background.targetCommit,
    reviewConfig: deployment.reviewConfig,
    repositoryNamed: repositoryFinder(deployment.variables, network),
  });
  const request = {
    ...job.ruleFiles,
    workspace,
    // With no description, the reviewers take the intent from the commit messages.
    subject: { ...local, title: "", body: "", draft: false },
    options: await withCheckedPaths(job.options, fromFolder(checkout.root, cwd), workspace.head, change),
    checkpoints: new Map(),
    onProgress,
    onPanelDone,
  };
  const allowance = reviewAllowance(deployment, workspace.loaded.settings.max_usd_per_review);
  const { review } = await withRetries(network, job.onNotice, () =>
    untilIdle(createJury(deployment, allowance, request.checkpoints, network), (jury) =>
      runReview({ ...request, jury }),
    ),
  );
  return decide(review);
}
