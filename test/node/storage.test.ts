import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { Alarms } from "../../src/node/server/alarms.ts";
import { Storage } from "../../src/node/server/storage.ts";

function open() {
  const parent = mkdtempSync(join(tmpdir(), "mergejury-"));
  const [folder, failures] = [join(parent, "new", "data"), [] as string[]];
  const storage = new Storage(folder, ({ message }) => failures.push(message));
  const reader = new Database(storage.path);
  onTestFinished(() => {
    reader.close();
    storage.close();
    rmSync(parent, { recursive: true });
  });
  const onDisk = () => reader.prepare("SELECT key FROM rows ORDER BY key").raw().all().flat();
  return { storage, folder, failures, onDisk };
}

test("each object has its own rows, which keep any text and are listed by prefix in order", () => {
  const { storage, folder } = open();
  const [one, other] = [storage.store("gitlab:1:1"), storage.store("gitlab:1:11")];
  const value = { text: "'\0\ud800😀", list: [1.5, null] };
  for (const key of ["job:😀", "job:b", "job:", "job;", "jo%", "job:a"]) one.put(key, value);
  other.put("job:c", 0);
  one.delete("job:b");
  expect(one.list({ prefix: "job:" })).toEqual(["job:", "job:a", "job:😀"].map((key) => [key, value]));
  storage.deleteAll("gitlab:1:1");
  expect([one.list({ prefix: "" }), one.get("job:a"), other.get("job:c")]).toEqual([[], undefined, 0]);
  expect([folder, storage.path].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(storage.sql.run("PRAGMA user_version")).toEqual([{ user_version: 1 }]);
});

test("writes with no await between them reach the file together", async () => {
  const { storage, onDisk } = open();
  storage.store("one").put("a", 1);
  storage.store("other").put("b", 2);
  expect(onDisk()).toEqual([]);
  await null;
  expect(onDisk()).toEqual(["a", "b"]);

  // A transaction of the history's does not take them with it when it fails.
  storage.store("one").put("c", 3);
  expect(() => storage.sql.transaction(() => storage.sql.run("DELETE FROM missing"))).toThrow(/no such table/);
  expect(onDisk()).toEqual(["a", "b", "c"]);
});

test("on a full disk none of them does, and nothing more is written", async () => {
  const { storage, onDisk, failures } = open();
  const store = storage.store("one");
  storage.sql.run("PRAGMA max_page_count = 20");
  store.put("small", 1);
  expect(() => store.put("large", "x".repeat(1_000_000))).toThrow(/disk is full/);
  await null;
  expect(() => store.put("later", 1)).toThrow(/disk is full/);
  expect(() => storage.commit()).toThrow(/disk is full/);
  expect([onDisk(), failures]).toEqual([[], [expect.stringMatching(/mergejury.db could not be used.*Check its disk/)]]);
});

test("an alarm replaces the one before, waits 30 days, and runs again if it throws", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [{ storage }, run, log] = [open(), vi.fn().mockRejectedValueOnce("Broken").mockResolvedValue(null), vi.fn()];
  const [alarms, month] = [new Alarms(storage, run, log), 30 * 24 * 3_600_000];
  alarms.set("one", Date.now() + 1000);
  alarms.set("one", Date.now() + month);
  await vi.advanceTimersByTimeAsync(month - 1);
  expect(run).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(month);
  expect(run.mock.calls).toEqual([["one"], ["one"]]);
  expect(log.mock.calls).toEqual([["alarm failed", { mergeRequest: "one", reason: "Broken" }]]);
});
