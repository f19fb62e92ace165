import { APIConnectionError, APIConnectionTimeoutError, APIError } from "@anthropic-ai/sdk";
import { retryAfter } from "../../ports/headers.ts";
import { baseUrlOf, type Endpoint } from "./endpoint.ts";

const MAX_DETAIL_LENGTH = 300;
const OUTAGE_EVENTS = ["overloaded_error", "api_error", "rate_limit_error"];
const SPEND_LIMITS = ["enforced_spend_limit_reached", "contract_spend_limit_reached"];
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ERR_INVALID_URL|CERT|DNS lookup failed|Invalid URL/;

/** Why a request gave no reply. */
export interface ModelFailure {
  /** The cause and the fix. */
  reason: string;
  /**
   * Which later requests would fail in the same way: none for certain, a repeat of this one, any to this model, or any
   * to this endpoint.
   */
  affects: "nothing" | "request" | "model" | "endpoint";
  /** The API is overloaded, unavailable or limiting requests, so it is worth waiting for. */
  isOutage: boolean;
  retryAfterMs: number | null;
}

export function failureOf(error: unknown, endpoint: Endpoint, model: string): ModelFailure {
  const server = `The model API at ${originOf(endpoint)}`;
  const causes = causesOf(error);
  const apiMessage = error instanceof APIError ? error.apiMessage : null;
  const detail = safeDetail(apiMessage ?? causes.at(-1)?.message ?? String(error), endpoint);
  if (error instanceof APIError && error.status !== undefined) {
    const [affects, problem] = explainStatus(error, endpoint.keyVariable, model, detail);
    const isOutage = affects === "nothing";
    return { reason: `${server} ${problem}`, affects, isOutage, retryAfterMs: retryAfter(error.headers) };
  }
  const neverConnected = causes.some((cause) => NEVER_CONNECTED.test(`${Reflect.get(cause, "code")} ${cause.message}`));
  const reason =
    neverConnected || error instanceof APIConnectionError
      ? `${server} did not answer, or stopped (${detail}). Check its URL and that it can be reached.`
      : `${server} broke off its reply (${detail}). Try again later.`;
  // A wrong URL stays wrong, and a stream that is cut or silent may be billed each time.
  const isOutage = error instanceof APIError && OUTAGE_EVENTS.includes(error.type ?? "");
  return {
    reason,
    affects: "nothing",
    isOutage: isOutage || (!neverConnected && isDropped(error)),
    retryAfterMs: null,
  };
}

function explainStatus(error: APIError, key: string, model: string, detail: string): [ModelFailure["affects"], string] {
  const status = error.status ?? 0;
  const seen = `(${status}: ${detail})`;
  if (status === 401) return ["endpoint", `refused the key ${seen}. Set ${key} to a valid API key.`];
  if (status === 402) return ["endpoint", `reports a billing problem ${seen}. Add credit to the account of ${key}.`];
  if (SPEND_LIMITS.includes(error.errorCode ?? "")) {
    return [
      "endpoint",
      `says that the account of ${key} has reached its spend limit. Raise it, or wait for next month.`,
    ];
  }
  if (status === 400 && /workspace[-_ ]id/i.test(detail)) {
    return ["endpoint", `needs a workspace for this key ${seen}. Set ANTHROPIC_WORKSPACE_ID to the workspace's id.`];
  }
  if (status === 403) {
    const region = "If it may, the request came from a region that is not served: set LOCATION_HINT on the Worker.";
    return ["model", `denied access ${seen}. Check that ${key} may use ${model}. ${region}`];
  }
  if (status === 404) {
    return ["model", `does not know the model ${model} ${seen}. Correct the model in the settings, or the base URL.`];
  }
  if (status < 400) return ["endpoint", `redirects (${status}), and the key does not follow. Use the final base URL.`];
  if (status === 413) return ["request", "refused the request as too large (413). Review fewer files at once."];
  if (status === 429) return ["nothing", `is limiting requests ${seen}. Try again later, or raise the rate limit.`];
  if (status >= 500 || status === 408 || status === 409) return ["nothing", `is unavailable ${seen}. Try again later.`];
  return ["request", `refused the request ${seen}.`];
}

function isDropped(error: unknown): boolean {
  return error instanceof APIConnectionError && !(error instanceof APIConnectionTimeoutError);
}

function causesOf(error: unknown): Error[] {
  const causes: Error[] = [];
  for (let cause = error; cause instanceof Error && !causes.includes(cause); cause = cause.cause) causes.push(cause);
  return causes;
}

function originOf(endpoint: Endpoint): string {
  const url = baseUrlOf(endpoint);
  return URL.canParse(url) ? new URL(url).origin : "a malformed base URL";
}

/** The error's text on one line, without credentials: a proxy may echo those that it refuses. */
function safeDetail(text: string, endpoint: Endpoint): string {
  const secrets = [endpoint.apiKey.trim(), ...Object.values(endpoint.headers ?? {})].filter(
    ({ length }) => length >= 8,
  );
  const clean = secrets.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
  return clean.replace(/\s+/g, " ").slice(0, MAX_DETAIL_LENGTH);
}
