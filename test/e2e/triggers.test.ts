import { describe, expect, test, vi } from "vitest";
import { version } from "../../package.json";
import { PLATFORMS } from "../../platforms/index.ts";
import { readDeployment } from "../../src/config/deployment.ts";
import { createApp } from "../../src/server/app.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { startInProcess } from "../sandbox/in-process.ts";
import { requestOf } from "../sandbox/worker.ts";
import { cart, discount, holdReviewer, openedShop, type Shop, shop, total } from "./shop.ts";
import { statesOn } from "./stage.ts";

const reviews = (on: Shop) => on.asked().filter((role) => role === "quick" || role === "general").length;
const lastStatus = (on: Shop) => on.mergeRequest.statuses().at(-1);

describe.each(HOSTS)("$name", (host) => {
  const { error, waived } = statesOn(host);

  test("a webhook is answered before any host or model call", async () => {
    const { worker, mergeRequest, fake, report } = await shop(host);
    const { opened } = mergeRequest;
    const answers = [
      [{ ...opened, headers: { "x-gitlab-token": "wrong", authorization: `Basic ${btoa("a:wrong")}` } }, 401, "error"],
      [{ ...opened, headers: {} }, 401, "error"],
      [{ ...opened, body: "{" }, 400, "error"],
      [{ ...opened, body: `"${"x".repeat(8 * 1024 * 1024)}"` }, 413, "error"],
      [{ ...opened, body: "{}" }, 200, "ignored"],
      [mergeRequest.comment("member", "Looks good."), 200, "ignored"],
      [opened, 202, "accepted"],
    ] as const;
    for (const [delivery, status, field] of answers) {
      const response = await worker.deliver(delivery);
      expect([response.status, await response.json()]).toEqual([status, { [field]: expect.any(String) }]);
    }
    const health = await (await worker.fetch("/health")).text();
    const configured = { gitlab: false, "azure-devops": false, [host.name]: true, model: true };
    expect(JSON.parse(health)).toMatchObject({ version, configured });
    for (const value of Object.values(fake.variables)) expect(health).not.toContain(value);
    expect(worker.requests).toEqual([]);
    await worker.settle();
    expect(report()).toContain("Merge gate");

    expect((await startInProcess({ variables: {}, handlers: [] }).deliver(opened)).status).toBe(401);
    const deployment = readDeployment(fake.variables, PLATFORMS);
    const enqueue = () => Promise.reject(new Error("No storage"));
    const broken = createApp({ deployment, platforms: PLATFORMS, enqueue, log: () => {} });
    expect((await broken.request(opened.path, requestOf(opened))).status).toBe(503);
  });

  test("opening, pushing, retargeting and reopening each get a review, and nothing else does", async () => {
    const on = await openedShop(host, [discount]);
    const { mergeRequest, repository } = on;
    expect(reviews(on)).toBe(1);
    const before = [mergeRequest.threads(), mergeRequest.statuses()];
    await on.send(mergeRequest.opened, mergeRequest.vote("member"), mergeRequest.editTitle("Another title"));
    await on.send(mergeRequest.close());
    await on.send(mergeRequest.reopen());
    expect([mergeRequest.threads(), mergeRequest.statuses()]).toEqual(before);
    for (const body of ["/reviewer @x", "> /review", "```\n/review\n```", "Try `/review`."])
      await on.say("member", body);
    expect([on.asked(), on.notes()]).toEqual([[], []]);

    await on.push({ "src/one.js": "export const one = 1;\n" });
    expect(reviews(on)).toBe(1);
    repository.commit("release", { "NEWS.md": "News\n" });
    await on.send(mergeRequest.retarget("release"));
    expect(reviews(on)).toBe(1);
    expect(on.report()).not.toContain("reviewed what is new");

    await on.send(mergeRequest.close());
    await on.push({ "src/two.js": "export const two = 2;\n" });
    await on.say("member", "/review");
    expect([reviews(on), on.notes()]).toEqual([0, [expect.stringContaining("is closed")]]);
    await on.send(mergeRequest.reopen());
    expect([reviews(on), on.reports().length, on.threads().length]).toEqual([1, 1, 1]);
  });

  test("the bot's own notes start nothing, though they hold commands", async () => {
    const on = await shop(host, [discount]);
    await on.worker.deliver(on.mergeRequest.comment("member", "/review help"));
    await on.worker.deliver(on.mergeRequest.opened);
    await on.worker.settle();
    const comments = on.fake.echoes.filter(({ body }) => body.includes("/review"));
    expect(comments.length).toBeGreaterThanOrEqual(2);
    for (const echo of comments) expect((await on.worker.deliver(echo)).status).toBe(200);
  });

  test("a draft waits, and a push that also makes it ready gets one review", async () => {
    const on = await openedShop(host, [], { open: { draft: true } });
    expect([on.asked(), on.reports(), on.status()]).toEqual([[], [], waived]);
    on.repository.commit("feature", { "src/one.js": "export const one = 1;\n" });
    const [pushed, ready] = [on.mergeRequest.push(), on.mergeRequest.markReady()];
    const both = JSON.parse(ready.body);
    if (both.object_attributes) both.object_attributes.oldrev = JSON.parse(pushed.body).object_attributes.oldrev;
    await on.send({ ...ready, body: JSON.stringify(both) });
    await on.send(pushed);
    expect([reviews(on), on.outcome()]).toEqual([1, "CLEAR, success"]);
  });

  test("a draft is reviewed on request, and not again when it is ready", async () => {
    const on = await shop(host, [], { open: { draft: true } });
    await on.say("author", "/review");
    expect([reviews(on), on.report()]).toEqual([1, expect.stringContaining("**Draft**")]);
    await on.send(on.mergeRequest.markReady());
    expect([reviews(on), on.report().includes("**Draft**"), on.status()]).toEqual([0, false, "success"]);
  });

  test.each([
    ["auto: {labels: ['!no-*']}", waived, "labels"],
    ["auto: {triggers: [pushed]}", error, "Comment /review"],
  ])("with %s there is a status, and a review only on request", async (settings, state, why) => {
    const on = await openedShop(host, [], { settings, open: { labels: ["no-review"] } });
    expect([on.asked(), on.reports()]).toEqual([[], []]);
    expect(lastStatus(on)).toMatchObject({ state, description: expect.stringContaining(why) });
    await on.say("member", "/review");
    expect(on.outcome()).toBe("CLEAR, success");
  });

  test("settings can ask for drafts, a branch, a label and an author", async () => {
    const settings = "auto: {drafts: true, branches: [main], labels: [Review], authors: ['auth*']}";
    const on = await openedShop(host, [], { settings, open: { draft: true, labels: ["review", "other"] } });
    expect(on.outcome()).toBe("CLEAR, success");
  });

  test("a project outside ALLOWED_PROJECTS is left alone", async () => {
    const { worker, mergeRequest } = await shop(host, [], { variables: { ALLOWED_PROJECTS: "other/*, shop/web" } });
    for (const delivery of [mergeRequest.opened, mergeRequest.comment("member", "/review")])
      expect(await (await worker.deliver(delivery)).json()).toEqual({ ignored: expect.stringContaining("ALLOWED") });
    await worker.settle();
    expect(worker.requests).toEqual([]);
  });

  test("DRY_RUN reviews and logs, and writes nothing", async () => {
    const on = await openedShop(host, [total], { variables: { DRY_RUN: "true", ALLOWED_PROJECTS: "shop/*" } });
    await on.say("member", "/review help");
    expect(on.mergeRequest.threads()).toMatchObject([{ comments: [{ role: "member", acknowledged: false }] }]);
    expect(on.mergeRequest.statuses()).toEqual([]);
    expect(on.worker.logs).toContainEqual(expect.objectContaining({ message: "job ended", gate: "BLOCK" }));
    expect(JSON.stringify(on.worker.logs)).toContain(total.title);
  });

  test("opening starts at once, and pushes close together wait and get one review", async () => {
    const on = await openedShop(host, [], { variables: { DEBOUNCE_SECONDS: "600" } });
    const waited = () => (on.worker as { skippedMs?: number }).skippedMs;
    expect([reviews(on), waited()]).toEqual([1, 0]);
    const push = (name: string) => {
      on.repository.commit("feature", { "src/more.js": `export const ${name} = 1;\n` });
      return on.mergeRequest.push();
    };
    await on.send(push("one"), push("two"));
    expect(reviews(on)).toBe(1);
    expect(waited()).toBeGreaterThan(500_000);
  });

  test.each([
    ["a review", (on: Shop) => on.mergeRequest.opened, "quick"],
    [
      "a command's review, and the command runs again",
      (on: Shop) => on.mergeRequest.comment("member", "/review"),
      "general",
    ],
  ])("a newer push cancels %s", async (_, start, reviewer) => {
    const on = await shop(host, [total]);
    const held = holdReviewer(on);
    const done = on.send(start(on));
    await held.started;
    await vi.waitUntil(() => on.status() === "pending" && on.report().includes("in progress"), 20_000);
    const first = on.model.requests.find(({ role }) => role === reviewer);
    on.script.findings = [];
    const head = on.repository.commit("feature", { "src/cart.js": cart({ total: "price * quantity" }) });
    await on.worker.deliver(on.mergeRequest.push());
    await vi.waitUntil(() => first.aborted, 20_000);
    held.release();
    await done;
    expect(on.asked().filter((role) => role === reviewer)).toHaveLength(2);
    expect([on.threads(), on.reports().length, on.gate()]).toEqual([[], 1, "CLEAR"]);
    const finals = new Map(on.mergeRequest.statuses().map(({ commit, state }) => [commit === head, state]));
    expect(Object.fromEntries(finals)).toEqual({ false: error, true: "success" });
  });
});

