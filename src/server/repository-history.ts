import type { ReviewerRun } from "../domain/result.ts";
import { afterRuns, type Dismissal, type HistoryStore, type RepositoryHistory } from "../ports/history.ts";
import type { Store } from "../ports/store.ts";

const MAX_DISMISSALS = 100;
const REMEMBERED_REVIEWS = 100;

/** One repository's history: which specialists find nothing there, and what its members dismissed. */
export class StoredHistory implements HistoryStore {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async recall(): Promise<RepositoryHistory> {
    return { reviewers: this.#store.get("reviewers") ?? {}, dismissals: this.#dismissals() };
  }

  async record(reviewId: string, runs: ReviewerRun[]): Promise<void> {
    const recorded = this.#store.get<string[]>("recorded") ?? [];
    if (recorded.includes(reviewId)) return;
    this.#store.put("recorded", [...recorded, reviewId].slice(-REMEMBERED_REVIEWS));
    this.#store.put("reviewers", afterRuns(this.#store.get("reviewers") ?? {}, runs));
  }

  async remember(dismissal: Dismissal): Promise<void> {
    const others = this.#dismissals().filter(({ id }) => id !== dismissal.id);
    this.#store.put("dismissals", [...others, dismissal].slice(-MAX_DISMISSALS));
  }

  async forget(id: string): Promise<void> {
    const others = this.#dismissals().filter((dismissal) => dismissal.id !== id);
    this.#store.put("dismissals", others);
  }

  #dismissals(): Dismissal[] {
    return this.#store.get("dismissals") ?? [];
  }
}
