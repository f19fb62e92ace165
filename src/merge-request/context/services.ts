import type { Deployment } from "../../config/deployment.ts";
import type { Revision } from "../../domain/change.ts";
import type { HistoryStore } from "../../ports/history.ts";
import type { Host, Network } from "../../ports/platform.ts";
import type { Checkpoints } from "../../ports/store.ts";
import type { Allowance } from "../../review/input/jury.ts";
import type { ReviewRequest } from "../../review/input/request.ts";

/** The key in `notes` for the head, the target and the state that the last event found. */
export const LAST_SEEN = "seen";

/** The message is constant, so that lines can be grouped; what varies goes in the fields. */
export type Log = (message: string, fields?: Record<string, unknown>) => void;

/** What one job on one merge request works with. A server stores the checkpoints; the command line keeps them in memory. */
export interface Services extends Pick<ReviewRequest, "onProgress" | "onPanelDone" | "ruleFile" | "userRuleFile"> {
  /** The same in every attempt at the job. Letters, digits and dashes. */
  jobId: string;
  deployment: Deployment;
  host: Host;
  /** For the models. Its signal cancels a review, and leaves the host's requests to finish. */
  network: Network;
  checkpoints: Checkpoints;
  /** Kept from one job on this merge request to the next. If they are lost, no comment is repeated. */
  notes: Checkpoints;
  history(project: string): HistoryStore;
  /**
   * Sets aside `expectedUsd` from the day's budget, which may allow less than `wanted` in all. It throws `Postponed`
   * while other jobs hold the money.
   */
  lease(project: string, wanted: Allowance, expectedUsd: number): Promise<Allowance>;
  log: Log;
  now?(): number;
  /** True on the command line, as in a CI job, where a comment is read only when the command next runs. */
  inJob?: boolean;
  /** Called when a review of this revision begins, so that a newer push can cancel it. */
  onReviewing?(revision: Revision, targetBranch: string): void;
  onScanning?(): void;
  /** Reserves memory or, if negative, releases it. It throws `Postponed` when there is not enough. */
  admit?(bytes: number): void;
}

/** The head has moved, so the review under way must not be published. */
export class Superseded extends Error {
  constructor() {
    super("A newer push took the place of this review.");
    this.name = "Superseded";
  }
}
