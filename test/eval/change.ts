import { openCheckout } from "../../platforms/git/index.ts";
import { DEFAULT_OPTIONS, type ReviewRequest } from "../../src/review/input/request.ts";
import { openWorkspace } from "../../src/review/input/workspace.ts";
import { type Case, cloneOf } from "./cases.ts";

export type OpenChange = Pick<ReviewRequest, "workspace" | "subject" | "options">;

/** The case as the engine gets it, which is without its name or labels. */
export async function openChange(one: Case, clones: string, reviewConfig: string | undefined): Promise<OpenChange> {
  const checkout = await openCheckout(cloneOf(one, clones));
  const { repository, change, background } = await checkout.load({
    kind: "range",
    base: one.base_sha,
    head: one.head_sha,
  });
  const workspace = await openWorkspace({
    repository,
    revision: change.revision,
    targetCommit: background.targetCommit,
    reviewConfig,
    repositoryNamed: async (name) => {
      throw new Error(`An evaluation has no host to read ${name} from. Remove central_repository from REVIEW_CONFIG.`);
    },
  });
  const said = { title: one.title ?? "", body: one.description ?? "", sourceBranch: "change", targetBranch: "main" };
  return { workspace, subject: { ...said, draft: false, background, change }, options: DEFAULT_OPTIONS };
}
