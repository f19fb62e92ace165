import { abortable } from "../../ports/abortable.ts";
import { RETRY, retryDelay } from "../../ports/retry.ts";
import { Postponed } from "../../ports/store.ts";
import { byteLength } from "../../text/strings.ts";
import type { Reservation } from "../budget/budget.ts";
import { affordableOutput, costOf, type Tokens, totalInput, worstCase } from "../budget/prices.ts";
import type { Turn } from "../messages/turn.ts";
import { Client, sendTo } from "../providers/endpoint.ts";
import { failureOf, type ModelFailure } from "../providers/failure.ts";
import { namesOf } from "../providers/model-ids.ts";
import { FormatRefused, QuestionFailed } from "./question-failed.ts";
import type { Connection, ModelCall } from "./state.ts";
import { streamTurn } from "./stream.ts";

const LARGE_REQUEST_BYTES = 256 * 1024;
const POSTPONEMENTS = "postponements";

/** `postpone`: the barrier has been asked to postpone the job. */
type Outcome = Turn | ModelFailure | "postpone";

/** Gets one finished reply within the budget. It retries transient failures, and postpones the job if they last. */
export async function callModel(connection: Connection, call: ModelCall): Promise<Turn> {
  const { network, outages } = connection;
  let last: ModelFailure | undefined;
  for (let attempts = 1; ; attempts++) {
    const outcome = await attempt(connection, call, last);
    if (outcome === "postpone") throw await stop(connection, call);
    if ("content" in outcome) {
      if (outages.read(POSTPONEMENTS)) outages.write(POSTPONEMENTS, 0);
      return outcome;
    }
    last = outcome;
    if (last.affects === "format" && isStructured(call)) throw new FormatRefused(last.reason);
    if (last.affects !== "nothing") throw new QuestionFailed(last.reason);
    const waitMs = retryDelay(last.isOutage ? RETRY.modelOutage : RETRY.modelRequest, attempts, last.retryAfterMs);
    if (waitMs === null) throw await postponeOrFail(connection, call, last);
    await abortable(network.sleep(waitMs), call.deadline.signal);
  }
}

function isStructured({ request }: ModelCall): boolean {
  return Boolean(request.output_config?.format);
}

/** Returns the error to throw after a failure that is not retried in place. */
async function postponeOrFail(connection: Connection, call: ModelCall, failure: ModelFailure): Promise<Error> {
  const { outages, barrier, pacer } = connection;
  const { reason, retryAfterMs, isOutage } = failure;
  const longWaitMs = (retryAfterMs ?? 0) > RETRY.modelOutage.longestMs ? retryAfterMs : null;
  const count = (outages.read<number>(POSTPONEMENTS) ?? 0) + 1;
  const policy = pacer ? RETRY.jobAfterModelOutage : longWaitMs && RETRY.commandAfterModelOutage;
  const waitMs = isOutage && policy ? retryDelay(policy, count, longWaitMs) : null;
  if (waitMs === null) return new QuestionFailed(reason);
  barrier.request(new Postponed(reason, waitMs));
  const postponed = await stop(connection, call);
  outages.write(POSTPONEMENTS, count);
  return postponed;
}

async function stop({ budget, barrier, network }: Connection, { claim }: ModelCall): Promise<Postponed> {
  // Questions that wait for this one to end must reach the barrier too.
  budget.end(claim);
  const postponed = await barrier.stop();
  network.signal?.throwIfAborted();
  return postponed;
}

async function attempt(connection: Connection, call: ModelCall, last: ModelFailure | undefined): Promise<Outcome> {
  const { budget, barrier, pacer, timing } = connection;
  const { prefix, deadline, claim, price, transcript, request } = call;
  deadline.check();
  // Wait for the cache before reserving money. In the other order, the two waits could deadlock.
  const lead = await prefix.enter(deadline.signal);
  let reservation: Reservation | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let bookedTokens = 0;
  try {
    const refusal = isStructured(call) && connection.formatRefusals.read<string>(request.model);
    if (refusal) throw new FormatRefused(refusal);
    if (!barrier.isRequested) bookedTokens = await awaitPace(connection, call);
    if (barrier.isRequested) return "postpone";
    const worstCaseUsd = (): number => worstCase(price, transcript.tokens, request.max_tokens);
    const reserved = await budget.reserve(claim, worstCaseUsd, deadline.signal);
    if (reserved instanceof Postponed) barrier.request(reserved);
    else reservation = reserved ?? undefined;
    const permanent = connection.permanentFailures.find(
      ({ model, affects }) => affects === "endpoint" || model === request.model,
    );
    if (permanent) throw new QuestionFailed(permanent.reason);
    if (barrier.isRequested) return "postpone";
    if (!reservation) {
      const reason = [last?.reason, budget.exhaustedReason].filter(Boolean).join(" ");
      throw new QuestionFailed(reason, deadline.hasStarted ? "failed" : "not-run");
    }
    const max_tokens = Math.min(request.max_tokens, affordableOutput(price, transcript.tokens, reservation.usd));
    const [sized, held] = [{ ...call, request: { ...request, max_tokens } }, reservation];
    timer = setTimeout(lead.open, timing.cacheWaitMs);
    return await deadline.during(() => sendAndSettle(connection, sized, held, lead.open));
  } finally {
    clearTimeout(timer);
    pacer?.correct(request.model, -bookedTokens);
    lead.leave();
    reservation?.refund();
  }
}

