import type { Deployment } from "../../config/deployment.ts";
import type { Revision } from "../../domain/change.ts";
import type { HistoryStore } from "../../ports/history.ts";
import type { Host, Network } from "../../ports/platform.ts";
import type { Checkpoints } from "../../ports/store.ts";
import type { Allowance } from "../../review/input/jury.ts";
import type { ReviewRequest } from "../../review/input/request.ts";

/** The message is constant, so that lines can be grouped; what varies goes in the fields. */
export type Log = (message: string, fields?: Record<string, unknown>) => void;

/** What one job on one merge request works with. The Worker's outlive a crash; the command line's are in memory. */
export interface Services extends Pick<ReviewRequest, "onProgress" | "onPanelDone" | "ruleFile" | "userRuleFile"> {
  /** The same in every attempt at the job. Letters, digits and dashes. */
  jobId: string;
  deployment: Deployment;
  host: Host;
  /** For the models. Its signal cancels a review, and leaves the host's requests to finish. */
  network: Network;
  checkpoints: Checkpoints;
  /** Kept from one job on this merge request to the next. Losing them repeats nothing. */
  notes: Checkpoints;
  memory(project: string): HistoryStore;
  /** Sets aside money from the day's budget, which may allow less than is asked. */
  lease(project: string, wanted: Allowance): Promise<Allowance>;
  log: Log;
  /** Told of the revision that a newer push would make pointless to review. */
  onReviewing?(revision: Revision, targetBranch: string): void;
  /** Told of memory that the job takes or, if negative, gives back. It throws `Postponed` when there is no room. */
  admit?(bytes: number): void;
}

/** The head moved on, so the result in the making is of no use. */
export class Superseded extends Error {
  constructor() {
    super("A newer push took the place of this review.");
    this.name = "Superseded";
  }
}
