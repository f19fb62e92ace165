import { Postponed } from "../ports/store.ts";

/** A waiting job also looks for itself after about this long, because a restart can lose the call that wakes it. */
const RECHECK_MS = 300_000;
/** A job that has not come back by then loses its place, so that a lost job blocks nobody. */
export const PLACE_KEPT_MS = 2 * RECHECK_MS;

/** A job, as a line of waiting jobs knows it. */
export interface Place {
  id: string;
  /** The name by which its merge request is woken. */
  mergeRequest: string;
  /** When it first ran. The oldest job is served first. */
  since: number;
}

/** The job stops and holds nothing. It is woken when other jobs have given back the `amount` that it needs. */
export class Waiting extends Postponed {
  readonly resource: "memory" | "money";
  /** Bytes or US dollars. */
  readonly amount: number;

  constructor(resource: Waiting["resource"], amount: number) {
    const reason =
      resource === "memory" ? "Other reviews are using the memory." : "Other reviews hold the day's budget.";
    super(reason, RECHECK_MS * (1 - Math.random() / 5));
    this.resource = resource;
    this.amount = amount;
  }
}
