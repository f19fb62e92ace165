import { HostError, type Variables } from "../../src/ports/platform.ts";

/** The server's base URL, with its sub-path and without a trailing slash. */
export function baseUrlOf(variables: Variables): string {
  const text = variables.GITLAB_URL?.trim() || "https://gitlab.com";
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password) {
    throw new HostError(
      "misconfigured",
      "GITLAB_URL is not a server's address. Write it like https://gitlab.example.com, without a user or password.",
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, "").replace(/\/api\/v4$/, "");
}

export const MERGE_REQUEST_PAGE = /^(.+?)(?:\/-)?\/merge_requests\/([1-9]\d*)(?:[/.]|$)/;

/** What follows the server's base URL in a web address. Null for another server's. */
export function pageOf(url: string, variables: Variables): string | null {
  const base = `${baseUrlOf(variables)}/`;
  try {
    const { origin, pathname } = new URL(url.trim());
    const page = origin + pathname;
    return page.startsWith(base) ? decodeURIComponent(page.slice(base.length)) : null;
  } catch {
    return null;
  }
}

/** The full path of the project or group that a web address belongs to. */
export function ownerOf(url: string, variables: Variables): string {
  const page = pageOf(url, variables) ?? "";
  const path = MERGE_REQUEST_PAGE.exec(page)?.[1] ?? page.replace(/^groups\//, "").replace(/(\/-\/.*|\.git)?\/*$/, "");
  if (path) return path;
  throw new HostError(
    "misconfigured",
    `That is no project or group under ${baseUrlOf(variables)}. Give its web address, or set GITLAB_URL to its server.`,
  );
}

export function pathUnder(baseUrl: string, url: string): string {
  const prefix = new URL(`${baseUrl}/`).pathname;
  const { pathname } = new URL(url, baseUrl);
  return decodeURIComponent(pathname.slice(pathname.startsWith(prefix) ? prefix.length : 1));
}
