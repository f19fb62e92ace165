import { failedWith, HostError, type HostFailure } from "../../src/ports/platform.ts";

// Handlers for `catch`, which turn an expected failure into null and rethrow any other.

/**
 * Builds a host's `nullIfNotFound` or `nullIfUnsupported`. `repositoryGone` matches its messages for a missing
 * project, repository or commit. Those are rethrown, or they would pass for a missing file.
 */
export function nullIf(failures: HostFailure[], repositoryGone: RegExp): (error: unknown) => null {
  return (error) => {
    if (failedWith(error, ...failures) && !repositoryGone.test(error.message)) return null;
    throw error;
  };
}

/** For an answer that the caller can do without. A cancellation is rethrown. */
export function nullOnHostError(error: unknown): null {
  if (error instanceof HostError) return null;
  throw error;
}

/** For a request that has a fallback. A rejected token or a rate limit is rethrown: the fallback would fail too. */
export function nullUnlessBlocked(error: unknown): null {
  if (failedWith(error, "unauthorized", "throttled")) throw error;
  return nullOnHostError(error);
}
