import { expect, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { MemoryStore } from "../sandbox/memory-store.ts";
import { openShop } from "./fixture.ts";
// Rows as format 1 left them when a review was stopped before its first thread. Never write them anew.
import rows from "./rows-v1.json";

function restore(objects: Record<string, object>) {
  const on = openShop(HOSTS[0]);
  for (const [name, saved] of Object.entries(objects)) {
    const store = new MemoryStore();
    for (const [key, value] of Object.entries(saved)) store.put(key, value);
    on.worker.stores.set(name, store);
  }
  on.worker.crash();
  return on;
}

test("rows of format 1 give their review, their command, their spending and their dismissals", async () => {
  const on = restore(rows);
  await on.play(on.mergeRequest.comment("member", "/review dismissals"));
  const { comments, threads, gate, status } = on.shown();
  expect([threads.length, gate, status]).toEqual([2, "BLOCK", "failure"]);
  expect(on.model.requests).toEqual([]);
  expect(on.closingLines()[0]).toMatchObject({ outcome: "done", modelCalls: 5, usd: 0.0219945 });
  expect(on.charged()).toBeCloseTo(1.5219945, 7);
  expect(comments.at(-2).body).toContain("`/review pause`");
  expect(comments.at(-1).body).toContain("Callers round it.");
  expect(["job:", "work:", "lease:"].flatMap(on.rows)).toEqual([]);
});

test("rows of a later format are left alone, and the webhook is to be delivered again", async () => {
  const on = restore({ "gitlab:42:1": { format: 2 } });
  expect((await on.worker.deliver(on.mergeRequest.opened)).status).toBe(503);
  expect(on.worker.logs).toMatchObject([{ reason: expect.stringContaining("Deploy the later release again") }]);
  expect(on.rows("")).toEqual([["format", 2]]);
});
