import type { PaceRequest, PaceSlot, Quota } from "../../ports/quota.ts";

/** The second is Foundry's. Bedrock and Vertex state no limit, and only answer 429. */
const LIMIT_HEADERS = ["anthropic-ratelimit-input-tokens-limit", "x-ratelimit-limit-tokens"];

type Observed = Pick<PaceRequest, "tokens" | "limit" | "wasThrottled">;

/** Asks the quota when each call may be sent, and passes on what the API's replies said about the rate limit. */
export class Pacer {
  readonly #quota: Quota;
  /** By model. `tokens` is what earlier calls used beyond their estimates, and may be negative. */
  readonly #observed = new Map<string, Observed>();

  constructor(quota: Quota) {
    this.#quota = quota;
  }

  book(model: string, tokens: number, isFirst: boolean): Promise<PaceSlot> {
    const observed = this.#of(model);
    this.#observed.set(model, { tokens: 0, limit: null, wasThrottled: false });
    return this.#quota.pace({ ...observed, model, tokens: tokens + observed.tokens, isFirst });
  }

  observe(model: string, { headers, status }: Response): void {
    const observed = this.#of(model);
    const limit = Number(LIMIT_HEADERS.map((name) => headers.get(name)).find(Boolean));
    if (limit > 0 && Number.isFinite(limit)) observed.limit = limit;
    if (status === 429) observed.wasThrottled = true;
  }

  /** A call used this many tokens more than were booked for it. */
  correct(model: string, tokens: number): void {
    this.#of(model).tokens += tokens;
  }

  #of(model: string): Observed {
    const observed = this.#observed.get(model) ?? { tokens: 0, limit: null, wasThrottled: false };
    this.#observed.set(model, observed);
    return observed;
  }
}
