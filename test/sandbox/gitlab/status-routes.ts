import { type Call, found, json, PROJECT, paged, Refusal, type Routes, required } from "./http.ts";
import { resolveRef } from "./repository-routes.ts";
import { accessLevelOf, type MergeRequest, type Server, sha1, USERS } from "./state.ts";

/** Each state in the words that both fakes share. */
const WORDS = {
  pending: "pending",
  running: "pending",
  success: "success",
  failed: "failure",
  canceled: "error",
  skipped: "not-applicable",
};
const REFUSED_TRANSITIONS = {
  "pending pending": "enqueue",
  "running pending": "enqueue",
  "running running": "run",
  "running skipped": "skip",
};
const EXTERNAL_PIPELINE = 1;

/** The one pipeline that "Pipelines must succeed" reads. */
export function headPipeline({ quirks, jobs, projects }: Server, { iid, source, versions: [{ head }] }: MergeRequest) {
  if (!quirks.pipelineId) return null;
  const pipeline = { id: quirks.pipelineId, sha: head, ref: source, source: "push", project_id: projects[0].id };
  if (!quirks.mergedResults) return pipeline;
  const isReplaced = Number.parseFloat(quirks.version) <= 17 && jobs.some(({ sha }) => sha === head);
  if (isReplaced) return { ...pipeline, id: EXTERNAL_PIPELINE, source: "external" };
  const ref = `refs/merge-requests/${iid}/merge`;
  return { ...pipeline, sha: sha1(`merged ${head}`), ref, source: "merge_request_event" };
}

/** The pipeline that the status joins. */
function pipelineFor({ server, params, path }: Call): number {
  const pipelineId = (!server.quirks.mergedResults && server.quirks.pipelineId) || EXTERNAL_PIPELINE;
  if (params.pipeline_id) {
    const known = [pipelineId, ...server.jobs.filter(({ sha }) => sha === path.sha).map((job) => job.pipeline_id)];
    return found(
      known.find((id) => id === Number(params.pipeline_id)),
      "Pipeline",
    );
  }
  const isOnlyInFork = server.mergeRequests.some(({ fork, versions }) => fork && versions[0].head === path.sha);
  if (isOnlyInFork && !params.ref) throw new Refusal(404, "404 References for commit Not Found");
  return pipelineId;
}

function setStatus(call: Call): Response {
  const { server, project, params, path } = call;
  if (accessLevelOf(server, "bot") < 30 || server.quirks.protectedSource) throw new Refusal(403, "403 Forbidden");
  const state = required(params, "state");
  if (!WORDS[state]) throw new Refusal(400, { error: "state does not have a valid value" });
  const tooLong = ["description", "target_url", "ref"].find((key) => [...String(params[key] ?? "")].length > 255);
  if (tooLong) throw new Refusal(400, { message: { [tooLong]: ["is too long (maximum is 255 characters)"] } });
  found(resolveRef(server, project, path.sha), "Commit");
  const key = { sha: path.sha, name: String(params.name ?? "default"), pipeline_id: pipelineFor(call) };
  let job = server.jobs.find(
    (other) => WORDS[other.status] === "pending" && Object.keys(key).every((field) => other[field] === key[field]),
  );
  const refused = REFUSED_TRANSITIONS[`${job?.status} ${state}`];
  if (refused) throw new Refusal(400, `Cannot transition status via :${refused} from :${job.status}`);
  if (!job) {
    job = { id: server.nextId(), ref: String(params.ref ?? ""), status: state, ...key };
    server.jobs.push(job);
  }
  job.status = state;
  server.statusLog.push({ commit: path.sha, state: WORDS[state], description: String(params.description ?? "") });
  return json(job, 201);
}

export const statusRoutes: Routes = {
  [`POST ${PROJECT}/statuses/:sha`]: setStatus,

  [`GET ${PROJECT}/repository/commits/:sha/statuses`](call) {
    const { name } = call.params;
    const jobs = call.server.jobs.filter((job) => job.sha === call.path.sha && (!name || job.name === name));
    return paged(call, jobs, (job) => ({ ...job, author: USERS.bot }));
  },
};
