import { Postponed } from "../checkpoints.ts";
import { failedWith, HostError } from "../platform.ts";
import type { Job } from "./queue.ts";

export const MAX_CRASHES = 3;
export const MAX_HOST_ERRORS = 8;
const MAX_OWN_ERRORS = 2;
const LONGEST_WAIT_MS = 3_600_000;
const CRASHED =
  "The Worker stopped again and again at the same point, probably for lack of memory or CPU time. Split the change, or review some of its paths.";

/** The job as it starts an attempt. Null when even saying that it failed keeps crashing. */
export function beforeAttempt(job: Job, checkpoints: number, now: number): Job | null {
  const crashes = job.runningFrom === null ? job.crashes : job.runningFrom === checkpoints ? job.crashes + 1 : 0;
  const next = { ...job, crashes, startedAt: job.startedAt ?? now, runningFrom: checkpoints };
  return crashes < MAX_CRASHES ? next : givenUp(next, CRASHED);
}

/** The job after an attempt that threw, with the time of its next one. Null when nothing more can be done. */
export function afterError(given: Job, error: unknown, now: number): Job | null {
  const job = { ...given, runningFrom: null };
  if (error instanceof Postponed) return { ...job, dueAt: now + error.waitMs };
  const errors = job.errors + 1;
  const mayPass = failedWith(error, "throttled", "unavailable", "uncertain");
  const limit = mayPass ? MAX_HOST_ERRORS : error instanceof HostError ? 1 : MAX_OWN_ERRORS;
  if (errors >= limit) return givenUp({ ...job, dueAt: now }, reasonOf(error));
  // Once the job has failed, only its report is at stake, and that can wait out a long outage.
  const backoffMs = (job.failure === null ? 2 : 4) ** (errors - 1) * 1000;
  const waitMs = (error instanceof HostError && error.retryAfterMs) || backoffMs;
  return { ...job, errors, dueAt: now + Math.min(waitMs, LONGEST_WAIT_MS) };
}

export function reasonOf(error: unknown): string {
  const message = (error instanceof Error ? error.message : String(error)).slice(0, 1000);
  return error instanceof HostError || error instanceof Postponed
    ? message
    : `mergejury met an error of its own: ${message}.`;
}

function givenUp(job: Job, failure: string): Job | null {
  return job.failure === null ? { ...job, failure, errors: 0, crashes: 0 } : null;
}
