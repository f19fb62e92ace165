import type Anthropic from "@anthropic-ai/sdk";
import type { LimitFunction } from "p-limit";
import type { Network } from "../../ports/platform.ts";
import type { Budget, ReservationRequest } from "../budget/budget.ts";
import type { Price } from "../budget/prices.ts";
import type { Prefix } from "../messages/prefix.ts";
import type { Transcript } from "../messages/transcript.ts";
import type { Endpoint } from "../providers/endpoint.ts";
import type { ModelFailure } from "../providers/failure.ts";
import type { Deadline } from "./deadline.ts";
import type { Journal } from "./journal.ts";
import type { PauseBarrier } from "./pause-barrier.ts";

export interface Timing {
  /** How long the others wait for the first token of the request that writes their prefix to the cache. */
  cacheWaitMs: number;
  /** How long a request may go without a byte. The API pings at least every 30 seconds. */
  silenceMs: number;
}

/** What the questions to one endpoint share. */
export interface Connection {
  endpoint: Endpoint;
  network: Network;
  budget: Budget;
  timing: Timing;
  barrier: PauseBarrier;
  /** Admits the uploads of large requests, each of which is a copy of its prefix in memory. */
  uploads: LimitFunction;
  /** Failures that any further request would meet too. */
  permanentFailures: (ModelFailure & { model: string })[];
}

/** What the requests of one question share. */
export interface QuestionState extends Pick<ReservationRequest, "purse" | "ticket"> {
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

/** Ends a question without a reply. Its message is the answer's reason. */
export class QuestionFailed extends Error {
  readonly failure: "failed" | "not-run";

  constructor(reason: string, failure: "failed" | "not-run" = "failed") {
    super(reason);
    this.failure = failure;
  }
}
