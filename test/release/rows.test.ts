import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { Journal } from "../../src/model/loop/journal.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { MemoryStore } from "../sandbox/memory-store.ts";
import { openShop } from "../server/fixture.ts";
import { readSaved, replay } from "./saved.ts";

// The Worker was stopped when `quick` had answered at great length, and `security` was waiting for its second turn.
describe.each(HOSTS)("rows that the release left in the middle of a panel on $name", (host) => {
  const saved = readSaved(`rows-${host.name}.json`);

  test("give a finished review, with nothing posted or asked twice and all spending counted", async () => {
    const on = openShop(host);
    await replay(saved.steps, on);
    const [progress] = on.shown().comments;
    for (const [name, rows] of Object.entries(saved.objects)) {
      const store = new MemoryStore();
      for (const [key, value] of Object.entries(rows)) store.put(key, value);
      on.worker.stores.set(name, store);
    }
    on.clock.now = saved.stoppedAt;
    on.worker.crash();
    await on.play();

    const { comments, reports, threads, gate, status } = on.shown();
    expect([comments.length, reports.length, threads.length, gate, status]).toEqual([4, 1, 2, "BLOCK", "failure"]);
    expect(comments.filter(({ body }) => body.includes(":v1:verdict:"))).toHaveLength(1);
    expect(comments[0].id).toBe(progress.id);
    expect(on.closingLines()).toMatchObject([{ outcome: "done", gate: "BLOCK" }]);
    // A request whose prompt has changed since the release has another hash, and may be sent.
    const hashOf = ({ body }) => createHash("sha256").update(JSON.stringify(body)).digest("hex");
    const repeated = on.model.requests.filter((request) => saved.finishedRequests.includes(hashOf(request)));
    expect(repeated.map(({ role }) => role)).toEqual([]);
    // The call that was cut off is charged at what the release had reserved for it.
    expect(on.charged()).toBeCloseTo(saved.chargedUsd + on.billed(), 6);
    expect(["job:", "work:", "lease:"].flatMap(on.rows)).toEqual([]);
    expect([...on.fake.violations, ...on.model.violations]).toEqual([]);
  });

  test("hold an answer in several parts, which is read whole", () => {
    const rows = Object.values(saved.objects).flatMap((object) => Object.entries(object));
    const checkpoints = new Map<string, unknown>(
      rows.flatMap(([key, row]) => (key.includes("/0/model:") ? [[key.split("/0/")[1], JSON.parse(row.text)]] : [])),
    );
    const [, id] = [...checkpoints.keys()].find((key) => key.endsWith(":answer:1")).split(":");
    expect(new Journal(checkpoints, id).read("answer")).toMatchObject({
      ok: true,
      reply: { summary: "~".repeat(151_000), findings: [{ title: "The total subtracts" }] },
    });
  });
});
