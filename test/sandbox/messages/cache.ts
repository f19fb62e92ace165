import { type BilledUsage, MODELS } from "./models.ts";
import type { Position } from "./prompt.ts";

const LIFETIME_MS = 300_000;
const LOOK_BACK = 20;

export class PromptCache {
  readonly #expiries = new Map<string, number>();

  /** The input's usage, by what is cached now. Others can read what this request writes only after `publish`. */
  bill(body, positions: Position[]): { usage: BilledUsage; publish(): void } {
    const now = Date.now();
    const keys = positions.map((position) => keyOf(body, position));
    const breakpoints = positions.flatMap(({ isBreakpoint, tokens }, index) => {
      const isMarked = isBreakpoint || (body.cache_control && index === positions.length - 1);
      return isMarked && tokens >= MODELS.get(body.model).cacheMinimum ? [index] : [];
    });
    const hit = keys.findLastIndex(
      (key, index) => this.#expiries.get(key) > now && breakpoints.some((at) => index <= at && index > at - LOOK_BACK),
    );
    const read = positions[hit]?.tokens ?? 0;
    const cached = positions[breakpoints.at(-1)]?.tokens ?? 0;
    return {
      usage: {
        input_tokens: positions.at(-1).tokens - cached,
        cache_creation_input_tokens: cached - read,
        cache_read_input_tokens: read,
        output_tokens: 0,
      },
      publish: () => {
        for (const index of hit < 0 ? breakpoints : [hit, ...breakpoints]) {
          this.#expiries.set(keys[index], now + LIFETIME_MS);
        }
      },
    };
  }
}

function keyOf({ model, output_config, tool_choice, thinking }, { hash, section }: Position): string {
  const ofMessages = section === "messages" ? [output_config?.effort, tool_choice?.type ?? "auto", thinking] : [];
  return JSON.stringify([model, hash, output_config?.format, ofMessages]);
}
