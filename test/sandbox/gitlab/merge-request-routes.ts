import { commitsOf, diffOf, type GitDiff, mergeBase } from "./git.ts";
import {
  type Call,
  found,
  json,
  MERGE_REQUEST,
  offers,
  PROJECT,
  paged,
  Refusal,
  type Routes,
  required,
} from "./http.ts";
import { resolveRef } from "./repository-routes.ts";
import { FORK_ID, type GitLabQuirks, USERS, type Version, webUrl } from "./state.ts";
import { headPipeline } from "./status-routes.ts";

const MAX_PATCH_BYTES = 200 * 1024;

function presentDiff(diff: GitDiff, index: number, quirks: GitLabQuirks) {
  const too_large = diff.patch.length > MAX_PATCH_BYTES;
  const collapsed = index >= (quirks.collapseFrom ?? Number.POSITIVE_INFINITY);
  return {
    old_path: diff.oldPath,
    new_path: diff.newPath,
    a_mode: String(Number(diff.oldMode)),
    b_mode: String(Number(diff.newMode)),
    new_file: diff.status === "A",
    renamed_file: diff.status === "R",
    deleted_file: diff.status === "D",
    diff: too_large || collapsed ? "" : diff.patch.slice(0, quirks.cutDiffsAt),
    ...(!quirks.withoutDiffFlags && { collapsed, too_large }),
  };
}

function diffsOf({ server, project }: Call, { base, head }: Pick<Version, "base" | "head">) {
  const all = diffOf(project.repository, base, head);
  const kept = all.slice(0, server.quirks.maxDiffFiles ?? 3000);
  const overflow = kept.length < all.length;
  return {
    state: overflow ? "overflow" : all.length > 0 ? "collected" : "empty",
    count: `${kept.length}${overflow ? "+" : ""}`,
    present: () => kept.map((diff, index) => presentDiff(diff, index, server.quirks)),
  };
}

function presentVersion(call: Call, version: Version) {
  const { state, count } = diffsOf(call, version);
  const { id, base, start, head } = version;
  return { id, base_commit_sha: base, start_commit_sha: start, head_commit_sha: head, state, real_size: count };
}

function presentMergeRequest(call: Call) {
  const { server, project, mergeRequest } = call;
  const [{ base, start, head }] = mergeRequest.versions;
  const { preparing } = server.quirks;
  return {
    id: 9000 + mergeRequest.iid,
    iid: mergeRequest.iid,
    project_id: project.id,
    target_project_id: project.id,
    source_project_id: mergeRequest.fork ? FORK_ID : project.id,
    title: mergeRequest.title,
    description: mergeRequest.description ?? null,
    state: mergeRequest.state,
    draft: mergeRequest.draft,
    author: USERS[mergeRequest.author],
    reviewers: [USERS.member],
    labels: mergeRequest.labels ?? [],
    source_branch: mergeRequest.source,
    target_branch: mergeRequest.target,
    sha: head,
    references: { short: `!${mergeRequest.iid}`, full: `${project.path}!${mergeRequest.iid}` },
    web_url: `${webUrl(server)}/-/merge_requests/${mergeRequest.iid}`,
    changes_count: preparing ? null : diffsOf(call, mergeRequest.versions[0]).count,
    diff_refs: preparing ? null : { base_sha: base, start_sha: start, head_sha: head },
    head_pipeline: headPipeline(server, mergeRequest),
  };
}

function listIssues(call: Call): Response {
  offers(call.server, "issues");
  const issues = (call.mergeRequest.issues ?? []).map(({ title, body }, index) => ({
    iid: index + 1,
    project_id: call.project.id,
    title,
    description: body,
    confidential: false,
  }));
  const notToBeShown = [
    { iid: 70, project_id: FORK_ID, title: "An issue of another project", confidential: false },
    { iid: 71, project_id: call.project.id, title: "A confidential issue", confidential: true },
    { id: "TRACK-1", title: "An issue in an external tracker" },
  ];
  return paged(call, issues.length > 0 ? [...issues, ...notToBeShown] : []);
}

export const mergeRequestRoutes: Routes = {
  [`GET ${MERGE_REQUEST}`]: (call) => json(presentMergeRequest(call)),
  [`GET ${MERGE_REQUEST}/closes_issues`]: listIssues,
  [`GET ${MERGE_REQUEST}/related_issues`]: listIssues,

  [`GET ${MERGE_REQUEST}/versions`](call) {
    offers(call.server, "versions");
    const versions = call.server.quirks.preparing ? [] : call.mergeRequest.versions;
    return paged(call, versions, (version) => presentVersion(call, version));
  },

  [`GET ${MERGE_REQUEST}/versions/:version`](call) {
    offers(call.server, "versions");
    const named = call.mergeRequest.versions.find(({ id }) => String(id) === call.path.version);
    const version = found(named, "Version");
    const commits = commitsOf(call.project.repository, version.base, version.head);
    return json({ ...presentVersion(call, version), commits, diffs: diffsOf(call, version).present() });
  },

  [`GET ${MERGE_REQUEST}/diffs`](call) {
    offers(call.server, "diffs");
    if (Number(call.params.per_page) > 30) throw new Refusal(500, "500 Internal Server Error");
    return paged(call, diffsOf(call, call.mergeRequest.versions[0]).present());
  },

  [`GET ${MERGE_REQUEST}/changes`](call) {
    const { state, present } = diffsOf(call, call.mergeRequest.versions[0]);
    return json({ ...presentMergeRequest(call), changes: present(), overflow: state === "overflow" });
  },

  [`GET ${PROJECT}/repository/compare`](call) {
    const { server, project, params } = call;
    offers(server, "compare");
    const [from, head] = ["from", "to"].map((end) => found(resolveRef(server, project, required(params, end)), "Ref"));
    const base = params.straight === "true" ? from : mergeBase(project.repository, from, head);
    const { state, present } = diffsOf(call, { base, head });
    const commits = commitsOf(project.repository, base, head).toReversed();
    return json({ commits, diffs: present(), compare_timeout: state === "overflow" });
  },

  [`GET ${MERGE_REQUEST}/commits`](call) {
    const [{ base, head }] = call.mergeRequest.versions;
    return paged(call, commitsOf(call.project.repository, base, head));
  },
};
