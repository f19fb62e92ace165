import type Anthropic from "@anthropic-ai/sdk";
import type { LimitFunction } from "p-limit";
import type { Network } from "../../ports/platform.ts";
import type { Budget, Claim } from "../budget/budget.ts";
import type { Price } from "../budget/prices.ts";
import type { Prefix } from "../messages/prefix.ts";
import type { Transcript } from "../messages/transcript.ts";
import type { Endpoint } from "../providers/endpoint.ts";
import type { ModelFailure } from "../providers/failure.ts";
import type { Deadline } from "./deadline.ts";
import type { Journal } from "./journal.ts";
import type { Pacer } from "./pacer.ts";
import type { PauseBarrier } from "./pause-barrier.ts";

export interface Timing {
  /** The first request with a prefix writes it to the cache. Other requests wait this long for its first token. */
  cacheWaitMs: number;
  silenceMs: number;
}

/** What the questions to one endpoint share. */
export interface Connection {
  endpoint: Endpoint;
  network: Network;
  budget: Budget;
  timing: Timing;
  barrier: PauseBarrier;
  /** Only a server has one. It can also store a job and take it up again, so it waits out a long outage. */
  pacer: Pacer | null;
  /** Counts the postponements since a call last finished. */
  outages: Journal;
  /** By model, why structured output was refused. It lasts for the job. */
  formatRefusals: Journal;
  /** Limits concurrent large uploads, because each holds a copy of its prefix in memory. */
  uploads: LimitFunction;
  /** Failures that would recur, such as a refused key. Later requests fail without being sent. */
  permanentFailures: (ModelFailure & { model: string })[];
}

/** What the requests of one question share. */
export interface QuestionState {
  claim: Claim;
  prefix: Prefix;
  transcript: Transcript;
  price: Price;
  journal: Journal;
  deadline: Deadline;
}

export interface ModelCall extends QuestionState {
  /** The name under which the reply is checkpointed. */
  entry: string;
  request: Anthropic.MessageStreamParams;
}
