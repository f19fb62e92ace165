import { describe, expect, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { cart, discount, type Shop, shop, tax } from "./shop.ts";
import { statesOn } from "./stage.ts";

const RULES = "- M-1: Amounts are integers.\n- M-2: Every price has a currency.\n";
const BLOCKING = { ".mergejury/rules/money.md": `---\npaths: [src/**]\nblocking: true\n---\n${RULES}` };
const breach = { ...discount, severity: "MINOR", category: "convention", rule_id: "M-1", confidence: 85 };

function answers({ script }: Shop, results: Record<string, string>, findings: unknown[] = []) {
  const rule_checks = Object.entries(results).map(([rule_id, result]) => ({ rule_id, result }));
  const strengths = [{ text: "Checked.", path: "src/cart.js", line: 1 }];
  script.answer = ({ role }) =>
    role === "project-compliance" ? { json: { findings, strengths, rule_checks } } : undefined;
}
const counts = (on: Shop) => /Rules: ([\w ,-]+)/.exec(on.report())?.[1].trim();

describe.each(HOSTS)("$name", (host) => {
  test("a breach of a blocking rule blocks over pushes and its author's word, until it is fixed", async () => {
    const on = await shop(host, [], { base: BLOCKING });
    answers(on, { "M-1": "FAIL", "M-2": "PASS" }, [breach]);
    await on.send(on.mergeRequest.opened);
    const blocked = ["BLOCK, failure", "1 failed, 1 passed"];
    expect([on.outcome(), counts(on)]).toEqual(blocked);

    await on.say("author", "/review dismiss It is fine", on.thread(breach.title).id);
    on.asked();
    await on.push({ "README.md": "# The shop\n" });
    expect(on.asked()).not.toContain("project-compliance");
    expect([on.outcome(), counts(on)]).toEqual(blocked);

    answers(on, { "M-1": "PASS", "M-2": "PASS" });
    on.script.fixed = [breach.title];
    await on.push({ "src/cart.js": cart({ discount: "Math.round((price * rate) / 100)" }) });
    expect([on.outcome(), counts(on)]).toEqual(["CLEAR, success", "2 passed"]);
  });

  test("the breach of a blocking rule gets its thread first, and it is open as a critical one's is", async () => {
    const other = { ...tax, severity: "IMPORTANT", confidence: 99 };
    const settings = "blocking_threads: [CRITICAL]\nmax_threads: 1\n";
    const on = await shop(host, [other], { base: BLOCKING, settings });
    answers(on, { "M-1": "FAIL", "M-2": "PASS" }, [breach]);
    await on.send(on.mergeRequest.opened);
    expect([on.threads().length, on.thread(breach.title)?.resolved]).toEqual([1, false]);
  });

  test("a blocking rule without an answer is asked for again, and then leaves the review incomplete", async () => {
    const on = await shop(host, [], { base: BLOCKING });
    answers(on, { "M-1": "PASS" });
    await on.send(on.mergeRequest.opened);
    expect(on.asked().filter((role) => role === "project-compliance")).toHaveLength(2);
    expect([on.status(), counts(on)]).toEqual([statesOn(host).error, expect.stringMatching(/1 not.checked/)]);
  });

  test("a long AGENTS.md and a repository's settings take nothing from a blocking company rule", async () => {
    const agents = Array.from({ length: 900 }, (_, index) => `- Always do ${"this and ".repeat(30)}thing ${index}.`);
    const on = await shop(host, [], {
      base: { "AGENTS.md": agents.join("\n") },
      settings: 'ignore: [src/**]\nthreshold: 100\nreviewers: {project-compliance: off}\nrule_files: ["!CLAUDE.md"]\n',
      variables: {
        REVIEW_CONFIG: 'status: true\nrules: [{path: "src/**", rule: "M-1: Amounts are integers.", blocking: true}]',
      },
    });
    answers(on, { "M-1": "FAIL" }, [breach]);
    await on.send(on.mergeRequest.opened);
    expect([on.outcome(), counts(on)]).toEqual(["BLOCK, failure", expect.stringContaining("1 failed")]);
  });

  test("a locked check cannot be switched off, and the attempt is shown", async () => {
    const token = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0dF3hJ6"}`;
    const on = await shop(host, [], {
      head: { "src/cart.js": `${cart({})}export const token = "${token}";\n` },
      settings: "checks: {secrets: off}\nignore: [src/**]\n",
      variables: { REVIEW_CONFIG: "status: true\nlocked: [checks.secrets]" },
    });
    await on.send(on.mergeRequest.opened);
    expect(on.outcome()).toBe("BLOCK, failure");
    expect(on.report()).toMatch(/checks\.secrets.*locked/);
  });

  test("an override stays in the report after a push has ended it", async () => {
    const on = await shop(host, [], { base: BLOCKING });
    answers(on, { "M-1": "FAIL", "M-2": "PASS" }, [breach]);
    await on.send(on.mergeRequest.opened);
    await on.say("member", "/review override The shop is down");
    await on.push({ "README.md": "# The shop\n" });
    expect([on.outcome(), on.report()]).toEqual(["BLOCK, failure", expect.stringContaining("The shop is down")]);
  });
});
