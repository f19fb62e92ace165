import { expect, onTestFinished, test, vi } from "vitest";
import { MergeRequestObject } from "../../src/cloudflare/objects.ts";
import { MemoryStore } from "../sandbox/memory-store.ts";

vi.mock("cloudflare:workers", () => ({
  DurableObject: class {
    constructor(readonly ctx) {}
  },
}));

const DAY = 24 * 3_600_000;

test("a merge request's rows are deleted 30 days after its last job", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  const kv = new MemoryStore();
  let alarmAt = 0;
  const setAlarm = async (at) => {
    alarmAt = at;
  };
  const storage = { kv, setAlarm, deleteAll: async () => kv.rows.clear() };
  // With no host configured, a job fails at once and makes no request.
  const object = new MergeRequestObject({ storage }, {});
  const ring = () => vi.setSystemTime(alarmAt) && object.alarm();
  const nudge = async () => {
    await object.accept("gitlab", { kind: "closed", address: { repository: "1", number: 1 }, project: "shop/api" });
    while (alarmAt < Date.now() + DAY) await ring();
  };

  await nudge();
  vi.setSystemTime(Date.now() + 29 * DAY);
  await nudge();
  expect(alarmAt - Date.now()).toBe(30 * DAY);
  expect(kv.rows.size).toBeGreaterThan(0);
  await ring();
  expect(kv.rows.size).toBe(0);
});
