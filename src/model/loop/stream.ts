import type Anthropic from "@anthropic-ai/sdk";
import { abortable } from "../../ports/abortable.ts";
import { byteLength } from "../../text/strings.ts";
import type { Tokens } from "../budget/prices.ts";
import type { Turn } from "../messages/turn.ts";
import type { Client } from "../providers/endpoint.ts";

export interface StreamListener {
  onInputCounted(tokens: Tokens): void;
  /** `bytes` is the size of the text, thinking or tool input in one event. */
  onOutput(bytes: number): void;
}

/** Sends one request and reads its stream to the end. */
export async function streamTurn(
  client: Client,
  request: Anthropic.MessageStreamParams,
  signal: AbortSignal,
  listener: StreamListener,
): Promise<Turn> {
  const stream = client.messages.stream(request, { signal });
  let stopped: Anthropic.Message | undefined;
  stream.on("streamEvent", (event, snapshot) => {
    if (event.type === "message_start") return listener.onInputCounted(tokensOf(event.message.usage));
    if (event.type === "message_delta" && event.delta.stop_reason) stopped = snapshot;
    listener.onOutput(event.type === "content_block_delta" ? bytesOf(event.delta) : 0);
  });
  // Some gateways send no `message_stop`. The reply is whole once it has a stop reason.
  const message = await abortable(
    stream.finalMessage().catch((error) => stopped ?? Promise.reject(error)),
    signal,
  );
  return {
    // The SDK's blocks have getters and fields of its own.
    content: JSON.parse(JSON.stringify(message.content)),
    stopReason: message.stop_reason ?? "none",
    refusalCategory: message.stop_details?.category ?? null,
    tokens: tokensOf(message.usage),
  };
}

function bytesOf({ type: _, ...content }: Anthropic.RawContentBlockDelta): number {
  return byteLength(Object.values(content).join(""));
}

function tokensOf(usage: Partial<Anthropic.Usage> | undefined): Tokens {
  const count = (value: unknown): number => (typeof value === "number" && value > 0 ? value : 0);
  return {
    inputTokens: count(usage?.input_tokens),
    cacheWriteTokens: count(usage?.cache_creation_input_tokens),
    cacheReadTokens: count(usage?.cache_read_input_tokens),
    outputTokens: count(usage?.output_tokens),
  };
}
