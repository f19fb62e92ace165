import { HostError } from "../ports/platform.ts";
import { isTransient, RETRY, retryDelay } from "../ports/retry.ts";
import { Postponed } from "../ports/store.ts";
import { truncate } from "../text/strings.ts";
import type { Job } from "./queue.ts";
import { SliceEnded } from "./slice.ts";

export const MAX_CRASHES = RETRY.jobAfterCrash.waitsMs.length + 1;
const LONGEST_WAIT_MS = 3_600_000;
const CRASHED =
  "The process stopped again and again at the same point, for lack of memory, time or requests. Split the change, or review some of its paths.";

// Each function returns the job with the time of its next attempt. A job whose retries are used up gets `failure`
// set, and its next attempt only reports that. Null means that the report cannot be posted either.
// `checkpoints` counts the job's checkpoints: an attempt that added one made progress, which resets the count.

/** After an attempt that was cut off. */
export function afterCrash(given: Job, checkpoints: number, now: number): Job | null {
  const crashes = checkpoints > (given.runningFrom ?? 0) ? 0 : given.crashes + 1;
  const job = { ...given, crashes, runningFrom: null, dueAt: now + (RETRY.jobAfterCrash.waitsMs[0] ?? 0) };
  return crashes < MAX_CRASHES ? job : markFailed(job, CRASHED);
}

/** After an attempt that threw. */
export function afterError(given: Job, error: unknown, checkpoints: number, now: number): Job | null {
  if (error instanceof SliceEnded) return afterCrash(given, checkpoints, now);
  const job = { ...given, runningFrom: null, unanswered: 0 };
  if (error instanceof Postponed) return { ...job, dueAt: now + error.waitMs };
  const retryAfterMs = retryAfterOf(error);
  const dueAfter = (waitMs: number): number => now + Math.min(waitMs, LONGEST_WAIT_MS);

  if (job.failure !== null) {
    const reportErrors = job.reportErrors + 1;
    const waitMs = isTransient(error) ? retryDelay(RETRY.failureReport, reportErrors, retryAfterMs) : null;
    // The host that was down for the job is down for its failure notice too. When it is back, the job may succeed.
    const failedInOutage = job.errors > RETRY.jobAfterHostError.waitsMs.length;
    const failure = failedInOutage ? null : job.failure;
    return waitMs === null ? null : { ...job, reportErrors, failure, dueAt: dueAfter(waitMs) };
  }

  const errors = checkpoints > (given.runningFrom ?? 0) ? 1 : job.errors + 1;
  const policy = isTransient(error)
    ? RETRY.jobAfterHostError
    : error instanceof HostError
      ? null
      : RETRY.jobAfterOwnError;
  const waitMs = policy && retryDelay(policy, errors, retryAfterMs);
  if (waitMs !== null) return { ...job, errors, dueAt: dueAfter(waitMs) };
  return markFailed({ ...job, errors, dueAt: dueAfter(retryAfterMs ?? 0) }, reasonOf(error));
}

/**
 * After an attempt that could not read the merge request. No failure notice is tried, because it needs the same read.
 * These attempts have their own count, so the job still has its other retries when the host is back.
 */
export function afterNoAnswer(given: Job, error: unknown, checkpoints: number, now: number): Job | null {
  if (given.failure !== null || !isTransient(error)) return afterError(given, error, checkpoints, now);
  const unanswered = (given.unanswered ?? 0) + 1;
  const waitMs = retryDelay(RETRY.jobWithoutHost, unanswered, retryAfterOf(error));
  if (waitMs === null) return null;
  return { ...given, runningFrom: null, unanswered, dueAt: now + Math.min(waitMs, LONGEST_WAIT_MS) };
}

export function reasonOf(error: unknown): string {
  const message = truncate(error instanceof Error ? error.message : String(error), 1000);
  return error instanceof HostError || error instanceof Postponed
    ? message
    : `mergejury met an error of its own: ${message.replace(/\.$/, "")}.`;
}

function retryAfterOf(error: unknown): number | null {
  return (error instanceof HostError && error.retryAfterMs) || null;
}

function markFailed(job: Job, failure: string): Job | null {
  return job.failure === null ? { ...job, failure, crashes: 0 } : null;
}
