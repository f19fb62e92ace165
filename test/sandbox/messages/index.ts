import type Anthropic from "@anthropic-ai/sdk";
import { http, type RequestHandler } from "msw";
import { PromptCache } from "./cache.ts";
import { type BilledUsage, MODELS } from "./models.ts";
import { blocksOf, positionsOf, signatureAfter, textOf } from "./prompt.ts";
import { RateLimit } from "./rate-limit.ts";
import { messageFor, pause, streamOf } from "./reply.ts";
import { conversationProblem, parameterProblem } from "./request-rules.ts";

export { billedUsd } from "./models.ts";

export interface ModelRequest {
  /** From the `Reviewer: <role>` line. */
  role: string;
  /** The last block of the first user message. */
  task: string;
  /** The text of the system prompt and of all messages, tool results included. */
  readonly text: string;
  /** The assistant turns so far. */
  turn: number;
  /** Of the whole conversation, oldest first. */
  toolResults: string[];
  body: Anthropic.MessageCreateParams;
  /** As billed: all zero for an HTTP error. */
  usage: BilledUsage;
  /** The whole reply was sent. */
  finished: boolean;
  /** The client hung up first. */
  aborted: boolean;
}

export type Scripted =
  | { json: unknown }
  | { tools: { name: string; input: unknown }[] }
  | { text: string; stopReason?: string }
  | { status: number; errorType?: string; errorCode?: string; headers?: Record<string, string> }
  | { fault: "stall" | "cut" | "overloaded" };

export type Responder = (request: ModelRequest) => Scripted | Promise<Scripted>;

export interface Latency {
  firstTokenMs: number;
  totalMs: number;
}

export interface FakeMessages {
  handlers: RequestHandler[];
  variables: { ANTHROPIC_API_KEY: string; ANTHROPIC_BASE_URL: string };
  respond: Responder;
  latency: Latency;
  /** If set, the key is not scoped to a workspace, and requests must name this one. */
  workspaceId?: string;
  inputTokensPerMinute: number;
  /** How many requests that limit refused. */
  throttled: number;
  /** The wait before the first reply with a schema. */
  compileMs: number;
  /** What some gateways do: end a tool call with `end_turn`, fence the JSON, or send no `message_stop`. */
  gateway: ("end_turn" | "fence" | "no message_stop")[];
  /** Those that reached `respond`. */
  requests: ModelRequest[];
  /** The message of each 400 that a request earned. */
  violations: string[];
}

/** What the service remembers from one request to the next. */
interface Memory {
  cache: PromptCache;
  rateLimit: RateLimit;
  /** When each schema is ready. */
  compiled: Map<string, number>;
  /** A model refuses the same prompt again. */
  refused: Set<string>;
}

const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/** A strict Messages API. Until `respond` is set, it gives the emptiest reply that fits the request's schema. */
export function createFakeMessages(
  options: { url?: string; apiKey?: string; respond?: Responder; latency?: Latency } = {},
): FakeMessages {
  const url = (options.url ?? "https://anthropic.test").replace(/\/$/, "");
  const memory: Memory = {
    cache: new PromptCache(),
    rateLimit: new RateLimit(),
    compiled: new Map(),
    refused: new Set(),
  };
  const fake: FakeMessages = {
    handlers: [http.all(`${url}/*`, ({ request }) => serve(fake, memory, request))],
    variables: { ANTHROPIC_API_KEY: options.apiKey ?? "sandbox-model-key", ANTHROPIC_BASE_URL: url },
    respond: options.respond ?? (({ body }) => ({ json: emptiest(body.output_config?.format?.schema ?? {}) })),
    latency: options.latency ?? { firstTokenMs: 0, totalMs: 0 },
    inputTokensPerMinute: Infinity,
    throttled: 0,
    compileMs: 0,
    gateway: [],
    requests: [],
    violations: [],
  };
  return fake;
}

