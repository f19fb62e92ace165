import { describe, expect, test } from "vitest";
import { MAX_CRASHES } from "../../src/server/retry.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { openShop, shop } from "./fixture.ts";

type Stage = ReturnType<typeof openShop>;

/** Numbers the calls that `counts`, and crashes at one of them. Calls already on their way still take effect. */
function crashAt(on: Stage, at: number, when: "before" | "after", counts = (_: string) => true) {
  const seen = { calls: [] as string[], replies: [] as string[] };
  let crashes = 0;
  const crash = async () => {
    await on.clock.sleep(2);
    crashes++;
    on.worker.crash();
  };
  const around = async (name: string, pass) => {
    const isHit = counts(name) && seen.calls.push(name) === at;
    if (isHit && when === "before") return crash();
    await on.clock.sleep(name.includes("/v1/messages") ? 900 : 30);
    const reply = await pass();
    if (isHit) await crash();
    return reply;
  };
  on.worker.interfereWithObjects = around;
  on.worker.interfere = async (request, pass) => {
    const [life, body] = [crashes, on.isForModel(request) && (await request.clone().text())];
    const reply = await around(`${request.method} ${request.url}`, pass);
    // The fake streams at once, so a reply has been read by the time that the clock next moves.
    if (body) on.clock.after(1, () => life === crashes && seen.replies.push(body));
    return reply ?? Response.error();
  };
  return seen;
}

function outcomeOf(on: Stage) {
  const { threads, reports, gate, fixList, status, comments } = on.shown();
  return {
    threads: threads.map(({ anchor, resolved, comments }) => [anchor.start, resolved, comments.length]).sort(),
    counts: [reports.length, comments.length],
    fixList: fixList.map(({ thread, ...entry }) => ({ ...entry, hasThread: Boolean(thread) })),
    ending: [gate, status, on.closingLines().at(-1).outcome],
    leftOver: ["job:", "work:", "lease:"].flatMap(on.rows),
    violations: [...on.fake.violations, ...on.model.violations],
  };
}

async function sweep(prepare: () => Promise<{ on: Stage; delivery }>, counts?: (name: string) => boolean) {
  const run = async (at: number, when: "before" | "after") => {
    const { on, delivery } = await prepare();
    const seen = crashAt(on, at, when, counts);
    await on.play(delivery);
    return { on, ...seen };
  };
  const calm = await run(0, "before");
  for (const [index, call] of calm.calls.entries()) {
    // A read whose reply is lost leaves all as it was before the read.
    for (const when of call.startsWith("GET ") ? (["before"] as const) : (["before", "after"] as const)) {
      const { on, replies } = await run(index + 1, when);
      const where = `${when} ${call}`;
      expect(
        on.worker.logs.map(({ reason }) => reason),
        where,
      ).toContain("The process was stopped.");
      expect(outcomeOf(on), where).toEqual(outcomeOf(calm.on));
      // A reply that reached the Worker is never asked for again. One that was lost is, and both are charged.
      expect(replies.length, where).toBe(calm.replies.length);
      expect(on.charged(), where).toBeGreaterThanOrEqual(on.billed() - 1e-9);
    }
  }
  return { ...outcomeOf(calm.on), replies: calm.replies.length };
}

describe.each(HOSTS)("$name", (host) => {
  test("a crash before any call of a first review, or after any but a read, changes nothing", async () => {
    const calm = await sweep(async () => {
      const on = openShop(host);
      return { on, delivery: on.mergeRequest.opened };
    });
    expect(calm).toMatchObject({ counts: [1, 4], ending: ["BLOCK", "failure", "done"], leftOver: [], replies: 5 });
  });

  test("nor does one at any write to a thread, in a review that closes one and opens another", async () => {
    const prepare = async () => {
      const on = openShop(host);
      await on.play(on.mergeRequest.opened);
      return { on, delivery: on.mergeRequest.push({ source: shop.heads[1] }) };
    };
    const calm = await sweep(prepare, (call) =>
      /^(POST|PUT|PATCH) .*\/(discussions|threads(?!.*comments\/))/i.test(call),
    );
    expect(calm.threads).toEqual([
      [1, true, 2],
      [2, false, 1],
      [3, false, 1],
    ]);
  });

  test("a crash loop ends in a report that says so", async () => {
    const on = openShop(host);
    on.worker.interfere = (request) => void (on.isForModel(request) && on.worker.crash());
    await on.play(on.mergeRequest.opened);
    const { reports, report, gate, status } = on.shown();
    expect([reports.length, gate]).toEqual([1, "NEEDS DISCUSSION"]);
    expect(status).toMatch(/error|failure/);
    expect(report).toContain("The process stopped again and again at the same point");
    expect(on.worker.requests.filter((call) => call.includes("/v1/messages"))).toHaveLength(MAX_CRASHES + 1);
    expect(on.closingLines()).toMatchObject([{ outcome: "failed" }]);

    on.worker.interfere = () => undefined;
    await on.play(on.mergeRequest.comment("member", "/review"));
    expect(on.shown()).toMatchObject({ gate: "BLOCK", reports: { length: 1 }, threads: { length: 2 } });
  });

  test("crashes that leave no room even for a report end in the log", async () => {
    const on = openShop(host);
    on.worker.interfere = () => void on.worker.crash();
    await on.play(on.mergeRequest.opened);
    expect(on.closingLines()).toMatchObject([
      { outcome: "failed", reason: expect.stringContaining("again and again") },
    ]);
    expect(on.rows("job:")).toEqual([]);
  });
});
