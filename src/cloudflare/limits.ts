import type { RuntimeLimits } from "../server/runtime.ts";

/** An alarm has 15 minutes and 10,000 subrequests. The models stop first, which leaves some of both for publishing. */
export const SLICE: RuntimeLimits["slice"] = {
  model: { milliseconds: 14 * 60_000, subrequests: 9000 },
  host: { milliseconds: 14.75 * 60_000, subrequests: 9800 },
};

export const LIMITS: RuntimeLimits = {
  slice: SLICE,
  // Verification may take seven minutes.
  panelMs: 6 * 60_000,
  // A row holds 2 MB, and a character takes at most three bytes.
  rowLength: 500_000,
};

/** Half of an isolate's 128 MB. The rest is for the code, for webhooks and for garbage. */
export const MEMORY_BYTES = 64 * 1024 * 1024;

/** The size of a change is known only once it is in memory, so few are read at a time. */
export const READERS = 4;
