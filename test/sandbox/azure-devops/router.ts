import { accountRoutes } from "./account-routes.ts";
import { checkVersion, describeArea, locate } from "./discovery.ts";
import { type Call, found, invalid, page, Refusal } from "./http.ts";
import { pullRequestRoutes } from "./pull-request-routes.ts";
import { repositoryRoutes } from "./repository-routes.ts";
import { checkScope, turnAway } from "./sign-in.ts";
import type { Server } from "./state.ts";
import { threadRoutes } from "./thread-routes.ts";

const ROUTES = { ...accountRoutes, ...pullRequestRoutes, ...repositoryRoutes, ...threadRoutes };

export async function answerRequest(server: Server, request: Request): Promise<Response> {
  if (!request.url.startsWith(`${server.url}/`)) return page(404, "Page not found");
  try {
    return turnAway(server, request) ?? (await route(server, request));
  } catch (error) {
    if (error instanceof Refusal) return error.response;
    throw error;
  }
}

async function route(server: Server, request: Request): Promise<Response> {
  const { origin, pathname, searchParams: query } = new URL(request.url);
  const { method } = request;
  const endpoint = (origin + pathname).slice(server.url.length);
  const discovery = method === "OPTIONS" && /^\/_apis(?:\/(\w+))?$/.exec(endpoint);
  if (discovery)
    return server.quirks.withoutDiscovery ? page(404, "Page not found") : describeArea(server, discovery[1]);
  const { area, resourceName, path } = locate(endpoint) ?? {};
  const answer = ROUTES[`${method} ${resourceName}`];
  if (!answer && endpoint.startsWith("/_apis/")) server.violations.push(`unknown route: ${method} ${endpoint}`);
  if (!answer || server.quirks.without?.includes(resourceName)) return page(404, "Page not found");
  const accept = request.headers.get("accept") ?? "";
  if (area !== "Location") checkVersion(server, query, accept);
  checkScope(server, method, resourceName);
  return answer({ server, path, query, accept, body: await bodyOf(request), ...subjectOf(server, path) });
}

function subjectOf(server: Server, { project, repositoryId, pullRequestId }: Call["path"]) {
  const isNamed = (thing, name: string) => [thing.id, thing.name.toLowerCase()].includes(name.toLowerCase());
  const inProject = server.repos.filter((repo) => !project || isNamed(repo.project, project));
  found(inProject[0], "ProjectDoesNotExistWithNameException", `TF200016: The project does not exist: ${project}.`);
  if (!repositoryId) return { repo: inProject[0], pullRequest: undefined };
  if (!project && !/^[\da-f-]{36}$/i.test(repositoryId)) throw invalid("project");
  const repo = found(
    inProject.find((each) => isNamed(each, repositoryId)),
    "GitRepositoryNotFoundException",
    `TF401019: The Git repository with name or identifier ${repositoryId} does not exist.`,
  );
  const opened = repo === server.repos[0] ? server.pullRequests[Number(pullRequestId) - 1] : undefined;
  const missing = "TF401180: The requested pull request was not found.";
  return { repo, pullRequest: pullRequestId && found(opened, "GitPullRequestNotFoundException", missing) };
}

async function bodyOf(request: Request) {
  const text = await request.text();
  if (text && !request.headers.get("content-type")?.includes("json")) {
    throw new Refusal(415, "VssRequestContentTypeNotSupportedException", "The content type is not supported.");
  }
  try {
    return JSON.parse(text || "null");
  } catch {
    throw invalid("body");
  }
}
