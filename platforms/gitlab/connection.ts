import { HostError, type Variables } from "../../src/ports/platform.ts";

/** The server's base URL, with its sub-path and without a trailing slash. */
export function serverUrl(variables: Variables): string {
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

export function accessToken(variables: Variables): string {
  const token = variables.GITLAB_TOKEN?.trim();
  if (!token) {
    throw new HostError("misconfigured", "GITLAB_TOKEN is not set. Set it to an access token with the api scope.");
  }
  // `fetch` would refuse such a header with an error that quotes it.
  if (/[^!-~]/.test(token)) {
    throw new HostError("misconfigured", "GITLAB_TOKEN holds a space or a character that no token has. Copy it again.");
  }
  return token;
}

export function webhookSecret(variables: Variables): string {
  const secret = variables.GITLAB_WEBHOOK_SECRET?.trim();
  if (secret) return secret;
  throw new HostError("misconfigured", "GITLAB_WEBHOOK_SECRET is not set. Set it to the value that the Worker has.");
}
