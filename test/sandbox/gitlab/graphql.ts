import { filesOf } from "./git.ts";
import { json, offers } from "./http.ts";
import { resolveRef } from "./repository-routes.ts";
import { type Server, USERS } from "./state.ts";

const MAX_PATHS = 100;
const MAX_TOTAL_BYTES = 20 * 1024 * 1024;
const BLOBS_QUERY = /project\(fullPath: \$(\w+)\)[^(]*blobs\(ref: \$(\w+), paths: \$(\w+)\)/;

/** Knows two queries, a repository's blobs and the emoji on notes, with their arguments as variables. */
export function answerGraphql(server: Server, { query, variables }: Record<string, unknown>): Response {
  offers(server, "graphql");
  if (/notes\(after: \$after\).*awardEmoji/s.test(String(query))) return answerEmojis(server, variables);
  const names = BLOBS_QUERY.exec(String(query))?.slice(1);
  if (!names) {
    server.violations.push(`unknown route: GraphQL ${query}`);
    return failure("Unknown query");
  }
  const [fullPath, ref, paths] = names.map((name) => variables[name]);
  if (paths.length > MAX_PATHS) return failure("Query exceeds max complexity of 250");
  const project = server.projects.find(({ path }) => path === fullPath);
  if (!project) return json({ data: { project: null } });
  const commit = resolveRef(server, project, ref);
  const blobs = commit ? [...filesOf(project.repository, commit, paths)] : [];
  if (paths.length > 1 && blobs.reduce((sum, [, blob]) => sum + blob.length, 0) > MAX_TOTAL_BYTES) {
    return failure("Max blobs size limit exceeded");
  }
  const nodes = blobs.map(([path, blob]) => ({
    path,
    size: String(blob.length),
    rawTextBlob: blob.subarray(0, 8000).includes(0) ? null : blob.toString(),
  }));
  return json({ data: { project: { repository: { blobs: { nodes } } } } });
}

function answerEmojis(server: Server, { fullPath, iid, after }): Response {
  const mergeRequest =
    fullPath === server.projects[0].path && typeof iid === "string" && server.mergeRequests[Number(iid) - 1];
  if (!mergeRequest) return json({ data: { project: null } });
  const [notes, end] = [mergeRequest.discussions.flatMap((discussion) => discussion.notes), Number(after) + 100];
  const nodes = notes.slice(end - 100, end).map(({ id, emojis }) => ({
    id: `gid://gitlab/Note/${id}`,
    awardEmoji: {
      nodes: emojis.map(({ name, role }) => ({ name, user: { id: `gid://gitlab/User/${USERS[role].id}` } })),
    },
  }));
  const pageInfo = { hasNextPage: end < notes.length, endCursor: String(end) };
  return json({ data: { project: { mergeRequest: { notes: { pageInfo, nodes } } } } });
}

function failure(message: string): Response {
  return json({ errors: [{ message }] });
}
