import pLimit from "p-limit";
import type { Answer, Model, Question } from "../ports/model.ts";
import type { Network } from "../ports/platform.ts";
import type { Quota } from "../ports/quota.ts";
import type { Checkpoints } from "../ports/store.ts";
import { sha256 } from "../text/hash.ts";
import type { Budget } from "./budget/budget.ts";
import { missingPrice, type Price, type Prices, priceOf, worstCase } from "./budget/prices.ts";
import { Deadline } from "./loop/deadline.ts";
import { Journal } from "./loop/journal.ts";
import { Pacer } from "./loop/pacer.ts";
import { PauseBarrier } from "./loop/pause-barrier.ts";
import { FormatRefused, QuestionFailed, Refused } from "./loop/question-failed.ts";
import type { Connection, QuestionState, Timing } from "./loop/state.ts";
import { converse, type RawReplies } from "./loop/tool-loop.ts";
import { Prefix, settingsOf } from "./messages/prefix.ts";
import { Transcript } from "./messages/transcript.ts";
import { type Endpoint, SILENCE_MS } from "./providers/endpoint.ts";
import { namesOf } from "./providers/model-ids.ts";

const TIMING: Timing = { cacheWaitMs: 20_000, silenceMs: SILENCE_MS };
const LARGE_UPLOADS = 4;
/** A call is not made if the cap has no room for this much output. */
const SHORT_ANSWER_TOKENS = 8000;
const BY_PROMPT = "JSON was asked for in the prompt instead, and each reply was checked against the schema.";

/** An answer as it is checkpointed. */
type RawAnswer = ({ ok: true; fallback?: string } & RawReplies) | (Answer<never> & { ok: false; isRefusal?: boolean });

export interface ClaudeOptions {
  endpoint: Endpoint;
  prices: Prices;
  budget: Budget;
  checkpoints: Checkpoints;
  network: Network;
  quota?: Quota;
  timing?: Partial<Timing>;
}

/** A model for one attempt at one job. */
export function createClaude({ endpoint, prices, budget, checkpoints, network, quota, timing }: ClaudeOptions): Model {
  const barrier = new PauseBarrier();
  const uploads = pLimit(LARGE_UPLOADS);
  const connection: Connection = {
    endpoint,
    network,
    budget,
    timing: { ...TIMING, ...timing },
    barrier,
    pacer: quota ? new Pacer(quota) : null,
    outages: new Journal(checkpoints, endpoint.keyVariable),
    formatRefusals: new Journal(checkpoints, `format:${endpoint.keyVariable}`),
    uploads,
    permanentFailures: [],
  };
  const prefixes: Prefix[] = [];
  const inFlight = new Map<string, Promise<RawAnswer>>();
  // Hashes finish in any order, and questions must start in the order asked.
  const inOrder = pLimit(1);

  function prefixOf(question: Question<unknown>, jsonByPrompt: boolean): Prefix {
    const settings = settingsOf(question, jsonByPrompt);
    const known = prefixes.find((prefix) => prefix.matches(settings, question.shared));
    const prefix = known ?? new Prefix(settings, question.shared);
    if (!known) prefixes.push(prefix);
    return prefix;
  }

  async function ask<Reply>(question: Question<Reply>): Promise<Answer<Reply>> {
    const { model, fallbackModel = model } = question;
    const ticket = budget.ticket();
    const raw = await askOneModel(question, ticket);
    if (raw.ok || !raw.isRefusal || fallbackModel === model) return parseAnswer(raw, question);
    const second = parseAnswer(await askOneModel({ ...question, model: fallbackModel }, ticket), question);
    const fallback = `${raw.reason} The fallback model ${fallbackModel} answered in its place.`;
    return second.ok
      ? { ...second, fallback: [fallback, second.fallback].filter(Boolean).join(" ") }
      : { ok: false, failure: "failed", reason: `${raw.reason} The fallback model was tried once. ${second.reason}` };
  }

  /** Asks with structured output, unless that has been refused for this model in this job. */
  async function askOneModel<Reply>(question: Question<Reply>, ticket: number): Promise<RawAnswer> {
    network.signal?.throwIfAborted();
    const { name, priceNames } = namesOf(endpoint, question.model);
    const price = priceOf(prices, priceNames);
    if (!price) return { ok: false, failure: "failed", reason: missingPrice(question.model) };
    const named = { ...question, model: name };
    const refusal = connection.formatRefusals.read<string>(name);
    try {
      const raw = await askInOneFormat(named, ticket, price, Boolean(refusal || endpoint.jsonByPrompt));
      return raw.ok && refusal ? { ...raw, fallback: `${refusal} ${BY_PROMPT}` } : raw;
    } catch (error) {
      if (error instanceof FormatRefused) return askOneModel(question, ticket);
      throw error;
    }
  }

  async function askInOneFormat<Reply>(
    question: Question<Reply>,
    ticket: number,
    price: Price,
    jsonByPrompt: boolean,
  ): Promise<RawAnswer> {
    const { role, task, purse: pool } = question;
    const prefix = prefixOf(question, jsonByPrompt);
    const id = await inOrder(async () =>
      sha256(JSON.stringify([await prefix.hash, role, task, question.maxTurns, question.maxTokens])),
    );
    let pending = inFlight.get(id);
    if (!pending) {
      const journal = new Journal(checkpoints, id);
      const deadline = new Deadline(journal, question.deadlineMs, network.signal);
      const transcript = new Transcript(prefix, role, task);
      const answerUsd = (): number =>
        worstCase(price, transcript.tokens, Math.min(question.maxTokens, SHORT_ANSWER_TOKENS));
      const state = { claim: { pool, role, ticket, answerUsd }, prefix, price, journal, deadline, transcript };
      pending = barrier.during(() => answer(connection, state, question)).finally(() => inFlight.delete(id));
      inFlight.set(id, pending);
    }
    return pending;
  }

  return { ask };
}

function parseAnswer<Reply>(raw: RawAnswer, question: Question<Reply>): Answer<Reply> {
  if (!raw.ok) return { ok: false, failure: raw.failure, reason: raw.reason };
  const reply = question.schema.parse(raw.reply);
  const merged = raw.first !== undefined && question.merge?.(question.schema.parse(raw.first), reply);
  return { ok: true, reply: merged || reply, ...(raw.fallback && { fallback: raw.fallback }) };
}

async function answer<Reply>(
  connection: Connection,
  state: QuestionState,
  question: Question<Reply>,
): Promise<RawAnswer> {
  const { journal, claim } = state;
  try {
    const saved = journal.read<RawAnswer>("answer");
    return saved ?? journal.write("answer", { ok: true, ...(await converse(connection, state, question)) });
  } catch (error) {
    connection.network.signal?.throwIfAborted();
    if (!(error instanceof QuestionFailed) || error instanceof FormatRefused) throw error;
    return journal.write("answer", {
      ok: false,
      failure: error.failure,
      reason: error.message,
      isRefusal: error instanceof Refused,
    });
  } finally {
    connection.budget.end(claim);
  }
}
