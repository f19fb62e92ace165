import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { PAIRINGS, RUNTIMES } from "../sandbox/runtimes.ts";
import { shop } from "./fixture.ts";
import { rightAnswer } from "./shop.ts";
import { SMALL_PANEL, shownOn } from "./world.ts";

const open = (fake) => fake.open({ source: "feature", sourceCommit: shop.heads[0] });
const published = { gate: "BLOCK", status: "failure", reports: { length: 1 }, threads: { length: 2 } };
const DASHBOARD_PASSWORD = "the-dashboard-password";
const signedIn = { headers: { authorization: `Basic ${btoa(`me:${DASHBOARD_PASSWORD}`)}` } };

function optionsFor(fakes, model) {
  const variables = Object.assign(
    { REVIEW_CONFIG: SMALL_PANEL, DASHBOARD_PASSWORD },
    ...[...fakes, model].map((one) => one.variables),
  );
  return { variables, handlers: [...fakes, model].flatMap(({ handlers }) => handlers) };
}

describe.each(PAIRINGS)("$name", ({ host, runtime }) => {
  test("the process is killed in mid-review, and another finishes it from the stored rows", async () => {
    const persist = mkdtempSync(join(tmpdir(), "mergejury-"));
    onTestFinished(() => rmSync(persist, { recursive: true }));
    const [fake, model] = [host.create(shop), createFakeMessages()];
    const mergeRequest = open(fake);
    const first = await runtime.start({ ...optionsFor([fake], model), persist });
    await new Promise((reached) => {
      model.respond = (request) => (request.role === "verifier" ? new Promise(() => reached(0)) : rightAnswer(request));
      first.deliver(mergeRequest.opened);
    });
    await first.kill();
    expect(model.requests.splice(0).filter(({ finished }) => finished)).toHaveLength(3);

    model.respond = rightAnswer;
    const second = await runtime.start({ ...optionsFor([fake], model), persist });
    onTestFinished(second.stop);
    await vi.waitUntil(() => second.logs.some(({ outcome }) => outcome), 100_000);
    expect(shownOn(mergeRequest)).toMatchObject(published);
    expect(model.requests.map(({ role }) => role)).toEqual(["verifier", "verifier"]);
    const { review } = first.logs.find(({ message }) => message === "event stored");
    expect(second.logs.find(({ outcome }) => outcome)).toMatchObject({ review, outcome: "done", modelCalls: 6 });
    expect(fake.violations).toEqual([]);

    // The history counts it once.
    const stats = async () => (await second.fetch("/api/stats", signedIn)).json();
    await expect.poll(stats, { timeout: 60_000 }).toMatchObject({ reviews: 1, findings: { posted: 2 } });
    expect(await (await second.fetch("/dashboard/projects", signedIn)).text()).toContain("shop/api");
    expect((await second.fetch("/dashboard")).status).toBe(401);
  });
});

test.each(RUNTIMES)("$name reviews all of 12 merge requests that arrive at once, on two hosts", async (runtime) => {
  const [fakes, model] = [HOSTS.map((host) => host.create(shop)), createFakeMessages({ respond: rightAnswer })];
  const mergeRequests = Array.from({ length: 12 }, (_, index) => open(fakes[index % 2]));
  const worker = await runtime.start(optionsFor(fakes, model));
  onTestFinished(worker.stop);
  const answers = await Promise.all(mergeRequests.map(({ opened }) => worker.deliver(opened)));
  expect(answers.map(({ status }) => status)).toEqual(Array(12).fill(202));
  await worker.settle();
  expect(mergeRequests.map(shownOn)).toMatchObject(Array(12).fill(published));
  expect(model.requests).toHaveLength(12 * 5);
});
