import pLimit from "p-limit";
import type { Checkpoints } from "../checkpoints.ts";
import type { Network } from "../platform.ts";
import type { Budget } from "./budget.ts";
import { Deadline } from "./deadline.ts";
import { converse } from "./dialogue.ts";
import type { Endpoint } from "./endpoint.ts";
import { Intermission } from "./intermission.ts";
import { Journal } from "./journal.ts";
import type { Answer, Model, Question } from "./model.ts";
import { Prefix, settingsOf } from "./prefix.ts";
import { missingPrice, type Prices } from "./prices.ts";
import { GaveUp, type Inquiry, type Session, type Timing } from "./session.ts";
import { sha256 } from "./text.ts";
import { Transcript } from "./transcript.ts";

export { probeModel } from "./probe.ts";
export type { Endpoint };

const TIMING: Timing = { cacheWaitMs: 20_000, silenceMs: 120_000 };
const LARGE_UPLOADS = 4;

export interface ClaudeOptions {
  endpoint: Endpoint;
  prices: Prices;
  budget: Budget;
  checkpoints: Checkpoints;
  network: Network;
  timing?: Partial<Timing>;
}

/** A model for one attempt at one job. */
export function createClaude({ endpoint, prices, budget, checkpoints, network, timing }: ClaudeOptions): Model {
  const intermission = new Intermission();
  const uploads = pLimit(LARGE_UPLOADS);
  const session: Session = {
    endpoint,
    network,
    budget,
    timing: { ...TIMING, ...timing },
    intermission,
    uploads,
    dead: [],
  };
  const prefixes: Prefix[] = [];
  const underWay = new Map<string, Promise<Answer<unknown>>>();
  // Hashes finish in any order, and questions must start in the order asked.
  const inOrder = pLimit(1);

  function prefixOf(question: Question<unknown>): Prefix {
    const settings = settingsOf(question, endpoint.jsonByPrompt ?? false);
    const known = prefixes.find((prefix) => prefix.matches(settings, question.shared));
    const prefix = known ?? new Prefix(settings, question.shared);
    if (!known) prefixes.push(prefix);
    return prefix;
  }

  async function ask<Reply>(question: Question<Reply>): Promise<Answer<Reply>> {
    network.signal?.throwIfAborted();
    const { role, task, purse } = question;
    const price = prices.get(question.model);
    if (!price) return { ok: false, failure: "failed", reason: missingPrice(question.model) };
    const [ticket, prefix] = [budget.ticket(), prefixOf(question)];
    const id = await inOrder(async () =>
      sha256(JSON.stringify([await prefix.hash, role, task, question.maxTurns, question.maxTokens])),
    );
    let pending = underWay.get(id);
    if (!pending) {
      const journal = new Journal(checkpoints, id);
      const deadline = new Deadline(journal, question.deadlineMs, network.signal);
      const inquiry = {
        purse,
        ticket,
        prefix,
        price,
        journal,
        deadline,
        transcript: new Transcript(prefix, role, task),
      };
      pending = intermission.during(() => answer(session, inquiry, question)).finally(() => underWay.delete(id));
      underWay.set(id, pending);
    }
    const raw = await pending;
    return raw.ok ? { ok: true, reply: question.schema.parse(raw.reply) } : raw;
  }

  return { ask };
}

/** The reply is the model's own JSON, since what a schema makes of it may not survive a checkpoint. */
async function answer<Reply>(session: Session, inquiry: Inquiry, question: Question<Reply>): Promise<Answer<unknown>> {
  const { journal, deadline } = inquiry;
  try {
    const saved = journal.read<Answer<unknown>>("answer");
    return saved ?? journal.write("answer", { ok: true, reply: await converse(session, inquiry, question) });
  } catch (error) {
    session.network.signal?.throwIfAborted();
    if (!(error instanceof GaveUp)) throw error;
    return journal.write("answer", { ok: false, failure: error.failure, reason: error.message });
  } finally {
    deadline.clear();
  }
}
