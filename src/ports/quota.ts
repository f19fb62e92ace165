import type { Postponed } from "./store.ts";

/** What one job may spend, and what to say when that is not enough. */
export interface Cap {
  usd: number;
  exhausted: string;
}

/** The answer to a request for money. Both amounts include what the job has spent. */
export interface Grant {
  leasedUsd: number;
  /** The most that the job could get if other jobs gave back all that they have not spent. */
  cap: Cap;
}

/** A model call that is about to be made. */
export interface PaceRequest {
  model: string;
  /** The input that will not be read from the cache, corrected by the errors of the job's earlier estimates. */
  tokens: number;
  /** The limit that the API last named to this job, in input tokens a minute. */
  limit: number | null;
  /** The API has answered 429 since the job last asked. */
  wasThrottled: boolean;
  /** The job has made no call yet, so it loses nothing by starting later. */
  isFirst: boolean;
}

export interface PaceSlot {
  waitMs: number;
  /** `unpaced`: no limit is known. `later`: the job is to stop, and ask again after the wait. */
  outcome: "booked" | "unpaced" | "later";
}

/** One job's access to what all jobs of a server share: the day's money and the API's rate limit. */
export interface Quota {
  /** What was leased when the attempt began. */
  leasedUsd: number;
  /** Asks to raise the lease to `usd`. It may be raised by less, or not at all. */
  extend(usd: number, spentUsd: number): Promise<Grant>;
  /** The error that postpones the job until it can lease `usd` more than it has spent. */
  waitFor(usd: number): Postponed;
  pace(request: PaceRequest): Promise<PaceSlot>;
}
