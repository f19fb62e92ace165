import { filesOf } from "./git.ts";
import { json, offers } from "./http.ts";
import { resolveRef } from "./repository-routes.ts";
import type { Server } from "./state.ts";

const MAX_PATHS = 100;
const MAX_TOTAL_BYTES = 20 * 1024 * 1024;
const BLOBS_QUERY = /project\(fullPath: \$(\w+)\)[^(]*blobs\(ref: \$(\w+), paths: \$(\w+)\)/;

/** Knows one query: a repository's blobs, with its arguments as variables. */
export function answerGraphql(server: Server, { query, variables }: Record<string, unknown>): Response {
  offers(server, "graphql");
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

function failure(message: string): Response {
  return json({ errors: [{ message }] });
}
