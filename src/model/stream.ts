import type Anthropic from "@anthropic-ai/sdk";
import { abortable } from "./abortable.ts";
import type { Reservation } from "./budget.ts";
import { Client } from "./endpoint.ts";
import { costOf, type Tokens, totalInput } from "./prices.ts";
import type { Call, Session } from "./session.ts";
import { type Trouble, troubleOf } from "./trouble.ts";

const LARGE_REQUEST_BYTES = 256 * 1024;

/** One finished reply, as it is checkpointed. */
export interface Turn {
  content: Anthropic.ContentBlock[];
  stopReason: string;
  refusalCategory: string | null;
  tokens: Tokens;
}

interface StreamListener {
  onInputCounted(tokens: Tokens): void;
  onFirstToken(): void;
}

/** Sends one request and reads its stream to the end. */
export async function send(
  session: Session,
  { prefix, price, request, deadline }: Call,
  reservation: Reservation,
  onFirstToken: () => void,
): Promise<Turn | Trouble> {
  const { endpoint, network, uploads, timing } = session;
  const upload = (url: string, init: RequestInit): Promise<Response> => {
    init.signal?.throwIfAborted();
    return network.fetch(url, { ...init, body: prefix.expand(String(init.body)) });
  };
  const paced: typeof upload = (url, init) => uploads(upload, url, init);
  let storeFailure: { error: unknown } | undefined;
  const onInputCounted = (tokens: Tokens): void => {
    if (!prefix.learn(totalInput(tokens))) return;
    try {
      reservation.narrow(costOf(price, { ...tokens, outputTokens: request.max_tokens }));
    } catch (error) {
      storeFailure = { error };
      throw error;
    }
  };
  try {
    const client = new Client(endpoint, prefix.bytes > LARGE_REQUEST_BYTES ? paced : upload, timing.silenceMs);
    return await streamTurn(client, request, deadline.signal, { onInputCounted, onFirstToken });
  } catch (error) {
    deadline.signal.throwIfAborted();
    if (storeFailure) throw storeFailure.error;
    return troubleOf(error, endpoint, request.model);
  }
}

async function streamTurn(
  client: Client,
  request: Anthropic.MessageStreamParams,
  signal: AbortSignal,
  listener: StreamListener,
): Promise<Turn> {
  const stream = client.messages.stream(request, { signal });
  stream.on("streamEvent", (event) => {
    if (event.type === "message_start") listener.onInputCounted(tokensOf(event.message.usage));
    else listener.onFirstToken();
  });
  const message = await abortable(stream.finalMessage(), signal);
  return {
    // The SDK's blocks have getters and fields of its own.
    content: JSON.parse(JSON.stringify(message.content)),
    stopReason: message.stop_reason ?? "none",
    refusalCategory: message.stop_details?.category ?? null,
    tokens: tokensOf(message.usage),
  };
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