/** Waits until the rate limit has room for the call, or asks the barrier to postpone. Returns the tokens booked. */
async function awaitPace({ pacer, budget, barrier, network }: Connection, call: ModelCall): Promise<number> {
  if (!pacer) return 0;
  const { request, transcript, deadline } = call;
  const tokens = transcript.uncachedTokens(request);
  const { waitMs, outcome } = await pacer.book(request.model, tokens, budget.usage().calls === 0);
  if (outcome === "later") barrier.request(new Postponed("Other reviews are using the model's rate limit.", waitMs));
  else if (waitMs > 0) await abortable(network.sleep(waitMs), deadline.signal);
  return outcome === "booked" ? tokens : 0;
}

async function sendAndSettle(
  connection: Connection,
  call: ModelCall,
  reservation: Reservation,
  onFirstToken: () => void,
): Promise<Turn | ModelFailure> {
  try {
    const { outcome, used } = await send(connection, call, reservation, onFirstToken);
    if ("content" in outcome) call.journal.write(call.entry, outcome);
    else if (outcome.affects === "format" && isStructured(call))
      connection.formatRefusals.write(call.request.model, outcome.reason);
    else if (outcome.affects === "model" || outcome.affects === "endpoint")
      connection.permanentFailures.push({ ...outcome, model: call.request.model });
    if (!used) reservation.refund();
    else {
      reservation.settle(used, costOf(call.price, used));
      connection.pacer?.correct(call.request.model, used.inputTokens + used.cacheWriteTokens);
    }
    return outcome;
  } finally {
    // After an abort the API may go on generating, so the cost is unknown.
    reservation.forfeit();
  }
}

/** For a failure, `used` is the input that the API counted and a token for each byte of output. Null before a count. */
async function send(
  { endpoint, network, uploads, timing, pacer }: Connection,
  { prefix, price, request, deadline, transcript }: ModelCall,
  reservation: Reservation,
  onFirstToken: () => void,
): Promise<{ outcome: Turn | ModelFailure; used: Tokens | null }> {
  const upload = async (url: string, init: RequestInit): Promise<Response> => {
    init.signal?.throwIfAborted();
    const response = await sendTo(endpoint, network.fetch, url, init, (body) => prefix.expand(body));
    pacer?.observe(request.model, response);
    return response;
  };
  const limited: typeof upload = (url, init) => uploads(upload, url, init);
  const model = namesOf(endpoint, request.model).id;
  let used: Tokens | null = null;
  let storeFailure: { error: unknown } | undefined;
  const onInputCounted = (tokens: Tokens): void => {
    used = { ...tokens };
    const isCounted = prefix.learn(totalInput(tokens));
    try {
      reservation.count(costOf(price, { ...tokens, outputTokens: 0 }));
      if (isCounted) reservation.narrow(costOf(price, { ...tokens, outputTokens: request.max_tokens }));
    } catch (error) {
      storeFailure = { error };
      throw error;
    }
  };
  const onOutput = (bytes: number): void => {
    if (used) used.outputTokens = Math.min(used.outputTokens + bytes, request.max_tokens);
    onFirstToken();
  };
  try {
    const client = new Client(endpoint, prefix.bytes > LARGE_REQUEST_BYTES ? limited : upload, timing.silenceMs);
    const turn = await streamTurn(client, { ...request, model }, deadline.signal, { onInputCounted, onOutput });
    if (totalInput(turn.tokens) > 0) return { outcome: turn, used: turn.tokens };
    // Some gateways report no usage. If such a call were free, no cap would hold.
    const outputTokens = Math.min(byteLength(JSON.stringify(turn.content)), request.max_tokens);
    const bounds = { inputTokens: transcript.tokens, outputTokens: turn.tokens.outputTokens || outputTokens };
    return { outcome: turn, used: { ...turn.tokens, ...bounds } };
  } catch (error) {
    deadline.signal.throwIfAborted();
    if (storeFailure) throw storeFailure.error;
    return { outcome: failureOf(error, endpoint, model), used };
  }
}
