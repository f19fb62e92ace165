import Anthropic from "@anthropic-ai/sdk";
import type { Network } from "../../ports/platform.ts";

/** How long a request may go without a byte. The API may take 180 seconds to compile a schema. */
export const SILENCE_MS = 200_000;

/** A server that speaks the Messages API. */
export interface Endpoint {
  apiKey: string;
  baseUrl?: string;
  headers?: Record<string, string>;
  /** The variable that holds the key, for error messages. */
  keyVariable: string;
  /** For a server without structured output: the schema goes into the system prompt. */
  jsonByPrompt?: boolean;
}

export function baseUrlOf(endpoint: Endpoint): string {
  // The SDK adds the version to the path itself.
  return endpoint.baseUrl?.trim().replace(/\/v1\/?$/, "") || "https://api.anthropic.com";
}

/** The SDK with its retries, logs and redirects off, and nothing taken from the process's environment. */
export class Client extends Anthropic {
  declare protected _options: { defaultHeaders?: Record<string, string> };

  constructor(endpoint: Endpoint, send: Network["fetch"], silenceMs: number) {
    super({
      apiKey: endpoint.apiKey.trim(),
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
