import type Anthropic from "@anthropic-ai/sdk";
import { abortable } from "../../ports/abortable.ts";
import type { Reservation, ReservationRequest } from "../budget/budget.ts";
import { costOf, type Tokens, totalInput, worstCase } from "../budget/prices.ts";
import type { Turn } from "../messages/turn.ts";
import { capabilitiesOf } from "../providers/capabilities.ts";
import { Client } from "../providers/endpoint.ts";
import { failureOf, type ModelFailure } from "../providers/failure.ts";
import { type Connection, type ModelCall, QuestionFailed } from "./state.ts";

const ATTEMPTS = 4;
const FIRST_BACKOFF_MS = 500;
/** A longer wait postpones the job, so that it holds no Worker. */
const LONGEST_SLEEP_MS = 20_000;
const LONGEST_POSTPONEMENT_MS = 3_600_000;
const POSTPONEMENTS = 3;

/** Gets one finished reply, within the budget, through failures that pass. */
export async function callModel(connection: Connection, call: ModelCall): Promise<Turn> {
  let last: ModelFailure | undefined;
  for (let tried = 1; ; tried++) {
    const outcome = await attempt(connection, call, last);
    if (outcome === "postpone") return postpone(connection, call);
    if ("content" in outcome) return outcome;
    last = outcome;
    const waitMs = last.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (tried - 1) * (1 - Math.random() / 4);
    if (last.affects !== "nothing" || tried === ATTEMPTS || waitMs > LONGEST_SLEEP_MS)
      throw new QuestionFailed(last.reason);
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
  // No money is held at the cache gate, so the gate and the budget cannot wait for each other.
  const openGate = await abortable(prefix.enter(), deadline.signal);
  let reservation: Reservation | null = null;
  try {
    reservation = await connection.budget.reserve(reservationRequestOf(call), deadline.signal);
    const permanentFailures = connection.permanentFailures.find(
      ({ model, affects }) => affects === "endpoint" || model === call.request.model,
    );
    if (permanentFailures) throw new QuestionFailed(permanentFailures.reason);
    if (!reservation) {
      const reason = [last?.reason, connection.budget.exhaustedReason].filter(Boolean).join(" ");
      throw new QuestionFailed(reason, deadline.hasStarted ? "failed" : "not-run");
    }
    if (connection.barrier.isRequested && postponements(call) < POSTPONEMENTS) return "postpone";
    deadline.run();
    return await spend(connection, call, reservation, openGate);
  } finally {
    openGate();
    reservation?.refund();
  }
}

function reservationRequestOf({ purse, ticket, price, transcript, request }: ModelCall): ReservationRequest {
  // Longer input is refused, at no cost.
  const { contextTokens } = capabilitiesOf(request.model);
  const worstCaseUsd = (): number => worstCase(price, Math.min(transcript.tokens, contextTokens), request.max_tokens);
  return { purse, ticket, worstCaseUsd };
}

async function spend(
  connection: Connection,
  call: ModelCall,
  reservation: Reservation,
  openGate: () => void,
): Promise<Turn | ModelFailure | "postpone"> {
  const timer = setTimeout(openGate, connection.timing.cacheWaitMs);
  try {
    const outcome = await send(connection, call, reservation, openGate);
    if ("content" in outcome) {
      call.journal.write(call.entry, outcome);
      reservation.settle(outcome.tokens, costOf(call.price, outcome.tokens));
      return outcome;
    }
    const { affects, reason, retryAfterMs } = outcome;
    if (affects === "model" || affects === "endpoint")
      connection.permanentFailures.push({ ...outcome, model: call.request.model });
    if (!outcome.mayBeBilled) reservation.refund();
    const isLongWait = retryAfterMs && retryAfterMs > LONGEST_SLEEP_MS && retryAfterMs <= LONGEST_POSTPONEMENT_MS;
    if (affects !== "nothing" || !isLongWait || postponements(call) >= POSTPONEMENTS) return outcome;
    connection.barrier.call(reason, retryAfterMs);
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

const LARGE_REQUEST_BYTES = 256 * 1024;

interface StreamListener {
  onInputCounted(tokens: Tokens): void;
  onFirstToken(): void;
}

/** Sends one request and reads its stream to the end. */
export async function send(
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
