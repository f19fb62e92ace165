import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { startWorkerd } from "../sandbox/workerd.ts";
import { shop } from "./fixture.ts";
import { rightAnswer } from "./shop.ts";
import { SMALL_PANEL, shownOn } from "./world.ts";

const open = (fake) => fake.open({ source: "feature", sourceCommit: shop.heads[0] });
const published = { gate: "BLOCK", status: "failure", reports: { length: 1 }, threads: { length: 2 } };

function optionsFor(fakes, model) {
  const variables = Object.assign({ REVIEW_CONFIG: SMALL_PANEL }, ...[...fakes, model].map((one) => one.variables));
  return { variables, handlers: [...fakes, model].flatMap(({ handlers }) => handlers) };
}

describe.each(HOSTS)("$name", (host) => {
  test("workerd is killed in mid-review, and another finishes it from the stored rows", async () => {
    const persist = mkdtempSync(join(tmpdir(), "mergejury-"));
    onTestFinished(() => rmSync(persist, { recursive: true }));
    const [fake, model] = [host.create(shop), createFakeMessages()];
    const mergeRequest = open(fake);
    const first = await startWorkerd({ ...optionsFor([fake], model), persist });
    await new Promise((reached) => {
      model.respond = (request) => (request.role === "verifier" ? new Promise(() => reached(0)) : rightAnswer(request));
      first.deliver(mergeRequest.opened);
    });
    await first.kill();
    expect(model.requests.splice(0).filter(({ finished }) => finished)).toHaveLength(3);

    model.respond = rightAnswer;
    const second = await startWorkerd({ ...optionsFor([fake], model), persist });
    onTestFinished(second.stop);
    await vi.waitUntil(() => second.logs.some(({ outcome }) => outcome), 100_000);
    expect(shownOn(mergeRequest)).toMatchObject(published);
    expect(model.requests.map(({ role }) => role)).toEqual(["verifier", "verifier"]);
    expect(second.logs.at(-1)).toMatchObject({ review: first.logs[0].review, outcome: "done", modelCalls: 6 });
    expect(fake.violations).toEqual([]);
  });
});

test("50 merge requests that arrive at once, on two hosts, all get their review", async () => {
  const [fakes, model] = [HOSTS.map((host) => host.create(shop)), createFakeMessages({ respond: rightAnswer })];
  const mergeRequests = Array.from({ length: 50 }, (_, index) => open(fakes[index % 2]));
  const worker = await startWorkerd(optionsFor(fakes, model));
  onTestFinished(worker.stop);
  const answers = await Promise.all(mergeRequests.map(({ opened }) => worker.deliver(opened)));
  expect(answers.map(({ status }) => status)).toEqual(Array(50).fill(202));
  await worker.settle();
  expect(mergeRequests.map(shownOn)).toMatchObject(Array(50).fill(published));
  expect(model.requests).toHaveLength(250);
});
