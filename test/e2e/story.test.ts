import { describe, expect, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { PAIRINGS, RUNTIMES } from "../sandbox/runtimes.ts";
import { cart, discount, filler, tax, total } from "./shop.ts";
import { reported, stage } from "./stage.ts";

describe.each(PAIRINGS)("$name", ({ host, runtime }) => {
  test("a merge request from opening to its last fix", async () => {
    const base = { "README.md": "# Shop\n" };
    const on = await stage(host, { base, head: { "src/cart.js": cart({}) }, runtime });
    const { script, repository, mergeRequest } = on;
    const standing = () => ({
      threads: [total, discount, tax].map(({ title }) => (on.thread(title).resolved ? "resolved" : "open")),
      fixes: on.fixList().map(({ files }) => files[0]),
      gate: on.gate(),
      status: on.status(),
    });

    script.findings = [total, discount, tax];
    await on.send(mergeRequest.opened);
    expect(
      on
        .threads()
        .map(({ anchor }) => anchor.start)
        .sort((a, b) => a - b),
    ).toEqual([1, 14, 27]);
    expect(standing()).toEqual({
      threads: ["open", "open", "open"],
      fixes: ["src/cart.js:1", "src/cart.js:27", "src/cart.js:14"],
      gate: "BLOCK",
      status: "failure",
    });
    const [, taxId, discountId] = on.fixList().map(({ finding_id }) => finding_id);

    // One is fixed, one comes back in other words and 12 lines lower, and one is not mentioned.
    script.fixed = [total.title];
    script.findings = [reported("src/cart.js", "price * percent", { title: "Percent is used as a fraction" })];
    const second = { total: "price * quantity", top: filler("c") };
    await on.push({ "src/cart.js": cart(second) });
    const afterFix = { threads: ["resolved", "open", "open"], gate: "BLOCK", status: "failure" };
    expect(standing()).toEqual({ ...afterFix, fixes: ["src/cart.js:39", "src/cart.js:26"] });
    expect(on.report()).toMatch(/Fixed since the last review\n\n.*The total subtracts/);

    script.findings = [];
    await on.push({ "src/cart.js": null, "src/basket.js": cart(second) });
    const afterRename = { ...afterFix, fixes: ["src/basket.js:39", "src/basket.js:26"] };
    expect(standing()).toEqual(afterRename);

    on.asked();
    repository.commit("main", { "README.md": "# The shop\n" });
    const rebased = repository.rebase("feature");
    await on.send(mergeRequest.push());
    expect(standing()).toEqual(afterRename);
    expect(on.report()).toContain(rebased.slice(0, 8));
    expect(on.fixList().map(({ finding_id }) => finding_id)).toEqual([taxId, discountId]);

    await on.say("member", "/review dismiss Callers pass a fraction.", on.thread(discount.title).id);
    expect(standing()).toEqual({ ...afterFix, threads: ["resolved", "resolved", "open"], fixes: ["src/basket.js:39"] });
    expect(on.asked()).toEqual([]);

    await on.say("author", `${on.fake.botMention} why is this wrong?`, on.thread(tax.title).id);
    expect(on.asked()).toEqual(["reply", "answer"]);
    expect(on.thread(tax.title).comments.at(-1).body).toContain("Because the total is never checked.");

    script.fixed = [tax.title];
    script.findings = [{ ...discount, path: "src/basket.js" }];
    await on.push({ "src/basket.js": cart({ ...second, tax: "price * 0.19" }) });
    expect(standing()).toEqual({ threads: Array(3).fill("resolved"), fixes: [], gate: "CLEAR", status: "success" });
    expect(on.reports()).toHaveLength(1);
    const byBot = on.threads().map(({ comments }) => comments.filter(({ role }) => role === "bot").length);
    expect(byBot.sort()).toEqual([2, 2, 3]);
  });
});

// The tools depend on the host alone, so each host is tried with one runtime.
describe.each(HOSTS)("$name", (host) => {
  const runtime = RUNTIMES[HOSTS.indexOf(host) % RUNTIMES.length];

  test("the tools find a broken caller outside the diff, and disprove what other code handles", async () => {
    const base = {
      "src/price.js": "export function price(item) {\n  return item.cents;\n}\n",
      "src/invoice.js": 'import { price } from "./price.js";\n\nexport const due = (item) => price(item);\n',
      "src/guard.js": "export const checked = (item) => item ?? { cents: 0 };\n",
    };
    const head = { "src/price.js": "export function price(item, rate) {\n  return item.cents * rate;\n}\n" };
    const on = await stage(host, { base, head, runtime });
    const unguarded = reported("src/price.js", "return item.cents * rate;", { title: "The item may be null" });
    on.script.answer = ({ role, task, turn, toolResults: [result] }) => {
      if (role === "breaking-change") {
        if (turn === 0) return { tools: [{ name: "search", input: { query: "price(item);" } }] };
        const [, path, line] = /^(\S+):(\d+): /m.exec(result);
        const rest = { title: "A caller passes no rate", category: "breaking-change", severity: "CRITICAL" };
        const broken = reported("src/price.js", "price(item, rate)", { ...rest, also_at: [{ path, line: +line }] });
        return { json: { findings: [broken, unguarded], strengths: [] } };
      }
      if (role !== "verifier" || !task.includes(unguarded.title)) return undefined;
      if (turn === 0) return { tools: [{ name: "read_file", input: { path: "src/guard.js" } }] };
      const verdict = result.includes("item ?? { cents: 0 }") ? "FALSE_POSITIVE" : "CONFIRMED";
      return {
        json: {
          reason: "The guard supplies an item.",
          verdict,
          disproof: { path: "src/guard.js", quote: "item ?? { cents: 0 }" },
        },
      };
    };
    await on.say("author", "/review");
    expect(on.fixList()).toMatchObject([
      { source_agent: "breaking-change", files: ["src/price.js:1", "src/invoice.js:3"], verified: true },
    ]);
    expect(on.threads()).toHaveLength(1);
    expect(on.report()).toMatch(/The item may be null.*dismissed by the verifier: The guard supplies an item/);
    expect(on.outcome()).toBe("BLOCK, failure");
  });
});
