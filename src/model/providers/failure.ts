import { APIConnectionError, APIConnectionTimeoutError, APIError } from "@anthropic-ai/sdk";
import { retryAfter } from "../../ports/headers.ts";
import { hideKnown } from "../../secrets/redact.ts";
import { TokenRefused } from "./access-token.ts";
import { baseUrlOf, type Endpoint } from "./endpoint.ts";
import { type Affects, findMistake } from "./mistake.ts";

const MAX_MESSAGE_LENGTH = 2000;
/** How much of a message is quoted. */
const MAX_DETAIL_LENGTH = 300;
const OUTAGE_EVENTS = /overloaded_error|api_error|rate_limit_error|throttl|unavailable|internal|resource_exhausted/i;
const SPEND_LIMITS = ["enforced_spend_limit_reached", "contract_spend_limit_reached"];
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ERR_INVALID_URL|CERT|DNS lookup failed|Invalid URL/;
/** Bedrock sends an error where other servers send the stop reason `schema_enforcement_failed`. */
const SCHEMA_FAILED = /schema.enforcement|\b(output|response)\b.{0,60}(match|conform|satisf).{0,40}schema/i;
const FORMAT_REFUSED = /output_config(?!\.effort)|output_format|structured.output|allowedPartnerModelFeatures/i;

/** Why a request gave no reply. */
export interface ModelFailure {
  /** The cause and the fix. */
  reason: string;
  affects: Affects;
  /** The API is overloaded, unavailable or limiting requests, so it is worth waiting for. */
  isOutage: boolean;
  retryAfterMs: number | null;
}

export function failureOf(error: unknown, endpoint: Endpoint, model: string): ModelFailure {
  const server = `The model API at ${originOf(endpoint)}`;
  const causes = causesOf(error);
  const noToken = causes.find((cause) => cause instanceof TokenRefused);
  if (noToken) {
    const { message, affects, retryAfterMs } = noToken;
    return { reason: message, affects, isOutage: affects === "nothing", retryAfterMs };
  }
  const { kind, message = causes.at(-1)?.message ?? String(error) } = bodyOf(error);
  const whole = withoutCredentials(message, endpoint);
  const detail = whole.slice(0, MAX_DETAIL_LENGTH);
  if (SCHEMA_FAILED.test(`${kind} ${whole}`)) {
    const reason = "The model's reply was invalid: it did not keep to the schema.";
    return { reason, affects: "nothing", isOutage: false, retryAfterMs: null };
  }
  if (error instanceof APIError && error.status !== undefined) {
    const [affects, problem] =
      explainCloud(error, `${kind} ${whole}`, endpoint, model, detail) ??
      explainStatus(error, endpoint.keyVariable, model, detail);
    const isOutage = affects === "nothing";
    return { reason: `${server} ${problem}`, affects, isOutage, retryAfterMs: retryAfter(error.headers) };
  }
  const neverConnected = causes.some((cause) => NEVER_CONNECTED.test(`${Reflect.get(cause, "code")} ${cause.message}`));
  const reason =
    neverConnected || error instanceof APIConnectionError
      ? `${server} did not answer, or stopped (${detail}). Check its URL and that it can be reached.`
      : `${server} broke off its reply (${detail}). Try again later.`;
  // A wrong URL stays wrong, and a stream that is cut or silent may be billed each time.
  const isOutage = OUTAGE_EVENTS.test(kind);
  return {
    reason,
    affects: "nothing",
    isOutage: isOutage || (!neverConnected && isDropped(error)),
    retryAfterMs: null,
  };
}

/** Reads Anthropic's and Azure's `{error}`, Google's `[{error}]` and AWS's `{message}`. */
function bodyOf(error: unknown): { kind: string; message?: string } {
  if (!(error instanceof APIError)) return { kind: "" };
  const body = Object([error.error].flat()[0]);
  const { type, __type, code, status, message, Message } = Object(body.error ?? body);
  const isText = (value: unknown): value is string => typeof value === "string";
  const kind = [type, __type, code, status, error.errorCode].filter(isText).join(" ");
  return { kind, message: [message, Message].find(isText) };
}

/** What clouds and gateways refuse, and Anthropic's API does not. */
function explainCloud(
  { status = 0, errorCode }: APIError,
  message: string,
  { cloud }: Endpoint,
  model: string,
  detail: string,
): [Affects, string] | undefined {
  if (SPEND_LIMITS.includes(errorCode ?? "")) return;
  const seen = `for ${model} (${status}: ${detail})`;
  if ([400, 403, 422].includes(status) && FORMAT_REFUSED.test(message)) {
    return ["format", `refuses structured output ${seen}.`];
  }
  const [, affects, fix] = findMistake(cloud?.mistakes ?? [], status, message) ?? [];
  return affects && [affects, `refused the request ${seen}. ${fix}`];
}

function explainStatus(error: APIError, key: string, model: string, detail: string): [Affects, string] {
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
function withoutCredentials(text: string, { apiKey, headers = {}, secrets = [], cloud }: Endpoint): string {
  const all = [apiKey.trim(), ...Object.values(headers), ...secrets, ...(cloud?.token?.issued ?? [])];
  const long = all.filter(({ length }) => length >= 8);
  return hideKnown(text, long).replace(/\s+/g, " ").slice(0, MAX_MESSAGE_LENGTH);
}
