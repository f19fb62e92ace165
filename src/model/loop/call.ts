import type Anthropic from "@anthropic-ai/sdk";
import { abortable } from "../../ports/abortable.ts";
import { RETRY, retryDelay } from "../../ports/retry.ts";
import type { Reservation, ReservationRequest } from "../budget/budget.ts";
import { costOf, type Tokens, totalInput, worstCase } from "../budget/prices.ts";
import type { Turn } from "../messages/turn.ts";
import { capabilitiesOf } from "../providers/capabilities.ts";
import { Client } from "../providers/endpoint.ts";
import { failureOf, type ModelFailure } from "../providers/failure.ts";
import { QuestionFailed } from "./question-failed.ts";
import type { Connection, ModelCall } from "./state.ts";

/** A `Retry-After` too long to sleep through postpones the job, up to this long and this many times per question. */
const MAX_POSTPONEMENT_MS = 3_600_000;
const MAX_POSTPONEMENTS = 3;

const LARGE_REQUEST_BYTES = 256 * 1024;

interface StreamListener {
  onInputCounted(tokens: Tokens): void;
  onFirstToken(): void;
}

/** Gets one finished reply within the budget, and retries transient failures. */
export async function callModel(connection: Connection, call: ModelCall): Promise<Turn> {
  let last: ModelFailure | undefined;
  for (let attempts = 1; ; attempts++) {
    const outcome = await attempt(connection, call, last);
    if (outcome === "postpone") return postpone(connection, call);
    if ("content" in outcome) return outcome;
    last = outcome;
    const waitMs = last.affects === "nothing" ? retryDelay(RETRY.modelRequest, attempts, last.retryAfterMs) : null;
    if (waitMs === null) throw new QuestionFailed(last.reason);
    await abortable(connection.network.sleep(waitMs), call.deadline.signal);
  }
}

async function attempt(
  connection: Connection,
  call: ModelCall,
  last: ModelFailure | undefined,
): Promise<Turn | ModelFailure | "postpone"> {
  const { prefix, deadline } = call;
  if (deadline.hasStarted) deadline.run();
  // Wait for the cache before reserving money. In the other order, the two waits could deadlock.
  const releaseCacheWaiters = await abortable(prefix.enter(), deadline.signal);
  let reservation: Reservation | null = null;
  try {
    reservation = await connection.budget.reserve(reservationRequestOf(call), deadline.signal);
    const permanent = connection.permanentFailures.find(
      ({ model, affects }) => affects === "endpoint" || model === call.request.model,
    );
    if (permanent) throw new QuestionFailed(permanent.reason);
    if (!reservation) {
      const reason = [last?.reason, connection.budget.exhaustedReason].filter(Boolean).join(" ");
      throw new QuestionFailed(reason, deadline.hasStarted ? "failed" : "not-run");
    }
    if (connection.barrier.isRequested && postponements(call) < MAX_POSTPONEMENTS) return "postpone";
    deadline.run();
    return await sendAndSettle(connection, call, reservation, releaseCacheWaiters);
  } finally {
    releaseCacheWaiters();
    reservation?.refund();
  }
}

function reservationRequestOf({ pool, ticket, price, transcript, request }: ModelCall): ReservationRequest {
  // Input longer than the context window is refused at no cost, so the window bounds the reservation.
  const { contextTokens } = capabilitiesOf(request.model);
  const worstCaseUsd = (): number => worstCase(price, Math.min(transcript.tokens, contextTokens), request.max_tokens);
  return { pool, ticket, worstCaseUsd };
}

async function sendAndSettle(
  connection: Connection,
  call: ModelCall,
  reservation: Reservation,
  releaseCacheWaiters: () => void,
): Promise<Turn | ModelFailure | "postpone"> {
  const timer = setTimeout(releaseCacheWaiters, connection.timing.cacheWaitMs);
  try {
    const outcome = await send(connection, call, reservation, releaseCacheWaiters);
    if ("content" in outcome) {
      call.journal.write(call.entry, outcome);
      reservation.settle(outcome.tokens, costOf(call.price, outcome.tokens));
      return outcome;
    }
    const { affects, reason, retryAfterMs } = outcome;
    if (affects === "model" || affects === "endpoint")
      connection.permanentFailures.push({ ...outcome, model: call.request.model });
    if (!outcome.mayBeBilled) reservation.refund();
    const isLongWait =
      retryAfterMs && retryAfterMs > RETRY.modelRequest.longestMs && retryAfterMs <= MAX_POSTPONEMENT_MS;
    if (affects !== "nothing" || !isLongWait || postponements(call) >= MAX_POSTPONEMENTS) return outcome;
    connection.barrier.request(reason, retryAfterMs);
    return "postpone";
  } finally {
    clearTimeout(timer);
    reservation.forfeit();
  }
}

function postponements(call: ModelCall): number {
  return call.journal.read<number>("postponements") ?? 0;
}

async function postpone(connection: Connection, call: ModelCall): Promise<never> {
  const stoppedAt = Date.now();
  const postponed = await connection.barrier.stop();
  connection.network.signal?.throwIfAborted();
  call.journal.write("postponements", postponements(call) + 1);
  call.deadline.defer(Date.now() - stoppedAt + postponed.waitMs);
  throw postponed;
}

/** Sends one request and reads its stream to the end. */
async function send(
  connection: Connection,
  { prefix, price, request, deadline }: ModelCall,
  reservation: Reservation,
  onFirstToken: () => void,
): Promise<Turn | ModelFailure> {
  const { endpoint, network, uploads, timing } = connection;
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
    return failureOf(error, endpoint, request.model);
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
