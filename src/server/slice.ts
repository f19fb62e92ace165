import type { Network } from "../ports/platform.ts";
import { Postponed } from "../ports/store.ts";
import type { RuntimeLimits } from "./runtime.ts";

type Kind = keyof RuntimeLimits["slice"];
const KINDS: Kind[] = ["model", "host"];

/** The job goes on in a new attempt. Without progress in this one, it counts as a crash. */
export class SliceEnded extends Postponed {}

/** The time and the requests that one attempt may use. */
export class Slice {
  readonly calls = { model: 0, host: 0 };
  readonly #network: Network;
  readonly #limits: RuntimeLimits["slice"];
  readonly #controllers = { model: new AbortController(), host: new AbortController() };
  readonly #timers: ReturnType<typeof setTimeout>[];

  constructor(network: Network, limits: RuntimeLimits["slice"]) {
    this.#limits = limits;
    this.#network = network;
    this.#timers = KINDS.filter((kind) => limits[kind].milliseconds < Infinity).map((kind) =>
      setTimeout(() => this.abort(kind, new SliceEnded("The alarm's time is up.", 0)), limits[kind].milliseconds),
    );
  }

  networkFor(kind: Kind): Network & { signal: AbortSignal } {
    const { signal } = this.#controllers[kind];
    return {
      signal,
      sleep: this.#network.sleep,
      fetch: async (url, init) => {
        for (const limited of KINDS) {
          if (this.calls.host + this.calls.model < this.#limits[limited].subrequests) continue;
          if (!this.#controllers[limited].signal.aborted)
            this.abort(limited, new SliceEnded("The alarm's requests are used up.", 0));
        }
        signal.throwIfAborted();
        this.calls[kind]++;
        return this.#network.fetch(url, init);
      },
    };
  }

  /** Stops the calls of one kind. They end by throwing `reason`. */
  abort(kind: Kind, reason: Error): void {
    this.#controllers[kind].abort(reason);
  }

  end(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    for (const kind of KINDS) this.abort(kind, new Error("The attempt has ended."));
  }
}
