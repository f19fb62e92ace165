import { openCheckout, type Scope } from "../../../platforms/git/index.ts";
import { untilIdle } from "../../model/idle.ts";
import { createJury, reviewAllowance } from "../../model/jury.ts";
import { runReview } from "../../review/pipeline.ts";
import { decide } from "../../review/verdict.ts";
import { openWorkspace } from "../../review/workspace.ts";
import { repositoryFinder } from "../hosts.ts";
import { persist } from "../persist.ts";
import type { Outcome, Task } from "./command.ts";
import { fromFolder, withCheckedPaths } from "./paths.ts";

/** Reviews the checkout that holds the current folder. It only reads. */
export async function reviewCheckout(scope: Scope, task: Task): Promise<Outcome> {
  const { session, progress, ruleFiles } = task;
  const { deployment, shell } = session;
  const checkout = await openCheckout(shell.cwd);
  const { repository, ...local } = await checkout.load(scope);
  const { change, background } = local;
  task.checkHead(change.revision.head);
  const workspace = await openWorkspace({
    repository,
    revision: change.revision,
    targetCommit: background.targetCommit,
    reviewConfig: deployment.reviewConfig,
    repositoryNamed: repositoryFinder(session),
  });
  const request = {
    ...ruleFiles,
    workspace,
    // With no description, the reviewers take the intent from the commit messages.
    subject: { ...local, title: "", body: "", draft: false },
    options: await withCheckedPaths(task.options, fromFolder(checkout.root, shell.cwd), workspace.head, change),
    checkpoints: new Map(),
    onProgress: progress.onProgress,
    onPanelDone: progress.onPanelDone,
  };
  const allowance = reviewAllowance(deployment, workspace.loaded.settings.max_usd_per_review);
  const { review } = await persist(shell.network, progress.tell, () =>
    untilIdle(createJury(deployment, allowance, request.checkpoints, shell.network), (jury) =>
      runReview({ ...request, jury }),
    ),
  );
  return { result: decide(review), page: null, postedTo: null };
}
