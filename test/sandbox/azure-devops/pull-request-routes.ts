import { commitsOf } from "../gitlab/git.ts";
import { changeEntries } from "./changes.ts";
import { type Call, enumName, found, invalid, list, type Routes, requireRole } from "./http.ts";
import { presentPullRequest } from "./present.ts";
import { type Iteration, type PullRequest, USERS } from "./state.ts";

const STATES = ["notSet", "pending", "succeeded", "failed", "error", "notApplicable"];
const STATE_WORDS = { succeeded: "success", failed: "failure", notApplicable: "not-applicable" };
const LISTED_MESSAGE_LENGTH = 100;

interface SentStatus {
  context?: { name?: string };
  state?: number | string;
  description?: string;
  iterationId?: number;
}

export const pullRequestRoutes: Routes = {
  "GET pullRequests": ({ server, pullRequest }) => Response.json(presentPullRequest(server, pullRequest)),
  "GET pullRequestLabels": ({ pullRequest }) =>
    list((pullRequest.labels ?? []).map((name) => ({ name, active: true }))),
  "GET pullRequestWorkItems": ({ pullRequest }) => list(pullRequest.workItemIds.map((id) => ({ id: String(id) }))),
  "GET pullRequestIterations": ({ pullRequest }) =>
    list(
      pullRequest.iterations.map(({ id, base, target, head, reason }) => ({
        id,
        reason,
        sourceRefCommit: { commitId: head },
        targetRefCommit: { commitId: target },
        commonRefCommit: { commitId: base },
      })),
    ),
  "GET pullRequestIterationChanges"({ server, pullRequest, path, query }) {
    const { maxChangesPerPage = 2000, endsWithZeroSkip } = server.quirks;
    const [skip, top] = [Number(query.get("$skip") ?? 0), Number(query.get("$top") ?? 100)];
    if (!(skip >= 0 && top >= 1 && top <= 2000)) throw invalid("$top");
    const entries = changeEntries(server, pullRequest, iterationOf(pullRequest, Number(path.iterationId)));
    const end = skip + Math.min(top, maxChangesPerPage);
    const last = endsWithZeroSkip ? { nextSkip: 0, nextTop: 0 } : {};
    const next = end < entries.length ? { nextSkip: end, nextTop: Math.min(top, entries.length - end) } : last;
    return Response.json({ changeEntries: entries.slice(skip, end), ...next });
  },
  "GET pullRequestCommits"({ repo, pullRequest }) {
    const { target, head } = pullRequest.iterations.at(-1);
    return list(
      commitsOf(repo.git, target, head).map(({ id, message }) => ({
        commitId: id,
        comment: message.trimEnd().slice(0, LISTED_MESSAGE_LENGTH),
        ...(message.trimEnd().length > LISTED_MESSAGE_LENGTH && { commentTruncated: true }),
      })),
    );
  },
  "GET pullRequestStatuses": ({ pullRequest }) =>
    list(
      pullRequest.statuses.map(({ description }) => ({
        description,
        context: { name: "mergejury" },
        createdBy: USERS.bot,
      })),
    ),
  "POST pullRequestStatuses"({ server, pullRequest, body }: Call<SentStatus>) {
    requireRole(server, "PullRequestContribute");
    if (!body.context?.name) throw invalid("context.name");
    const state = enumName(STATES, body.state ?? 0, "state");
    if (!body.iterationId) server.violations.push("status without an iteration: it would outlive the next push");
    const { head } = iterationOf(pullRequest, body.iterationId || pullRequest.iterations.length);
    const status = { commit: head, state: STATE_WORDS[state] ?? state, description: body.description ?? "" };
    return Response.json({ ...body, state, id: pullRequest.statuses.push(status) });
  },
};

export function iterationOf({ iterations }: PullRequest, id: number): Iteration {
  return found(iterations[id - 1], "GitPullRequestIterationNotFoundException", `There is no iteration ${id}.`);
}
