import type { Network } from "../ports/platform.ts";
import { Postponed } from "../ports/store.ts";

/** An alarm has 15 minutes and 10,000 subrequests. The models stop first, which leaves something for publishing. */
export const SLICE = {
  model: { milliseconds: 14 * 60_000, subrequests: 9000 },
  host: { milliseconds: 14.75 * 60_000, subrequests: 9800 },
};

type Kind = keyof typeof SLICE;
const KINDS: Kind[] = ["model", "host"];

/** The job goes on in the next alarm, unless it got nowhere in this one. */
export class SliceEnded extends Postponed {}

/** The time and the requests of one alarm. */
export class Slice {
  readonly calls = { model: 0, host: 0 };
  readonly #network: Network;
  readonly #controllers = { model: new AbortController(), host: new AbortController() };
  readonly #timers: ReturnType<typeof setTimeout>[];

  constructor(network: Network) {
    this.#network = network;
    this.#timers = KINDS.map((kind) =>
      setTimeout(() => this.abort(kind, new SliceEnded("The alarm's time is up.", 0)), SLICE[kind].milliseconds),
    );
  }

  networkFor(kind: Kind): Network & { signal: AbortSignal } {
    const { signal } = this.#controllers[kind];
    return {
      signal,
      sleep: this.#network.sleep,
      fetch: async (url, init) => {
        for (const limited of KINDS) {
          if (this.calls.host + this.calls.model < SLICE[limited].subrequests) continue;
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
