import { describe, expect, test } from "vitest";
import { readMarker, writeMarker } from "../../src/merge-request/state/marker.ts";
import { REPORT } from "../../src/merge-request/state/record.ts";
import { rulingSchema, stateSchema, threadSchema } from "../merge-request/first-release.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { cart, discount, openedShop, type Shop, shop, total } from "./shop.ts";
import { reported } from "./stage.ts";

const said = (text: string) => expect.stringContaining(text);
const whole = reported(null, "", { title: "The promised refund is missing", severity: "CRITICAL" });
const one = { "src/one.js": "export const one = 1;\n" };

function deleteAll(on: Shop, ...kinds: string[]) {
  for (const kind of kinds) for (const { id } of on.own(kind)) on.mergeRequest.deleteThread(id);
}

describe.each(HOSTS)("$name", (host) => {
  test.each([
    ["the Worker's notes", (on: Shop) => deleteAll(on, "report", "verdict")],
    ["the verdict's comment", (on: Shop) => [deleteAll(on, "report"), on.worker.wipe()]],
  ])("deleting the report decides nothing, thanks to %s", async (_, lose) => {
    const on = await openedShop(host, [whole], { head: { "src/cart.js": cart({}), "plan.md": "- [ ] Cart\n" } });
    await on.say("author", "/review plan plan.md");
    await on.say("author", "/review pause");
    on.script.findings = [];
    on.asked();
    lose(on);
    await on.send(on.mergeRequest.opened);
    expect([on.outcome(), on.reports()]).toEqual(["BLOCK, failure", [said("are paused")]]);
    await on.say("member", "/review override It cannot wait");
    lose(on);
    await on.send(on.mergeRequest.opened);
    expect(on.outcome()).toBe("CLEAR, success");
    lose(on);
    await on.push(one);
    expect(on.asked()).toEqual([]);
    await on.say("author", "/review");
    expect([on.outcome(), on.fixList()]).toMatchObject(["BLOCK, failure", [{ description: said(whole.title) }]]);
    expect(readMarker(on.report()).data()).toMatchObject({ paused: true, plan: "plan.md" });
    expect(on.report()).toMatch(/Earlier overrides.*`member.*It cannot wait/s);
  });

  test("a line above the report and fields of a later release lose nothing", async () => {
    const on = await openedShop(host, [discount]);
    await on.say("author", "/review pause");
    const state = readMarker(on.report()).data();
    state.future = { a: 1 };
    state.reviews = "many";
    Object.assign(state.last.review.findings[0], { weight: 3, categories: ["accessibility"] });
    state.last.review.checks.push({ id: "licence", level: "block", message: "GPL", fix: "Remove it", spots: [] });
    deleteAll(on, "report", "verdict");
    on.worker.wipe();
    on.mergeRequest.comment("bot", `Please read this.\n\n${writeMarker(REPORT, state)}\n\nThe report`);
    await on.say("member", "/review defer", on.thread(discount.title).id);
    expect([on.gate(), on.reports(), on.fixList()]).toMatchObject([
      "BLOCK",
      [said("paused")],
      [{ source_agent: "licence" }],
    ]);
    expect(on.mergeRequest.threads().filter(({ comments }) => comments[0].body.includes(":report:"))).toHaveLength(1);
    expect(readMarker(on.report()).data()).toMatchObject({
      future: { a: 1 },
      last: { review: { findings: [{ weight: 3, categories: ["accessibility"] }] } },
    });
  });

  test("the first release can read every marker", async () => {
    const on = await openedShop(host, [total, discount], { base: { "CLAUDE.md": "- Prices are cents.\n" } });
    await on.say("author", "/review dismiss", on.thread(total.title).id);
    await on.say("member", "/review override Urgent");
    const data = ({ body }) => readMarker(body).data();
    const [opening, , update] = on.thread(total.title).comments;
    expect(stateSchema.parse(data({ body: on.report() })).last.review.findings).toHaveLength(2);
    expect(threadSchema.parse(data(opening)).finding.title).toBe(total.title);
    expect(rulingSchema.parse(data(update)).decision.awaitsMember).toBe(true);
  });

  test("a fixed finding that a force push or a revert brings back reopens its thread, unreported", async () => {
    const on = await openedShop(host, [total]);
    const [[{ finding_id }], [{ id }]] = [on.fixList(), on.threads()];
    const broken = on.repository.git("rev-parse", "feature");
    const mended = on.repository.commit("feature", { "src/cart.js": cart({ total: "price * quantity" }) });
    const reverted = on.repository.commit("feature", { "src/cart.js": cart({}) });
    for (const source of [broken, reverted]) {
      Object.assign(on.script, { findings: [], fixed: [total.title] });
      await on.send(on.mergeRequest.push({ source: mended }));
      expect([on.outcome(), on.threads()]).toMatchObject(["CLEAR, success", [{ resolved: true }]]);
      on.script.fixed = [];
      await on.send(on.mergeRequest.push({ source }));
      expect([on.outcome(), on.fixList(), on.threads(), on.notes().at(-1)]).toMatchObject([
        "BLOCK, failure",
        [{ finding_id }],
        [{ id, resolved: false }],
        said("is back"),
      ]);
    }
  });

  test("a new comment carries the verdict when it changes or was asked for", async () => {
    const on = await shop(host);
    const mails = [];
    on.worker.interfere = async (request, pass) => {
      const text = request.method === "POST" ? await request.clone().text() : "";
      if (/mergejury:v1:(report|verdict)/.test(text)) mails.push(text);
      return pass();
    };
    await on.send(on.mergeRequest.opened);
    expect(mails.splice(0)).toEqual([said("Review in progress"), said("**CLEAR** (APPROVED)")]);
    await on.push(one);
    expect(mails).toEqual([]);
    await on.say("member", "/review");
    expect(mails.splice(0)).toEqual([said("**CLEAR**")]);
    on.script.findings = [reported("src/two.js", "two = 3", { title: "Two is three", severity: "CRITICAL" })];
    await on.push({ "src/two.js": "export const two = 3;\n" });
    expect(mails).toEqual([expect.stringMatching(/BLOCK.*Read the report.*Two is three/s)]);
    expect([on.reports().length, on.own("verdict").filter(({ holdsMerge }) => holdsMerge)]).toEqual([1, []]);
  });

  test("the report says that the gate is not enforced while the status is refused", async () => {
    const on = await shop(host, [total]);
    on.worker.interfere = ({ method, url }) =>
      method === "POST" && /statuses/.test(url) ? Response.json({ message: "No" }, { status: 403 }) : undefined;
    await on.send(on.mergeRequest.opened);
    expect(on.report()).toContain("The gate is not enforced");
    on.worker.interfere = () => undefined;
    await on.send(on.mergeRequest.opened);
    expect([on.outcome(), on.report().includes("not enforced")]).toEqual(["BLOCK, failure", false]);
  });
});

describe("GitLab", () => {
  const gitlab = HOSTS.find(({ name }) => name === "gitlab");

  test("a status that cannot join the pipeline is said not to be enforced", async () => {
    const on = await openedShop(gitlab, [], { server: { pipelineId: 77, mergedResults: true } });
    expect(on.report()).toContain("The gate is not enforced");
  });

  test("a thread that a push resolved is rechecked, and reopened if its finding holds", async () => {
    const on = await openedShop(gitlab, [discount], { server: { resolvesOutdatedThreads: true } });
    on.script.findings = [];
    await on.push({ "src/cart.js": cart({ discount: "price * percent * 1" }) });
    expect([on.fixList().length, on.threads()]).toMatchObject([1, [{ resolved: false }]]);
    expect(on.worker.requests.filter((request) => /resolved=false/.test(JSON.stringify(request)))).toHaveLength(1);
  });
});
