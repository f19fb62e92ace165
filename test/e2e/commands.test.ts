import { describe, expect, test, vi } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { cart, discount, holdReviewer, openedShop, type Shop, shop, silence, tax, total } from "./shop.ts";
import { reported, statesOn } from "./stage.ts";

const commentsOf = (on: Shop, who: string) =>
  on.mergeRequest.threads().flatMap(({ comments }) => comments.filter(({ role }) => role === who));
const said = (text: string) => expect.stringContaining(text);

describe.each(HOSTS)("$name", (host) => {
  const { error } = statesOn(host);

  test("each option shapes the review", async () => {
    const variables = { SECOND_OPINION_URL: "https://anthropic.test", SECOND_OPINION_KEY: "sandbox-model-key" };
    const on = await shop(host, [{ ...discount, confidence: 55 }], {
      head: { "src/cart.js": cart({}), "lib/other.js": "export const other = 1;\n" },
      variables: { ...variables, SECOND_OPINION_MODEL: "claude-opus-5-6" },
    });
    const rows: [string, { runs?: string[]; skips?: string[]; shows: RegExp }][] = [
      ["Hello,\n/Review\u00a0 Deep ", { runs: ["general", "second-opinion"], skips: ["migration"], shows: /DEEP/ }],
      ["/review --fast", { runs: ["quick"], skips: ["general"], shows: /route QUICK/ }],
      ["/review all no-second-opinion", { runs: ["migration"], skips: ["second-opinion"], shows: /CLEAR/ }],
      [`${on.fake.botMention} review lib/`, { shows: /Narrowed.*only `lib`/ }],
      ["/review summary threshold 50", { runs: ["verifier"], shows: /NEEDS_CHANGES.*Project summary/s }],
    ];
    for (const [body, { runs = [], skips = [], shows }] of rows) {
      await on.say("member", body);
      const asked = on.asked();
      expect([...runs, ...skips].filter((role) => asked.includes(role))).toEqual(runs);
      expect(on.report()).toMatch(shows);
    }
    expect(commentsOf(on, "member").map(({ acknowledged }) => acknowledged)).toEqual(rows.map(() => true));
    expect([on.reports().length, on.notes()]).toEqual([1, []]);
  });

  test("a command that cannot be met is answered, at no cost and without holding up the merge", async () => {
    const on = await shop(host);
    const rows = [
      ["/review help", "`/review pause`"],
      ["/review thoroughly", "`thoroughly` is neither an option nor a path"],
      ["/review ../secrets", "neither an option nor a path"],
      ["/review threshold many", "needs a number"],
      ["/review --post-coding", "needs the path"],
      ["/review plan docs/none.md", "not a text file at the head"],
      ["/review dismiss", "No finding was named"],
      ["/review ask", "Put the question"],
      ["/review override Urgent", "was not lifted"],
      ["/review dismissals", "No dismissal"],
      ["/review forget 0123abcd", "No such dismissal"],
    ];
    await on.send(...rows.map(([body]) => on.mergeRequest.comment("member", body)));
    expect(on.notes()).toEqual(rows.map(([, answer]) => said(answer)));
    const own = on.mergeRequest.threads().filter(({ comments }) => comments.some(({ role }) => role === "bot"));
    expect([on.asked(), on.reports(), own.filter(({ holdsMerge }) => holdsMerge)]).toEqual([[], [], []]);
  });

  test("an outsider is refused once, until the target branch allows them", async () => {
    const on = await shop(host);
    const settings = `allow_commands: ["${on.fake.people.outsider.name.toUpperCase()}"]\n`;
    await on.say("outsider", "/review");
    await on.say("outsider", "/review pause");
    expect([on.asked(), on.reports(), on.notes()]).toEqual([[], [], [said("Only the project's members")]]);
    expect(commentsOf(on, "outsider").filter(({ acknowledged }) => acknowledged)).toEqual([]);
    on.repository.commit("main", { ".mergejury.yml": settings });
    await on.say("outsider", "/review");
    expect(on.gate()).toBe("CLEAR");
  });

  test("a plan is read at the head, and kept for later pushes", async () => {
    const plan = "# Plan\n\n## Task 4: Totals\n- src/cart.js\n\n## Task 5: Tax\n\n## Task 6: Discounts\n";
    const head = { "src/cart.js": cart({}), "docs/plan.md": plan };
    const on = await shop(host, [{ ...total, task_ids: [4] }], { head });
    await on.say("author", "/review --post-coding --plan docs/plan.md");
    expect(on.asked()).toContain("integration");
    expect(on.fixList()).toMatchObject([{ task_ids: [4] }]);
    await on.push({ "src/kind.js": "export class Kind {}\n" });
    expect(on.asked()).toContain("integration");
  });

  test("a scan has a comment of its own, and leaves the gate alone", async () => {
    const on = await openedShop(host, [], { base: { "lib/old.js": "export const half = (n) => n * 2;\n" } });
    const before = [on.report(), on.mergeRequest.statuses()];
    const findings = [reported("lib/old.js", "n * 2", { title: "Half doubles", severity: "CRITICAL" })];
    on.script.answer = ({ role }) => (role.startsWith("scan") ? { json: { findings, strengths: [] } } : undefined);
    await on.say("member", "/review full");
    expect(on.notes()).toEqual([expect.stringMatching(/^## Repository scan.*Half doubles/s)]);
    expect([on.report(), on.mergeRequest.statuses()]).toEqual(before);
    expect(on.threads()).toEqual([]);
  });

  test("pause holds pushes back, and resume catches up", async () => {
    const on = await shop(host);
    await on.say("author", "/review pause");
    await on.send(on.mergeRequest.opened);
    expect([on.asked(), on.status(), on.report()]).toEqual([[], error, said("paused")]);
    await on.say("author", "/review");
    expect([on.outcome(), on.report()]).toEqual(["CLEAR, success", said("paused")]);
    on.asked();
    await on.push({ "src/one.js": "export const one = 1;\n" });
    expect([on.asked(), on.status(), on.report()]).toEqual([[], error, said("**not reviewed**")]);
    await on.say("author", "/review resume");
    expect([on.outcome(), on.reports().length]).toEqual(["CLEAR, success", 1]);
    expect(on.report()).not.toMatch(/paused|not reviewed\*/);
  });

  test("an override lifts the gate for one head and one target, and only a member's does", async () => {
    const on = await openedShop(host, [total]);
    await on.say("author", "/review override It is mine");
    await on.say("member", "/review override");
    expect([on.outcome(), on.notes()]).toEqual(["BLOCK, failure", [said("other than the author"), said("a reason")]]);
    await on.say("member", "/review override The shop is down");
    expect([on.outcome(), on.fixList().length]).toEqual(["CLEAR, success", 1]);
    expect(on.report()).toMatch(/Override.*member.*The shop is down/);
    const source = on.repository.git("rev-parse", "feature");
    await on.push({ "src/one.js": "export const one = 1;\n" });
    expect(on.outcome()).toBe("BLOCK, failure");
    await on.send(on.mergeRequest.push({ source }));
    expect([on.outcome(), on.report()]).toEqual(["BLOCK, failure", said("no longer in force")]);
    await on.say("member", "/review override Still down");
    on.repository.commit("release", { "NEWS.md": "News\n" });
    await on.send(on.mergeRequest.retarget("release"));
    expect(on.outcome()).toBe("BLOCK, failure");
  });

  test("an override lifts an incomplete review, and is not kept in store on a clear one", async () => {
    const on = await openedShop(host);
    await on.say("member", "/review override Just in case");
    silence(on, "security");
    await on.say("member", "/review");
    expect([on.outcome(), on.notes()]).toEqual([`NEEDS DISCUSSION, ${error}`, [said("clear already")]]);
    await on.say("member", "/review override I read it myself");
    expect([on.outcome(), on.report()]).toEqual(["CLEAR, success", said("not complete")]);
  });

  test("commands during a review are acknowledged at once, and carried out in order", async () => {
    const on = await shop(host);
    const held = holdReviewer(on);
    const done = on.send(on.mergeRequest.opened);
    await held.started;
    for (const verb of ["resume", "pause"])
      await on.worker.deliver(on.mergeRequest.comment("member", `/review ${verb}`));
    await vi.waitUntil(() => commentsOf(on, "member").every(({ acknowledged }) => acknowledged), 20_000);
    held.release();
    await done;
    expect([on.gate(), on.report()]).toEqual(["CLEAR", said("paused")]);
  });

  test("a question is answered once, where it was asked, and an outsider's is not", async () => {
    const on = await openedShop(host, [total, tax]);
    const { id } = on.thread(tax.title);
    on.asked();
    await on.say("author", "I will look at this.", id);
    await on.say("outsider", `${on.fake.botMention} why?`, id);
    expect([on.asked(), on.notes()]).toEqual([["reply"], []]);
    const question = on.mergeRequest.comment("author", "/review ask Which rate is right?", id);
    await on.send(question, question);
    expect(on.model.requests).toHaveLength(1);
    for (const part of [tax.title, "I will look at this.", "Which rate is right?"])
      expect(on.model.requests[0].task).toContain(part);
    expect(on.thread(tax.title).comments.at(-1)).toMatchObject({ role: "bot", body: said("never checked") });
    expect(on.notes()).toHaveLength(1);
  });

  test("a second command in a comment is neither swallowed nor taken for a reason", async () => {
    const on = await openedShop(host, [total, tax]);
    const ids = on.fixList().map(({ finding_id }) => finding_id);
    await on.say("member", ids.map((id) => `/review dismiss ${id} Not so.`).join("\n"));
    expect(on.fixList()).toMatchObject([{ finding_id: ids[1] }]);
    expect(on.notes()).toContainEqual(said("Only the first command"));
    expect(on.report()).toMatch(/dismissed by .*: Not so\.$/m);
  });
});
