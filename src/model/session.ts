import type Anthropic from "@anthropic-ai/sdk";
import type { LimitFunction } from "p-limit";
import type { Network } from "../platform.ts";
import type { Budget, Claim } from "./budget.ts";
import type { Deadline } from "./deadline.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Intermission } from "./intermission.ts";
import type { Journal } from "./journal.ts";
import type { Prefix } from "./prefix.ts";
import type { Price } from "./prices.ts";
import type { Transcript } from "./transcript.ts";
import type { Trouble } from "./trouble.ts";

export interface Timing {
  /** How long the others wait for the first token of the request that writes their prefix to the cache. */
  cacheWaitMs: number;
  /** How long a request may go without a byte. The API pings at least every 30 seconds. */
  silenceMs: number;
}

/** What the questions to one endpoint share. */
export interface Session {
  endpoint: Endpoint;
  network: Network;
  budget: Budget;
  timing: Timing;
  intermission: Intermission;
  /** Admits the uploads of large requests, each of which is a copy of its prefix in memory. */
  uploads: LimitFunction;
  /** Failures that any further request would meet too. */
  dead: (Trouble & { model: string })[];
}

/** What the requests of one question share. */
export interface Inquiry extends Pick<Claim, "purse" | "ticket"> {
  prefix: Prefix;
  transcript: Transcript;
  price: Price;
  journal: Journal;
  deadline: Deadline;
}

export interface Call extends Inquiry {
  /** The name under which the reply is checkpointed. */
  entry: string;
  request: Anthropic.MessageStreamParams;
}

/** Ends a question without a reply. Its message is the answer's reason. */
export class GaveUp extends Error {
  readonly failure: "failed" | "not-run";

  constructor(reason: string, failure: "failed" | "not-run" = "failed") {
    super(reason);
    this.failure = failure;
  }
}
