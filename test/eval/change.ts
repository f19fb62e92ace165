import { type LocalReview, openChange } from "../../src/node/checkout.ts";
import { type Case, cloneOf } from "./cases.ts";

/** The case as the engine gets it, which is without its name or labels. */
export async function openCase(one: Case, clones: string, reviewConfig: string | undefined): Promise<LocalReview> {
  const repositoryNamed = async (name: string): Promise<never> => {
    throw new Error(`An evaluation has no host to read ${name} from. Remove central_repository from REVIEW_CONFIG.`);
  };
  const scope = { kind: "range", base: one.base_sha, head: one.head_sha } as const;
  const opened = await openChange(cloneOf(one, clones), scope, { reviewConfig, repositoryNamed });
  const said = { title: one.title ?? "", body: one.description ?? "", sourceBranch: "change", targetBranch: "main" };
  return { ...opened, subject: { ...opened.subject, ...said } };
}
