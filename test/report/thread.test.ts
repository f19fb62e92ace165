import { fromMarkdown } from "mdast-util-from-markdown";
import { describe, expect, it } from "vitest";
import { renderThread } from "../../src/report/markdown/thread.ts";
import { makeSafe } from "../../src/report/safe-text/exit.ts";
import { FAKE_KEY } from "./hostile.ts";
import { BASE, REPOSITORY_URL, sampleFinding, samplePage, sampleResult } from "./sample.ts";

const thread = (overrides, page = samplePage()) =>
  makeSafe(renderThread(sampleFinding(overrides), sampleResult(), page), []);
const fences = (body) => fromMarkdown(body).children.filter((node) => node.type === "code");

describe("a thread", () => {
  it("is complete by itself, with its rule quoted and linked on the target branch", () => {
    const rule = {
      id: "project-3",
      tier: "project",
      text: "Lock first.",
      source: "CLAUDE.md",
      line: 9,
      inRepository: true,
      paths: [],
    };
    const body = thread({ rule, sources: ["general", "security"] });
    expect(body).toMatch(/^\*\*🔴 Critical: A retried refund pays twice\*\*/);
    expect(body).toContain("**Why it matters:** A client");
    expect(body).toContain("**Fix:** Lock the order");
    expect(body).toContain(`[\`CLAUDE.md:9\`](${REPOSITORY_URL}/-/blob/${BASE}/CLAUDE.md#L9): “Lock first.”`);
    expect(body).toContain("found by 2 reviewers: `general`, `security`");
    expect(body.split("\n").at(-1)).toContain("`/review dismiss REASON`");
  });

  it.each(["\torder.Lock() // 😀", "", "```js\nx\n```", "a\n\n", "// @all #1 <!-- note -->"])(
    "suggests exactly %j",
    (replacement) => {
      expect(fences(thread({ replacement }))).toMatchObject([{ lang: "suggestion:-1+0", value: replacement }]);
    },
  );

  it.each([
    ["a command", { replacement: "/close" }],
    ["a hidden character", { replacement: "a\u200bb" }],
    ["a key", { replacement: `token = "${FAKE_KEY}"` }],
    ["a marker", { replacement: "<!-- mergejury:state x -->" }],
    ["removed lines", { replacement: "x", lines: { side: "old", start: 1, end: 1 } }],
  ])("shows ordinary code for %s", (_, overrides) => {
    expect(fences(thread(overrides))).toMatchObject([{ lang: "go" }]);
  });

  it("shows ordinary code where the host could not apply it", () => {
    const page = samplePage({ suggestionFence: () => null });
    expect(fences(thread({ replacement: "x" }, page))).toMatchObject([{ lang: "go", value: "x" }]);
    expect(thread({ replacement: "" }, page)).toContain("Delete these lines.");
  });

  it("stays far below the hosts' limits, and never offers half a replacement", () => {
    const huge = "<".repeat(200_000);
    const alsoAt = Array.from({ length: 500 }, (_, line) => ({ path: huge.slice(0, 600), line }));
    const body = thread({
      title: huge,
      problem: huge,
      impact: huge,
      suggestion: huge,
      question: huge,
      replacement: huge,
      alsoAt,
    });
    expect(body.length).toBeLessThan(75_000);
    expect(fences(body)).toEqual([]);
  });
});
