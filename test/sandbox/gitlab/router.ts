import { accountRoutes } from "./account-routes.ts";
import { answerGraphql } from "./graphql.ts";
import { type Call, found, json, Refusal } from "./http.ts";
import { mergeRequestRoutes } from "./merge-request-routes.ts";
import { noteRoutes } from "./note-routes.ts";
import { repositoryRoutes } from "./repository-routes.ts";
import { type Server, TOKEN } from "./state.ts";
import { statusRoutes } from "./status-routes.ts";

const ROUTES = [accountRoutes, mergeRequestRoutes, noteRoutes, repositoryRoutes, statusRoutes]
  .flatMap(Object.entries)
  .map(([route, answer]) => ({ pattern: new RegExp(`^${route.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`), answer }));

export async function answerRequest(server: Server, request: Request): Promise<Response> {
  if (server.quirks.requestsLeft === undefined) return answerWithinLimit(server, request);
  if (server.quirks.requestsLeft === 0)
    return new Response("Retry later", { status: 429, headers: { "retry-after": "60" } });
  const remaining = --server.quirks.requestsLeft;
  const response = await answerWithinLimit(server, request);
  response.headers.set("ratelimit-remaining", String(remaining));
  response.headers.set("ratelimit-reset", String(Math.floor(Date.now() / 1000) + 60));
  return response;
}

async function answerWithinLimit(server: Server, request: Request): Promise<Response> {
  const url = new URL(request.url);
  const api = `${server.url}/api/`;
  if (!request.url.startsWith(api)) {
    return new Response("<!DOCTYPE html><title>Not Found</title>", {
      status: 404,
      headers: { "content-type": "text/html" },
    });
  }
  const endpoint = (url.origin + url.pathname).slice(api.length);
  try {
    checkToken(server, request, endpoint !== "graphql" && request.method !== "GET");
    const params = { ...Object.fromEntries(url.searchParams), ...(await bodyOf(request)) };
    if (endpoint === "graphql") return answerGraphql(server, params);
    return route(`${request.method} ${endpoint.replace(/^v4/, "")}`, { server, url, params, headers: request.headers });
  } catch (error) {
    if (error instanceof Refusal) return error.response;
    throw error;
  }
}

function route(line: string, call: Pick<Call, "server" | "url" | "params" | "headers">): Response {
  const { server } = call;
  for (const { pattern, answer } of ROUTES) {
    const match = pattern.exec(line);
    if (!match) continue;
    const parts = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    const path = Object.fromEntries(parts);
    const named = server.projects.find(({ id, path: name }) => [String(id), name].includes(path.project));
    const project = path.project && found(named, "Project");
    const opened = project === server.projects[0] ? server.mergeRequests[Number(path.iid) - 1] : undefined;
    return answer({ ...call, path, project, mergeRequest: path.iid && found(opened, "Merge Request") });
  }
  server.violations.push(`unknown route: ${line}`);
  return json({ error: "404 Not Found" }, 404);
}

function checkToken(server: Server, { headers }: Request, writes: boolean): void {
  const token = headers.get("private-token") ?? headers.get("authorization")?.replace(/^Bearer /, "");
  if (token !== TOKEN) throw new Refusal(401, "401 Unauthorized");
  if (server.token.state === "expired") {
    throw new Refusal(401, { error: "invalid_token", error_description: "Token is expired." });
  }
  if (writes && server.token.state === "read-only")
    throw new Refusal(403, { error: "insufficient_scope", scope: "api" });
}

async function bodyOf(request: Request): Promise<Record<string, unknown>> {
  const type = request.headers.get("content-type") ?? "";
  if (type.includes("form")) return nested(await request.formData());
  const text = type.includes("json") ? await request.text() : "";
  try {
    return text ? JSON.parse(text) : {};
  } catch {
    throw new Refusal(400, "400 Bad request - Invalid JSON format");
  }
}

/** Reads keys such as `position[new_line]`. */
function nested(form: FormData): Record<string, unknown> {
  const result = {};
  for (const [name, value] of form) {
    const keys = name.split(/[[\]]+/).filter(Boolean);
    let parent = result;
    for (const key of keys.slice(0, -1)) {
      if (!Object.hasOwn(parent, key)) Object.defineProperty(parent, key, { value: {}, enumerable: true });
      parent = parent[key];
    }
    parent[keys.at(-1)] = value;
  }
  return result;
}