// Azure DevOps lets every author give commands, and has no user names of this kind.
describe("gitlab", () => {
  const [host] = HOSTS;
  const { error } = statesOn(host);

  test("each push of an outsider waits for a member", async () => {
    const on = await openedShop(host, [], { open: { author: "outsider", fork: true } });
    expect([on.asked(), lastStatus(on)]).toMatchObject([
      [],
      { state: error, description: expect.stringContaining("member") },
    ]);
    await on.say("member", "/review");
    expect([reviews(on), on.outcome()]).toEqual([1, "CLEAR, success"]);
    await on.push({ "src/one.js": "export const one = 1;\n" });
    expect([on.asked(), on.status(), on.report()]).toEqual([[], error, expect.stringContaining("**not reviewed**")]);
  });

  test("a dependency bot's change gets the checks only", async () => {
    const base = { "package.json": '{"dependencies": {}}\n', "package-lock.json": "{}\n" };
    const on = await shop(host, [], { base, head: { "package.json": '{"dependencies": {"left-pad": "1.0.0"}}\n' } });
    on.worker.interfere = async (request, pass) => {
      if (!/merge_requests\/1(\?|$)/.test(request.url)) return pass();
      const mergeRequest = await (await pass()).json();
      return Response.json({ ...mergeRequest, author: { ...mergeRequest.author, username: "renovate-bot" } });
    };
    await on.send(on.mergeRequest.opened);
    expect([on.asked(), on.outcome()]).toEqual([[], "BLOCK, failure"]);
    expect(on.fixList()).toMatchObject([{ source_agent: "lockfile" }]);
  });
});
