import * as z from "zod";
import { HostError } from "../../src/ports/platform.ts";
import { truncate } from "../../src/text/strings.ts";
import { nullIf } from "../common/failure.ts";

const BY_PATH = /\/api\/v4\/projects\/[^/]*%2F/;
const BY_ID = /\/api\/v4\/projects\/\d+(\/|$)/;

const errorBodySchema = z.object({ message: z.unknown().optional(), error: z.unknown().optional() });

/** Turns a 4xx reply into an error that names the cause and the fix. */
export function explainFailure(request: string, status: number, text: string): HostError {
  const said = reasonIn(text);
  const seen = `${status} for ${request}${said ? `: ${said}` : ""}`;
  const isPage = text.trimStart().startsWith("<");
  if (isPage && (status === 401 || status === 403)) {
    return new HostError(
      status === 401 ? "unauthorized" : "forbidden",
      `A gateway in front of GitLab answered with a web page (${seen}). Put its credentials in GITLAB_HEADERS, or have it let the request through.`,
    );
  }
  if (status === 401) {
    return new HostError(
      "unauthorized",
      `GitLab rejected the token (${seen}). It is wrong, revoked or expired: create a new one and set GITLAB_TOKEN.`,
    );
  }
  if (status === 403) {
    const fix = said.includes("insufficient_scope")
      ? "The token lacks a scope: create one with the api scope and set GITLAB_TOKEN."
      : "Give the token's account the role for it: Developer to review, Maintainer to manage webhooks.";
    return new HostError("forbidden", `GitLab denied access (${seen}). ${fix}`);
  }
  if (status !== 404) return new HostError("refused", `GitLab refused the request (${seen}).`);
  if (isPage) return notTheApi(`a web page, ${seen}`);
  return new HostError(
    "not-found",
    `GitLab has no such thing (${seen}). Check the address, GITLAB_URL, and that the token's account is a member.`,
  );
}

/** GitLab sends a request for a project's former path on to the project's id. */
export function explainRedirect(location: string, url: string): HostError {
  const isMoved = BY_PATH.test(url) && BY_ID.test(location);
  if (isMoved) return new HostError("misconfigured", "The GitLab project was renamed or moved. Use its new path.");
  return notTheApi(`a redirect to ${location}, which is never followed`);
}

export function notTheApi(seen: string): HostError {
  return new HostError(
    "misconfigured",
    `GitLab's API did not answer (${seen}). Set GITLAB_URL to the server's base URL, with its sub-path if it has one, and put a gateway's credentials in GITLAB_HEADERS.`,
  );
}

function reasonIn(text: string): string {
  try {
    const { message, error } = errorBodySchema.parse(JSON.parse(text));
    const reason = message ?? error ?? "";
    return truncate(typeof reason === "string" ? reason : JSON.stringify(reason), 200);
  } catch {
    return "";
  }
}

const REPOSITORY_GONE = /404 (Project|Commit) Not Found/i;

export const nullIfNotFound = nullIf(["not-found"], REPOSITORY_GONE);
/** For an endpoint that the server or its proxy may not offer. An outage is rethrown. */
export const nullIfUnsupported = nullIf(["not-found", "refused", "misconfigured"], REPOSITORY_GONE);
