import { sameRevision } from "../change/change.ts";
import { step } from "../checkpoints.ts";
import { failedWith } from "../platform.ts";
import type { Earlier, Options, ReviewRequest } from "../review/request.ts";
import { knownFindings } from "./record/standing.ts";
import type { Visit } from "./visit.ts";

/** Everything that the engine needs to review a merge request, read side by side. */
export async function requestFor(visit: Visit, options: Options): Promise<ReviewRequest> {
  const { checkpoints, ruleFile, userRuleFile, onPanelDone, onProgress } = visit.services;
  const { title, body, sourceBranch, targetBranch, draft, project } = visit.description;
  // A later attempt must ask the same questions to get its checkpointed answers, whatever was edited meanwhile.
  const [words, recollection, change, background, workspace, earlier, jury] = await Promise.all([
    step(checkpoints, "review:words", async () => ({ title, body })),
    step(checkpoints, "review:recollection", () => visit.services.memory(project).recall()),
    visit.change(),
    visit.background(),
    visit.workspace(),
    earlierOf(visit, options),
    visit.jury(),
  ]);
  const subject = { ...words, sourceBranch, targetBranch, draft, background, change };
  const hooks = { onPanelDone, onProgress };
  return { workspace, subject, options, jury, checkpoints, earlier, recollection, ruleFile, userRuleFile, ...hooks };
}

async function earlierOf(visit: Visit, options: Options): Promise<Earlier> {
  const { reviewed, last, plan } = visit.record.state;
  const isComparable = reviewed !== null && reviewed.target === visit.description.targetBranch && !options.scan;
  const read = async (revision: NonNullable<typeof reviewed>): Promise<Earlier["reviewed"]> =>
    sameRevision(revision, visit.revision)
      ? visit.change()
      : visit.mergeRequest.change({ base: revision.base, head: revision.head }).catch((error) => {
          if (failedWith(error, "not-found", "refused")) return null;
          throw error;
        });
  const change = isComparable ? await read(reviewed) : null;
  return {
    // A refuted finding is kept only for its thread's sake.
    findings: knownFindings(visit).filter(({ verification, thread }) => thread || verification.outcome !== "refuted"),
    reviewed: change?.partial ? null : change,
    startOver: options.plan !== plan,
    overview: last && { summary: last.review.summary, scopeCheck: last.review.scopeCheck },
  };
}
