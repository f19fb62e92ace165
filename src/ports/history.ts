import type { ReviewerRun } from "../domain/result.ts";

const RUNS_WITHOUT_FINDINGS = 10;
const RETRY_EVERY = 10;

/** A finding that a member dismissed with a reason. */
export interface Dismissal {
  id: string;
  path: string | null;
  title: string;
  reason: string;
  by: string;
}

export interface TrackRecord {
  /** Runs in a row without a finding. */
  barren: number;
  /** Reviews in a row that skipped it. */
  skips: number;
}

/** What is known of one repository. */
export interface RepositoryHistory {
  reviewers: Record<string, TrackRecord>;
  /** Oldest first. */
  dismissals: Dismissal[];
}

export const NO_HISTORY: RepositoryHistory = { reviewers: {}, dismissals: [] };

export interface HistoryStore {
  recall(): Promise<RepositoryHistory>;
  /** Harmless to repeat with the same `reviewId`. */
  record(reviewId: string, runs: ReviewerRun[]): Promise<void>;
  remember(dismissal: Dismissal): Promise<void>;
  forget(id: string): Promise<void>;
}

/** Why a specialist is skipped in this review, or null if it runs. */
export function reasonToSkip(record: TrackRecord | undefined): string | null {
  const isSkipped = record && record.barren >= RUNS_WITHOUT_FINDINGS && record.skips < RETRY_EVERY - 1;
  return isSkipped ? `no findings in its last ${record.barren} runs here; it is tried again every tenth review` : null;
}

export function afterRuns(
  records: RepositoryHistory["reviewers"],
  runs: ReviewerRun[],
): RepositoryHistory["reviewers"] {
  const updated = runs.flatMap(({ id, state, kept }): [string, TrackRecord][] => {
    const { barren = 0, skips = 0 } = records[id] ?? {};
    if (state === "skipped") return [[id, { barren, skips: skips + 1 }]];
    return state === "reported" ? [[id, { barren: kept > 0 ? 0 : barren + 1, skips: 0 }]] : [];
  });
  return { ...records, ...Object.fromEntries(updated) };
}
