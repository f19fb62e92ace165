import Anthropic from "@anthropic-ai/sdk";
import type { Network } from "../../ports/platform.ts";
import type { AccessToken } from "./access-token.ts";
import type { Mistake } from "./mistake.ts";

/** How long a request may go without a byte. The API may take 180 seconds to compile a schema. */
export const SILENCE_MS = 200_000;

/** A server that speaks the Messages API. */
export interface Endpoint {
  /** Empty for a cloud that signs requests or gives out tokens. */
  apiKey: string;
  baseUrl?: string;
  headers?: Record<string, string>;
  /** The variable that holds the key, for error messages. */
  keyVariable: string;
  /** For a server without structured output: the schema goes into the system prompt. */
  jsonByPrompt?: boolean;
  /** MODEL_IDS: what this server calls each model. */
  modelIds?: ReadonlyMap<string, string>;
  /** Other credentials to hide in error messages. */
  secrets?: string[];
  cloud?: Cloud;
}

interface Outgoing {
  url: string;
  headers: Headers;
  body: string;
}

/** How a cloud differs from Anthropic's API. Without `token` or `authorize`, the key is sent as a bearer token. */
export interface Cloud {
  /** The cloud's id for one of Anthropic's model names. Any other name is returned as it is. */
  modelId(model: string): string;
  route?(request: Outgoing): Outgoing;
  token?: AccessToken;
  /** Adds the headers that authenticate the request, whose body is final. */
  authorize?(request: Outgoing): void | Promise<void>;
  mistakes: Mistake[];
}

/** Sends a request of the SDK's in the endpoint's own form. `expand` gives the body that is really sent. */
export async function sendTo(
  { cloud }: Endpoint,
  fetch: Network["fetch"],
  url: string,
  init: RequestInit,
  expand = (body: string): string => body,
): Promise<Response> {
  if (!cloud) return fetch(url, { ...init, body: expand(String(init.body)) });
  const plain = { url, headers: new Headers(init.headers), body: String(init.body) };
  const request = cloud.route?.(plain) ?? plain;
  request.body = expand(request.body);
  if (cloud.authorize) request.headers.delete("authorization");
  await cloud.authorize?.(request);
  for (let isFirst = true; ; isFirst = false) {
    const token = await cloud.token?.get(fetch);
    if (token) request.headers.set("authorization", `Bearer ${token}`);
    const response = await fetch(request.url, { ...init, headers: request.headers, body: request.body });
    if (!token || !isFirst || response.status !== 401) return response;
    // A token can be revoked before it ends.
    cloud.token?.forget(token);
    await response.body?.cancel();
  }
}

export function baseUrlOf(endpoint: Endpoint): string {
  // Node refuses an address with a password, in an error that quotes it.
  const url = endpoint.baseUrl?.trim().replace(/(?<=^https?:\/\/)[^/]*@/i, "");
  // The SDK adds the version to the path itself.
  return url?.replace(/\/v1\/?$/, "") || "https://api.anthropic.com";
}

/** The SDK with its retries, logs and redirects off, and nothing taken from the process's environment. */
export class Client extends Anthropic {
  declare protected _options: { defaultHeaders?: Record<string, string> };

  constructor(endpoint: Endpoint, send: Network["fetch"], silenceMs: number) {
    super({
      // The SDK insists on a key. `sendTo` replaces this one.
      apiKey: endpoint.apiKey.trim() || "none",
      baseURL: baseUrlOf(endpoint),
      webhookKey: null,
      maxRetries: 0,
      timeout: silenceMs,
      streamIdleTimeout: silenceMs,
      logLevel: "off",
      openTelemetry: false,
      fetch: async (url, init) => asStream(await send(String(url), { ...init, redirect: "manual" })),
    });
    // Set here because the constructor mixes in ANTHROPIC_CUSTOM_HEADERS, which may be meant for another server.
    this._options.defaultHeaders = endpoint.headers;
  }
}

/** A server that cannot stream answers with the whole message, which is handed on as a stream of two events. */
async function asStream(response: Response): Promise<Response> {
  if (!response.ok || !response.headers.get("content-type")?.includes("application/json")) return response;
  const text = await response.text();
  if (!text.trimStart().startsWith("{")) return new Response(text, response);
  // JSON has line breaks only between its tokens.
  const start = `{"type":"message_start","message":${text.replace(/[\r\n]/g, "")}}`;
  const events = `event: message_start\ndata: ${start}\n\nevent: message_stop\ndata: {"type":"message_stop"}\n\n`;
  return new Response(events, { headers: { "content-type": "text/event-stream" } });
}
