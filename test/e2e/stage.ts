import { expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import type { Delivery, OpenOptions, Role } from "../sandbox/fake-host.ts";
import type { Files } from "../sandbox/git-repository.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";
import { startInProcess } from "../sandbox/in-process.ts";
import { createFakeMessages, type ModelRequest, type Scripted } from "../sandbox/messages/index.ts";
import type { RuntimeUnderTest } from "../sandbox/runtimes.ts";
import { repositoryOf } from "./repository.ts";

export { reported } from "../sandbox/messages/reported.ts";

export interface StageOptions {
  /** On `main`. */
  base: Files;
  /** Committed over it on `feature`. */
  head: Files;
  open?: Partial<OpenOptions>;
  variables?: Record<string, string>;
  /** Options of the fake host: its address, its project, its quirks. */
  server?: Record<string, unknown>;
  /** Run a real bundle in a process of its own. By default the bot runs in this process, which is quicker. */
  runtime?: RuntimeUnderTest;
}

/** How a host shows the states that GitLab's jobs do not have. */
export function statesOn({ name }: HostUnderTest) {
  return name === "gitlab" ? { error: "failure", waived: "success" } : { error: "error", waived: "not-applicable" };
}

/** A merge request on a fake host, a scripted model, and the Worker between them. */
export async function stage(host: HostUnderTest, options: StageOptions) {
  const repository = repositoryOf(options.base, options.head);
  const fake = host.create({ repository, ...options.server });
  const script = {
    /** What `general` reports, or `quick` in its place. */
    findings: [] as unknown[],
    /** The titles that a verifier finds fixed when it is asked to look again. */
    fixed: [] as string[],
    /** May answer any request first. */
    answer: (_: ModelRequest): Scripted | Promise<Scripted> | undefined => undefined,
  };
  const model = createFakeMessages({ respond: (request) => script.answer(request) ?? usualAnswer(request, script) });
  const variables = {
    ...fake.variables,
    ...model.variables,
    DEBOUNCE_SECONDS: "0",
    REVIEW_CONFIG: "status: {enabled: true}",
    ...options.variables,
  };
  const start = options.runtime?.start ?? startInProcess;
  const worker = await start({ variables, handlers: [...fake.handlers, ...model.handlers] });
  onTestFinished(async () => {
    await worker.stop();
    repository.remove();
    expect([...fake.violations, ...model.violations]).toEqual([]);
  });
  const mergeRequest = fake.open({ source: "feature", ...options.open });
  const own = (kind: string) =>
    mergeRequest
      .threads()
      .filter(({ comments: [first] }) => first.role === "bot" && first.body.startsWith(`<!-- mergejury:v1:${kind}:`));
  const self = {
    repository,
    fake,
    model,
    script,
    worker,
    mergeRequest,
    /** Delivers the webhooks and those that the bot's own writes cause, and waits for the work to end. */
    async send(...deliveries: Delivery[]) {
      for (let next = deliveries; next.length > 0; next = fake.echoes.splice(0)) {
        for (const delivery of next) await worker.deliver(delivery);
        await worker.settle();
      }
    },
    push(files: Files) {
      repository.commit("feature", files);
      return self.send(mergeRequest.push());
    },
    say: (role: Role, body: string, threadId?: string) => self.send(mergeRequest.comment(role, body, threadId)),
    resolve: (role: Role, title: string, resolved = true) =>
      self.send(mergeRequest.resolve(role, self.thread(title).id, resolved)),
    /** What the bot said apart from reports and findings, by thread, without the markers. */
    notes: () =>
      mergeRequest
        .threads()
        .flatMap(({ comments }) =>
          comments.filter(({ role, body }) => role === "bot" && /^<!-- mergejury:v1:(note|scan):/.test(body)),
        )
        .map(({ body }) => body.slice(body.indexOf("\n\n") + 2)),
    own,
    reports: () => own("report").map(({ comments }) => comments[0].body),
    report: () => self.reports().at(-1) ?? "",
    threads: () => own("finding"),
    thread: (title: string) => self.threads().find(({ comments }) => comments[0].body.includes(title)),
    gate: () => /Merge gate: \S+ ([A-Z ]+)/.exec(self.report())?.[1],
    fixList: () => parse(/## FIX_LIST.*?\n(`{3,})yaml\n(.*?)\n\1/s.exec(self.report())?.[2] ?? ""),
    status: () => mergeRequest.statuses().at(-1)?.state,
    /** The gate and the status together. */
    outcome: () => `${self.gate()}, ${self.status()}`,
    /** The roles asked since the last call. */
    asked: () => model.requests.splice(0).map(({ role }) => role),
  };
  return self;
}

function usualAnswer({ role, task, text }: ModelRequest, script: { findings: unknown[]; fixed: string[] }): Scripted {
  if (role === "dedup") return { json: { groups: [] } };
  if (role === "reply") return { json: { kind: "none" } };
  if (role === "answer") return { json: { answer: "Because the total is never checked." } };
  if (role === "verifier") {
    const isFixed = task.includes("`FIXED`") && script.fixed.some((title) => task.includes(title));
    return { json: { reason: "Traced in the code.", verdict: isFixed ? "FIXED" : "CONFIRMED" } };
  }
  const [, path, line] = /^=== (.*) \(.*\)\n(\d+)?/m.exec(text) ?? [];
  const strengths = [{ text: "The names are clear.", path, line: Number(line ?? 1) }];
  const findings = role === "general" || role === "quick" ? script.findings : [];
  return { json: { summary: "It changes the cart.", scope_check: null, mentoring: null, findings, strengths } };
}
