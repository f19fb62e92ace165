import { parse } from "yaml";
import type { Sql } from "../../src/ports/sql.ts";
import type { Delivery, FakeMergeRequest } from "../sandbox/fake-host.ts";
import type { GitRepository } from "../sandbox/git-repository.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";
import { startInProcess } from "../sandbox/in-process.ts";
import { billedUsd, createFakeMessages } from "../sandbox/messages/index.ts";
import { Clock } from "./clock.ts";
import { rightAnswer } from "./shop.ts";

const RESTING = "overview, global-compliance, stack-compliance, breaking-change, testing, performance";
/** Two reviewers, which keeps a run cheap. */
export const SMALL_PANEL = `status: true\nreviewers: {off: [${RESTING}]}`;

export interface WorldOptions {
  repository: GitRepository;
  variables?: Record<string, string>;
  seed?: number;
  /** Where the history is kept. */
  sql?: Sql;
}

export type World = ReturnType<typeof createWorld>;

/** A fake host, a fake model and the Worker, on a clock of their own. */
export function createWorld(host: HostUnderTest, { repository, variables, seed = 1, sql }: WorldOptions) {
  const clock = new Clock(seed);
  const fake = host.create({ repository });
  const model = createFakeMessages({ respond: rightAnswer });
  const worker = startInProcess({
    variables: { ...fake.variables, ...model.variables, REVIEW_CONFIG: SMALL_PANEL, ...variables },
    handlers: [...fake.handlers, ...model.handlers],
    sleep: clock.sleep,
    sql,
  });
  const rows = (prefix: string) => [...worker.stores.values()].flatMap((store) => store.list({ prefix }));
  return {
    clock,
    fake,
    model,
    worker,
    rows,
    isForModel: ({ url }: Request) => url.startsWith(model.variables.ANTHROPIC_BASE_URL),
    closingLines: () => worker.logs.filter(({ message }) => message === "job ended"),
    /** By the fake's own price list. */
    billed: () => billedUsd(model.requests),
    /** What the ledger has charged to the day. */
    charged: (): number => rows("spent:").find(([key]) => /^spent:[\d-]+$/.test(key))?.[1] ?? 0,
    /** Delivers the webhooks and lets time pass until all is done. */
    async play(...deliveries: Delivery[]): Promise<void> {
      const uninstall = clock.install();
      try {
        for (const delivery of deliveries) await worker.deliver(delivery);
        await clock.run(worker);
      } finally {
        uninstall();
      }
    },
  };
}

/** What the bot has put on a merge request. */
export function shownOn(mergeRequest: FakeMergeRequest) {
  const threads = mergeRequest.threads();
  const comments = threads.flatMap((thread) => thread.comments).filter(({ role }) => role === "bot");
  const reports = comments.map(({ body }) => body).filter((body) => body.includes(":v1:report:"));
  const report = reports.at(-1) ?? "";
  return {
    comments,
    reports,
    report,
    threads: threads.filter(({ comments: [first] }) => first.role === "bot" && first.body.includes(":v1:finding:")),
    gate: /Merge gate: \S+ ([A-Z ]*[A-Z])/.exec(report)?.[1],
    fixList: parse(/## FIX_LIST.*?\n(`{3,})yaml\n(.*?)\n\1/s.exec(report)?.[2] ?? "null"),
    status: mergeRequest.statuses().at(-1)?.state,
  };
}

/** Waits as a request does: an abort ends the wait with its reason. */
export function inFlight(clock: Clock, { signal }: Request, milliseconds: number): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stop = () => reject(signal.reason);
    signal.addEventListener("abort", stop);
    clock.after(milliseconds, () => resolve(signal.removeEventListener("abort", stop)));
  });
}
