import { failedWith, HostError } from "../ports/platform.ts";
import { Postponed } from "../ports/store.ts";
import type { Job } from "./queue.ts";
import { SliceEnded } from "./slice.ts";

export const MAX_CRASHES = 3;
const MAX_HOST_ERRORS = 8;
const MAX_OWN_ERRORS = 2;
const MAX_REPORT_ERRORS = 9;
/** A write that was on its way at the crash must land before the next attempt looks for it. */
const AFTER_CRASH_MS = 2000;
const LONGEST_WAIT_MS = 3_600_000;
const CRASHED =
  "The Worker stopped again and again at the same point, for lack of memory, time or requests. Split the change, or review some of its paths.";

/** The job after an attempt that was cut off. Null when even saying that it failed keeps crashing. */
export function afterCrash(given: Job, checkpoints: number, now: number): Job | null {
  const crashes = checkpoints > (given.runningFrom ?? 0) ? 0 : given.crashes + 1;
  const job = { ...given, crashes, runningFrom: null, dueAt: now + AFTER_CRASH_MS };
  return crashes < MAX_CRASHES ? job : givenUp(job, CRASHED);
}

/** The job after an attempt that threw, with the time of its next one. Null when nothing more can be done. */
export function afterError(given: Job, error: unknown, checkpoints: number, now: number): Job | null {
  if (error instanceof SliceEnded) return afterCrash(given, checkpoints, now);
  const job = { ...given, runningFrom: null };
  if (error instanceof Postponed) return { ...job, dueAt: now + error.waitMs };
  const mayPass = failedWith(error, "throttled", "unavailable", "uncertain");
  const dueAfter = (backoffMs: number): number =>
    now + Math.min((error instanceof HostError && error.retryAfterMs) || backoffMs, LONGEST_WAIT_MS);
  if (job.failure !== null) return mayPass ? afterUnsentReport(job, dueAfter(4 ** job.reportErrors * 1000)) : null;
  const errors = checkpoints > (given.runningFrom ?? 0) ? 1 : job.errors + 1;
  const limit = mayPass ? MAX_HOST_ERRORS : error instanceof HostError ? 1 : MAX_OWN_ERRORS;
  if (errors < limit) return { ...job, errors, dueAt: dueAfter(2 ** (errors - 1) * 1000) };
  return givenUp({ ...job, errors, dueAt: dueAfter(0) }, reasonOf(error));
}

export function reasonOf(error: unknown): string {
  const message = (error instanceof Error ? error.message : String(error)).slice(0, 1000);
  return error instanceof HostError || error instanceof Postponed
    ? message
    : `mergejury met an error of its own: ${message.replace(/\.$/, "")}.`;
}

/** A host that takes no report either is down altogether. When it is back, the job itself may succeed. */
function afterUnsentReport(job: Job, dueAt: number): Job | null {
  const reportErrors = job.reportErrors + 1;
  const failure = job.errors >= MAX_HOST_ERRORS ? null : job.failure;
  return reportErrors < MAX_REPORT_ERRORS ? { ...job, reportErrors, failure, dueAt } : null;
}

function givenUp(job: Job, failure: string): Job | null {
  return job.failure === null ? { ...job, failure, crashes: 0 } : null;
}
