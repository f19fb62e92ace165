import type { RequestHandler } from "msw";
import { LIMITS, MEMORY_BYTES, READERS } from "../../src/cloudflare/limits.ts";
import type { Store } from "../../src/ports/store.ts";
import { ResourcePool } from "../../src/server/admission.ts";
import type { HistoryService } from "../../src/server/history-service.ts";
import { Ledger } from "../../src/server/ledger.ts";
import { StoredHistory } from "../../src/server/repository-history.ts";
import type { Runtime } from "../../src/server/runtime.ts";
import type { InProcess } from "./in-process.ts";
import { MemoryStore } from "./memory-store.ts";
import { answerWith } from "./worker.ts";

interface Setting extends Pick<Runtime, "deployment" | "platforms" | "now" | "log" | "wake"> {
  history: HistoryService | undefined;
  handlers: RequestHandler[];
  sleep(milliseconds: number): Promise<void>;
}

/** One life of the Worker. Once it is frozen, nothing that it does has an effect and nothing that it awaits returns. */
export class Isolate {
  readonly underWay = new Set<Promise<unknown>>();
  readonly frozen: Promise<void>;
  freeze: () => void;
  readonly #worker: InProcess;
  readonly #setting: Setting;
  readonly #shared = { limits: LIMITS, memory: new ResourcePool(MEMORY_BYTES), readers: new ResourcePool(READERS) };
  #isFrozen = false;

  constructor(worker: InProcess, setting: Setting) {
    this.#worker = worker;
    this.#setting = setting;
    this.frozen = new Promise((resolve) => {
      this.freeze = () => {
        this.#isFrozen = true;
        resolve();
      };
    });
  }

  track(work: Promise<unknown>): void {
    const tracked = work.finally(() => this.underWay.delete(tracked));
    this.underWay.add(tracked);
  }

  /** For the merge request's object of this name. Its requests and its calls to other objects count in `used`. */
  runtime(name: string, used: { subrequests: number }): Runtime {
    const { now, log, sleep } = this.#setting;
    const subrequest = (work) => {
      used.subrequests++;
      return this.#whileAlive(work);
    };
    const stub = (object, methods: string[]) => {
      const call = (method, args) => {
        const pass = async () => object[method](...args);
        return subrequest(() => this.#worker.interfereWithObjects(method, pass) ?? pass());
      };
      return Object.fromEntries(methods.map((method) => [method, (...args) => call(method, args)]));
    };
    return {
      ...this.#setting,
      ...this.#shared,
      store: this.#guarded(this.#storeOf(name)),
      log: (message, fields) => this.#isFrozen || log(message, fields),
      ledger: stub(new Ledger(this.#storeOf("ledger"), now), ["lease", "pause", "settle", "pace"]),
      wake: stub({ wake: this.#setting.wake }, ["wake"]).wake,
      history: (key) =>
        stub(new StoredHistory(this.#storeOf(`history:${key}`)), ["recall", "record", "remember", "forget"]),
      writeHistory: this.#setting.history && stub(this.#setting.history, ["write"]).write,
      network: {
        sleep: (milliseconds) => this.#whileAlive(() => sleep(milliseconds)),
        fetch: (url, init) => subrequest(() => this.#fetch(new Request(url, init))),
      },
    };
  }

  async #fetch(request: Request): Promise<Response> {
    request.signal.throwIfAborted();
    this.#worker.requests.push(`${request.method} ${request.url}`);
    const pass = () => answerWith(this.#setting.handlers, request);
    return (await this.#worker.interfere(request, pass)) ?? pass();
  }

  async #whileAlive<Value>(work: () => Promise<Value>): Promise<Value> {
    const never = new Promise<never>(() => {});
    return this.#isFrozen ? never : work().finally(() => (this.#isFrozen ? never : undefined));
  }

  #storeOf(name: string): MemoryStore {
    const { stores } = this.#worker;
    return stores.get(name) ?? stores.set(name, new MemoryStore()).get(name);
  }

  #guarded(store: Store): Store {
    return {
      get: (key) => store.get(key),
      list: (options) => store.list(options),
      put: (key, value) => this.#isFrozen || store.put(key, value),
      delete: (key) => this.#isFrozen || store.delete(key),
    };
  }
}
