import { describe, expect, test } from "vitest";
import { reported, stage } from "../e2e/stage.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { readSaved, replay } from "./saved.ts";

const SPEC = "openspec/changes/refunds/specs/pay/spec.md";
const FIXED_SPEC =
  "## ADDED Requirements\n### Requirement: Refund\nThe shop SHALL refund.\n#### Scenario: Paid order\n- **WHEN** asked\n";

// A member overrode the gate at the last head, and the author then paused the reviews. The threads:
const SAVED_THREADS = {
  "src/total.js": "open", // A CRITICAL that only the author dismissed.
  "src/tax.js": "resolved", // Fixed by a push.
  "src/discount.js": "resolved", // Dismissed by a member.
  "src/round.js": "open",
  [SPEC]: "open", // A fault of form, which code found.
};

describe.each(HOSTS)("comments that the release left on $name", (host) => {
  /** The Worker has no stored rows, so all that it knows comes from the comments. */
  async function restore() {
    const saved = readSaved(`comments-${host.name}.json`);
    const on = await stage(host, { base: saved.base, head: saved.head });
    await replay(saved.steps, on);
    const states = () => on.threads().map(({ anchor, resolved }) => [anchor.path, resolved ? "resolved" : "open"]);
    const conversations = () => on.threads().map(({ comments }) => comments.map(({ body }) => body));
    const listed = () => on.fixList().map(({ finding_id }) => finding_id);
    expect(states()).toEqual(Object.entries(SAVED_THREADS));
    return { ...on, states, conversations, listed, savedIds: saved.fixList };
  }

  test("keep the override until the next push, and the pause after it", async () => {
    const on = await restore();
    const before = on.conversations();
    await on.send(on.mergeRequest.opened, on.mergeRequest.vote("member"));
    expect([on.outcome(), on.listed()]).toEqual(["CLEAR, success", on.savedIds]);
    await on.push({ "src/one.js": "export const one = 1;\n" });
    expect([on.asked(), on.conversations(), on.reports().length]).toEqual([[], before, 1]);

    await on.say("author", "/review resume");
    expect([on.outcome(), on.listed()]).toEqual(["BLOCK, failure", on.savedIds]);
    const lastReviewed = on.repository.git("rev-parse", "feature~1").slice(0, 8);
    expect(on.report()).toMatch(new RegExp(`since\\W+${lastReviewed}`));
  });

  test("keep the override through a new decision", async () => {
    const on = await restore();
    await on.say("member", "/review defer", on.thread("Cents are dropped").id);
    expect([on.outcome(), on.listed().length, on.asked()]).toEqual(["CLEAR, success", 2, []]);
    expect(on.report()).toContain("The release cannot wait.");
  });

  test("are not repeated when the same faults are reported in other words", async () => {
    const on = await restore();
    const before = on.conversations();
    on.script.findings = [
      reported("src/total.js", "price - quantity", { severity: "CRITICAL" }),
      reported("src/discount.js", "price * percent"),
      reported("src/round.js", "Math.floor(price)"),
    ];
    await on.push({ "src/one.js": "export const one = 1;\n" });
    await on.say("member", "/review deep");
    expect(on.asked()).toContain("general");
    expect([on.conversations(), on.states()]).toEqual([before, Object.entries(SAVED_THREADS)]);
    expect([on.outcome(), on.listed(), on.reports().length]).toEqual(["BLOCK, failure", on.savedIds, 1]);
  });

  test("can be closed: by a member's agreement, a fix of the code and a fix of the spec", async () => {
    const on = await restore();
    on.script.fixed = ["Cents are dropped"];
    await on.push({ [SPEC]: FIXED_SPEC, "src/round.js": "export const round = (price) => Math.round(price);\n" });
    await on.say("member", "/review");
    expect([on.outcome(), on.listed()]).toEqual(["BLOCK, failure", on.savedIds.slice(0, 1)]);
    expect(on.fixList()).toHaveLength(1);
    const verifiers = on.model.requests.filter(({ role }) => role === "verifier");
    expect(verifiers.filter(({ task }) => task.includes("Requirement has no scenario"))).toEqual([]);

    await on.say("member", "/review dismiss Agreed.", on.thread("The total subtracts").id);
    expect([on.outcome(), on.listed()]).toEqual(["CLEAR, success", []]);
    expect(on.states()).toEqual(Object.keys(SAVED_THREADS).map((path) => [path, "resolved"]));
  });
});