async function serve(fake: FakeMessages, memory: Memory, incoming: Request): Promise<Response> {
  const { headers, method, url } = incoming;
  const violation = (message: string) => {
    fake.violations.push(message);
    return failure({ status: 400 }, message);
  };
  if (method !== "POST" || url.split("?")[0] !== `${fake.variables.ANTHROPIC_BASE_URL}/v1/messages`) {
    return failure({ status: 404 }, "Not found");
  }
  const key = headers.get("authorization")?.replace(/^Bearer /, "") ?? headers.get("x-api-key");
  if (key !== fake.variables.ANTHROPIC_API_KEY) return failure({ status: 401 }, "invalid API key");
  if (fake.workspaceId && headers.get("anthropic-workspace-id") !== fake.workspaceId) {
    return failure({ status: 400 }, "anthropic-workspace-id is required for this key");
  }
  if (!headers.has("anthropic-version")) return violation("the anthropic-version header is required");
  const bytes = Buffer.from(await incoming.arrayBuffer());
  if (bytes.length > MAX_REQUEST_BYTES) return failure({ status: 413 }, "The request is too large");
  const body = parseObject(bytes.toString());
  if (!body) return violation("the body is not a JSON object");
  if (!MODELS.has(body.model)) return failure({ status: 404 }, `model: ${body.model}`);
  const wrongParameter = parameterProblem(body);
  if (wrongParameter) return violation(wrongParameter);
  const positions = positionsOf(body);
  const wrongMessage = conversationProblem(body, positions);
  return wrongMessage ? violation(wrongMessage) : generate(fake, memory, body, positions, incoming.signal);
}

async function generate(fake: FakeMessages, memory: Memory, body, positions, signal: AbortSignal) {
  const { usage, publish } = memory.cache.bill(body, positions);
  const counted = usage.input_tokens + usage.cache_creation_input_tokens;
  const limits = memory.rateLimit.take(body.model, counted, fake.inputTokensPerMinute);
  if (limits["retry-after"]) {
    fake.throttled++;
    return failure({ status: 429, headers: limits }, "This request would exceed the limit on input tokens per minute");
  }
  const request = describe(body);
  const serial = fake.requests.push(request);
  const { latency } = fake;
  const markAborted = () => {
    request.aborted = !request.finished;
  };
  signal.addEventListener("abort", markAborted, { once: true });
  const prompt = `${body.model} ${positions.at(-1).hash}`;
  const scripted = memory.refused.has(prompt) ? { text: "", stopReason: "refusal" } : await fake.respond(request);
  if ("stopReason" in scripted && scripted.stopReason === "refusal") memory.refused.add(prompt);
  if ("status" in scripted) return failure(scripted, "The sandbox was told to fail");
  request.usage = usage;
  await pause(compileWait(fake, memory, body) + latency.firstTokenMs, signal);
  if (signal.aborted) {
    markAborted();
    return Response.error();
  }
  publish();
  const message = messageFor(scripted, request, signatureAfter(positions), serial, fake.gateway);
  if (!body.stream) {
    Object.assign(request, { usage: message.usage, finished: true });
    return Response.json(message);
  }
  const stream = streamOf(message, "fault" in scripted ? scripted.fault : undefined, request, fake, signal);
  return new Response(stream, {
    headers: { ...limits, "content-type": "text/event-stream", "request-id": `req_${serial}` },
  });
}

function compileWait({ compileMs }: FakeMessages, { compiled }: Memory, { output_config }): number {
  if (compileMs === 0 || !output_config?.format) return 0;
  const schema = JSON.stringify(output_config.format);
  if (!compiled.has(schema)) compiled.set(schema, Date.now() + compileMs);
  return Math.max(0, compiled.get(schema) - Date.now());
}

function describe(body): ModelRequest {
  const blocks = body.messages.flatMap(({ content }) => blocksOf(content));
  const task = textOf(blocksOf(body.messages[0].content).at(-1));
  return {
    role: /^Reviewer: (.*)/.exec(task)?.[1] ?? "",
    task,
    get text() {
      return [...blocksOf(body.system), ...blocks].map(textOf).filter(Boolean).join("\n");
    },
    turn: body.messages.filter(({ role }) => role === "assistant").length,
    toolResults: blocks.filter(({ type }) => type === "tool_result").map(textOf),
    body,
    usage: { input_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 0 },
    finished: false,
    aborted: false,
  };
}

function failure({ status, errorType, errorCode, headers }: Extract<Scripted, { status: number }>, message: string) {
  const details = errorCode && { error_code: errorCode };
  const error = { type: errorType ?? ERROR_TYPES[status] ?? "api_error", message, details };
  return Response.json({ type: "error", error }, { status, headers });
}

function parseObject(text: string) {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" ? value : null;
  } catch {
    return null;
  }
}

function emptiest(schema): unknown {
  if (schema.anyOf) return schema.anyOf.some(({ type }) => type === "null") ? null : emptiest(schema.anyOf[0]);
  if (schema.enum) return schema.enum[0];
  if (schema.properties) {
    return Object.fromEntries(Object.entries(schema.properties).map(([name, child]) => [name, emptiest(child)]));
  }
  return { array: [], string: "", number: 0, integer: 0, boolean: false }[schema.type] ?? null;
}
