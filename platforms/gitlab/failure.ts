import * as z from "zod";
import { failedWith, HostError } from "../../src/ports/platform.ts";

const ErrorBody = z.object({ message: z.unknown().optional(), error: z.unknown().optional() });

/** Turns a 4xx reply into an error that names the cause and the fix. */
export function explainFailure(request: string, status: number, text: string): HostError {
  const said = reasonIn(text);
  const seen = `${status} for ${request}${said ? `: ${said}` : ""}`;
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
  if (text.trimStart().startsWith("<")) return notTheApi(`a web page, ${seen}`);
  return new HostError(
    "not-found",
    `GitLab has no such thing (${seen}). Check the address, GITLAB_URL, and that the token's account is a member.`,
  );
}

export function notTheApi(seen: string): HostError {
  return new HostError(
    "misconfigured",
    `GitLab's API did not answer (${seen}). Set GITLAB_URL to the server's base URL, with its sub-path if it has one, and put a gateway's credentials in GITLAB_HEADERS.`,
  );
}

/** For `catch`: a 404 means that the thing asked for is absent, unless what is absent is its project or commit. */
export function absent(error: unknown): null {
  if (failedWith(error, "not-found") && !/404 (Project|Commit) Not Found/i.test(error.message)) return null;
  throw error;
}

/** For `catch`, where a server or its proxy may not offer the endpoint. An outage still surfaces. */
export function lacking(error: unknown): null {
  return failedWith(error, "refused", "misconfigured") ? null : absent(error);
}

/** For `catch`, where the caller can do without the answer. A cancellation still surfaces. */
export function unanswered(error: unknown): null {
  if (error instanceof HostError) return null;
  throw error;
}

/** For `catch`, where there is another way to the answer. A dead token or a rate limit would bar that way too. */
export function unsupported(error: unknown): null {
  if (failedWith(error, "unauthorized", "throttled")) throw error;
  return unanswered(error);
}

function reasonIn(text: string): string {
  try {
    const { message, error } = ErrorBody.parse(JSON.parse(text));
    const reason = message ?? error ?? "";
    return (typeof reason === "string" ? reason : JSON.stringify(reason)).slice(0, 200);
  } catch {
    return "";
  }
}
