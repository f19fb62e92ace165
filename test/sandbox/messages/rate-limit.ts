/** A token bucket for each model, which holds a minute's input. Cache reads are not counted by the caller. */
export class RateLimit {
  readonly #buckets = new Map<string, { level: number; at: number }>();

  /** Takes the tokens if they are there. The headers have `retry-after` if they were not. */
  take(model: string, tokens: number, perMinute: number): Record<string, string> {
    if (perMinute === Infinity) return {};
    const now = Date.now();
    const { level: before, at } = this.#buckets.get(model) ?? { level: perMinute, at: now };
    const level = Math.min(perMinute, before + ((now - at) * perMinute) / 60_000);
    const fits = tokens <= level;
    this.#buckets.set(model, { level: fits ? level - tokens : level, at: now });
    const wait = !fits && { "retry-after": String(Math.ceil(((tokens - level) * 60) / perMinute)) };
    return { "anthropic-ratelimit-input-tokens-limit": String(perMinute), ...wait };
  }
}
