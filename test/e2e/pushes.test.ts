import { describe, expect, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { type InProcess, startInProcess } from "../sandbox/in-process.ts";
import { cart, discount, filler, openedShop, type Shop, shop, silence, tax, total } from "./shop.ts";
import { reported, statesOn } from "./stage.ts";

const said = (text: string) => expect.stringContaining(text);
const ids = (on: Shop) => on.fixList().map(({ finding_id }) => finding_id);
const deleteReport = ({ mergeRequest }: Shop) =>
  mergeRequest.deleteThread(mergeRequest.threads().find(({ comments }) => comments[0].body.includes(":report:")).id);

describe.each(HOSTS)("$name", (host) => {
  const { error } = statesOn(host);

  test("one line pushed to 1,000 gets a one-line review and a verdict on all; a rebase gets no call", async () => {
    const big = (name: string) => ({ [`src/${name}.js`]: filler(name, 330) });
    const head = { "src/cart.js": cart({}), ...big("c"), ...big("d"), ...big("e") };
    const on = await openedShop(host, [total], { head });
    expect(on.asked()).toContain("general");
    on.script.findings = [];
    await on.push({ "src/c.js": filler("c", 331) });
    expect(on.asked().sort()).toEqual(["quick", "security"]);
    expect([on.outcome(), on.report()]).toEqual(["BLOCK, failure", said("4 files")]);
    on.repository.commit("main", { "README.md": "# The shop\n" });
    const commit = on.repository.rebase("feature");
    await on.send(on.mergeRequest.push());
    expect([on.asked(), on.mergeRequest.statuses().at(-1)]).toMatchObject([[], { commit, state: "failure" }]);
  });

  test("a trivial push after an incomplete review gets the whole review again", async () => {
    const on = await shop(host);
    silence(on, "security");
    await on.send(on.mergeRequest.opened);
    expect([on.outcome(), on.report()]).toEqual([`NEEDS DISCUSSION, ${error}`, said("`security` did not report")]);
    await on.push({ "README.md": "# Shop!\n" });
    expect([on.outcome(), on.report()]).toEqual([`NEEDS DISCUSSION, ${error}`, said("INCOMPLETE")]);
    on.script.answer = () => undefined;
    on.script.findings = [total];
    await on.push({ "README.md": "# Shop?\n" });
    expect([on.outcome(), on.report()]).toEqual(["BLOCK, failure", said("review complete")]);
  });

  test.each([
    ["wiped storage", (on: Shop) => (on.worker as InProcess).wipe(), 2],
    ["a deleted report", deleteReport, 2],
    ["a deleted thread", (on: Shop) => on.mergeRequest.deleteThread(on.thread(total.title).id), 1],
  ])("after %s, nothing is repeated and nothing forgotten", async (_, lose, threads) => {
    const on = await openedShop(host, [total, discount]);
    await on.say("member", "/review dismiss", on.thread(discount.title).id);
    const before = ids(on);
    lose(on);
    on.script.findings = [{ ...discount, title: "Percent is used as a fraction" }];
    await on.push({ "src/cart.js": cart({ top: filler("c") }) });
    expect([ids(on), on.outcome()]).toEqual([before, "BLOCK, failure"]);
    on.script.findings = [total, discount];
    await on.say("member", "/review");
    expect([ids(on), on.threads().length, on.reports().length]).toEqual([before, threads, 1]);
  });

  test("a review that was lost with the storage leaves no status pending", async () => {
    const on = await shop(host);
    // The host refuses every read once the reviewers are at work, so the job ends without a word.
    const isLate = (request: Request) => on.model.requests.length > 0 && request.method === "GET";
    on.worker.interfere = (request) => (isLate(request) ? new Response("", { status: 401 }) : undefined);
    await on.send(on.mergeRequest.opened);
    expect([on.status(), on.report()]).toEqual(["pending", said("in progress")]);
    on.worker.interfere = () => undefined;
    (on.worker as InProcess).wipe();
    on.mergeRequest.comment("member", "Any news?");
    const { id } = on.mergeRequest.threads().at(-1);
    on.mergeRequest.comment("author", "None.", id);
    await on.send(on.mergeRequest.resolve("member", id));
    expect([on.status(), on.report()]).toEqual([error, said("No review has finished")]);
  });

  test("a former account's threads count only if FORMER_BOT_IDS names it", async () => {
    const first = await openedShop(host, [total]);
    for (const isNamed of [true, false]) {
      const on = await shop(host, [total]);
      for (const { comments } of first.mergeRequest.threads()) on.mergeRequest.comment("outsider", comments[0].body);
      const FORMER_BOT_IDS = isNamed ? `1, ${on.fake.people.outsider.id.toUpperCase()}` : "";
      const worker = startInProcess({
        variables: { ...on.fake.variables, ...on.model.variables, FORMER_BOT_IDS },
        handlers: [...on.fake.handlers, ...on.model.handlers],
      });
      await worker.deliver(on.mergeRequest.comment("member", "/review"));
      await worker.settle();
      expect([on.threads().length, on.reports().length, ids(on)]).toEqual([isNamed ? 0 : 1, 1, ids(first)]);
    }
  });

  test("from the third review on, a thread opens only on new lines", async () => {
    const on = await openedShop(host);
    on.script.findings = [total];
    await on.say("member", "/review");
    on.script.findings = [tax];
    await on.say("member", "/review");
    expect([on.threads().length, on.fixList().length]).toEqual([1, 2]);
    on.script.findings = [reported("src/half.js", "n * 2", { title: "Half doubles" })];
    await on.push({ "src/half.js": "export const half = (n) => n * 2;\n" });
    expect(on.threads().map(({ anchor }) => anchor.path)).toEqual(["src/cart.js", "src/half.js"]);
  });

  test("a thread follows its fault through fix, return and fix again, even on the same commits", async () => {
    const on = await openedShop(host, [total]);
    const broken = on.repository.git("rev-parse", "feature");
    const mended = on.repository.commit("feature", { "src/cart.js": cart({ total: "price * quantity" }) });
    for (const source of [mended, broken, mended]) {
      const isMended = source === mended;
      Object.assign(on.script, { findings: isMended ? [] : [total], fixed: isMended ? [total.title] : [] });
      await on.send(on.mergeRequest.push({ source }));
      expect([on.gate(), on.threads()]).toMatchObject([isMended ? "CLEAR" : "BLOCK", [{ resolved: isMended }]]);
    }
    expect(on.notes()).toEqual([said("Fixed in"), said("is back"), said("Fixed in")]);
    await on.resolve("member", total.title, false);
    expect(on.outcome()).toBe("BLOCK, failure");
  });

  test("changed code is no fix until a verifier agrees, which also settles an author's resolving", async () => {
    const on = await openedShop(host, [total]);
    on.script.findings = [];
    await on.push({ "src/cart.js": cart({ total: "price + quantity" }) });
    expect([on.gate(), on.threads()]).toMatchObject(["BLOCK", [{ resolved: false }]]);
    await on.resolve("author", total.title);
    on.script.fixed = [total.title];
    await on.push({ "src/cart.js": cart({ total: "price * quantity" }) });
    expect(on.outcome()).toBe("CLEAR, success");
  });

  test("a posted suggestion gives exactly the intended file, and pushing it closes the thread", async () => {
    const file = (...middle: string[]) => ["function greet() {", ...middle, "}"].join("\r\n");
    const lines = ['\tlet text = "Hello";', '\ttext += " größe";', "\treturn texts;"];
    const fix = '\treturn "👋";';
    const finding = reported("src/greet.js", lines.join("\n"), { start_line: 2, end_line: 4, replacement: fix });
    const on = await openedShop(host, [{ ...finding, title: "A misspelt name" }], {
      head: { "src/greet.js": file(...lines) },
    });
    const applied = on.mergeRequest.applySuggestion(on.threads()[0].id);
    expect(applied.toString()).toBe(file(fix));
    Object.assign(on.script, { findings: [], fixed: ["A misspelt name"] });
    await on.push({ "src/greet.js": applied });
    expect([on.outcome(), on.threads()]).toMatchObject(["CLEAR, success", [{ resolved: true }]]);
  });
});
