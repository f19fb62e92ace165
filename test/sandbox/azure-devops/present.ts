import { type Comment, guid, type PullRequest, type Repo, type Server, type Thread, USERS, webUrl } from "./state.ts";

/** The host writes seven digits of a second. */
export function dateOf(seconds: number): string {
  return new Date(Date.UTC(2026, 0, 1, 0, 0, seconds)).toISOString().replace("Z", "4567Z");
}

export function presentRepo(server: Server, repo: Repo) {
  const { id, name, project } = repo;
  return { id, name, project, defaultBranch: "refs/heads/main", webUrl: webUrl(server, repo) };
}

/** As a single GET and a hook have it: without labels, and without a description that is empty. */
export function presentPullRequest(server: Server, pullRequest: PullRequest) {
  const { id, status, draft, title, description, author, source, target, fork } = pullRequest;
  const latest = pullRequest.iterations.at(-1);
  return {
    repository: presentRepo(server, server.repos[0]),
    pullRequestId: id,
    status,
    isDraft: draft,
    title,
    description: description || undefined,
    createdBy: USERS[author],
    reviewers: [...pullRequest.votes].map(([role, vote]) => ({ ...USERS[role], vote })),
    sourceRefName: fork ? `refs/pull/${id}/source` : `refs/heads/${source}`,
    targetRefName: `refs/heads/${target}`,
    ...(fork && { forkSource: { name: `refs/heads/${source}`, repository: { id: guid("fork"), isFork: true } } }),
    ...(status === "active" && { mergeStatus: "queued" }),
    lastMergeSourceCommit: { commitId: latest.head },
    lastMergeTargetCommit: { commitId: latest.target },
    supportsIterations: true,
  };
}

export function presentComment(server: Server, pullRequest: PullRequest, thread: Thread, comment: Comment) {
  const { id, parentCommentId, role, content, commentType, isDeleted } = comment;
  const href = `${server.url}/_apis/git/repositories/${server.repos[0].id}/pullRequests/${pullRequest.id}/threads/${thread.id}`;
  return {
    id,
    parentCommentId,
    author: USERS[role],
    ...(isDeleted ? { isDeleted } : { content }),
    commentType,
    publishedDate: dateOf(comment.published),
    lastUpdatedDate: dateOf(comment.edited),
    lastContentUpdatedDate: dateOf(comment.edited),
    usersLiked: [...comment.likedBy].map((liker) => USERS[liker]),
    _links: { self: { href: `${href}/comments/${id}` }, threads: { href } },
  };
}

export function presentThread(server: Server, pullRequest: PullRequest, thread: Thread) {
  return {
    threadContext: null,
    ...thread.sent,
    id: thread.id,
    status: thread.status,
    comments: thread.comments.map((comment) => presentComment(server, pullRequest, thread, comment)),
    isDeleted: thread.comments.every(({ isDeleted }) => isDeleted),
  };
}
