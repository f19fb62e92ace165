import { openCheckout, type Scope } from "../../../platforms/git/index.ts";
import { decide } from "../../domain/verdict.ts";
import { repositoryFinder } from "../../node/hosts.ts";
import { withRetries } from "../../node/retry.ts";
import { createJury, reviewAllowance, untilIdle } from "../../review/input/jury.ts";
import { openWorkspace } from "../../review/input/workspace.ts";
import { runReview } from "../../review/pipeline.ts";
import type { ReviewJob, ReviewOutput } from "./command.ts";
import { fromFolder, withCheckedPaths } from "./paths.ts";

/** Reviews the checkout that holds the current folder. It only reads. */
export async function reviewCheckout(scope: Scope, job: ReviewJob): Promise<ReviewOutput> {
  const { context, progress, ruleFiles } = job;
  const { deployment, shell } = context;
  const checkout = await openCheckout(shell.cwd);
  const { repository, ...local } = await checkout.load(scope);
  const { change, background } = local;
  job.checkHead(change.revision.head);
  const workspace = await openWorkspace({
    repository,
    revision: change.revision,
    targetCommit: background.targetCommit,
    reviewConfig: deployment.reviewConfig,
    repositoryNamed: repositoryFinder(context),
  });
  const request = {
    ...ruleFiles,
    workspace,
    // With no description, the reviewers take the intent from the commit messages.
    subject: { ...local, title: "", body: "", draft: false },
    options: await withCheckedPaths(job.options, fromFolder(checkout.root, shell.cwd), workspace.head, change),
    checkpoints: new Map(),
    onProgress: progress.onProgress,
    onPanelDone: progress.onPanelDone,
  };
  const allowance = reviewAllowance(deployment, workspace.loaded.settings.max_usd_per_review);
  const { review } = await withRetries(shell.network, progress.tell, () =>
    untilIdle(createJury(deployment, allowance, request.checkpoints, shell.network), (jury) =>
      runReview({ ...request, jury }),
    ),
  );
  return { result: decide(review), page: null, postedTo: null };
}
