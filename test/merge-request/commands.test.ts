import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isMentioned, mayHoldCommand, parseCommand, parseCommands } from "../../src/merge-request/commands/parse.ts";
import { DEFAULT_OPTIONS } from "../../src/review/input/request.ts";

const MENTIONS = ["@jury-bot", "@<0A1B2C3D-0000-4000-8000-000000000001>"];
const RUNS = { seed: 20_262, numRuns: 300 };
const parse = (body: string) => parseCommand(body, MENTIONS);
const review = (options = {}) => ({ verb: "review", options: { ...DEFAULT_OPTIONS, depth: "deep", ...options } });
const help = (complaint: string) => ({ verb: "help", complaint: expect.stringContaining(complaint) });

test.each([
  ["/review", review()],
  ["Hello,\r\n/Review  Deep ", review()],
  ["\ufeff/review\u00a0quick", review({ depth: "quick" })],
  ["/review&nbsp;shallow.", review({ depth: "quick" })],
  ["/review —fast", review({ depth: "quick" })],
  ["@Jury-Bot, review --all", review({ depth: "all" })],
  [`${MENTIONS[1].toLowerCase()} /review full`, review({ scan: true })],
  ["/review --threshold=80% summary", review({ threshold: 80, summary: true })],
  ["/review threshold 0 --no-second-opinion", review({ threshold: 0, secondOpinion: false })],
  ["/review --post-coding --plan docs/Plan.md", review({ plan: "docs/Plan.md" })],
  ['/review `src/a\\_b.ts`, "my docs/" lib\\x ./all', review({ paths: ["src/a_b.ts", "my docs", "lib/x", "all"] })],
  ["/review constructor", review({ paths: ["constructor"] })],
  ["```\ncode\n```\n/review", review()],
  ["/review --help", { verb: "help", complaint: null }],
  ["/review threshold 101", help("from 0 to 100")],
  ["/review threshold", help("from 0 to 100")],
  ["/review plan", help("needs the path")],
  [`/review ${"a ".repeat(51)}`, help("50 words")],
  ["/REVIEW PAUSE", { verb: "pause" }],
  ["/review override: The shop\nis down", { verb: "override", text: "The shop\nis down" }],
  ["/review dismiss `7C1E90AB`: Not so", { verb: "dismiss", id: "7c1e90ab", text: "Not so" }],
  ["/review defer", { verb: "defer", id: null, text: "" }],
  ["/review ask\nWhy?", { verb: "ask", text: "Why?" }],
])("%j is a command", (body, command) => {
  expect([parse(body), mayHoldCommand(body)]).toEqual([command, true]);
});

test.each([
  "/reviewer @x",
  "/review-app",
  "> /review",
  ">>>\n/review\n>>>",
  "Please /review",
  "`/review`",
  "- /review",
  "    /review",
  "````\n```\n/review\n````",
  "~~~\n/review",
  "<pre>\n/review\n</pre>",
  "<!--\n/review\n-->",
  "@someone review",
  "@jury-bot2 review",
  "@jury-bot reviewed it",
])("%j is none", (body) => {
  expect(parse(body)).toBeNull();
});

test.each([
  ["Why, @Jury-Bot?", true],
  ["Ask @jury-bot.", true],
  ["@jury-bot-2 knows", false],
  ["me@jury-bot", false],
  ["`@jury-bot`", false],
  ["> @jury-bot why?", false],
])("%j mentions the bot: %s", (body, isSo) => {
  expect(isMentioned(body, MENTIONS)).toBe(isSo);
});

test("a reason ends where the next command starts", () => {
  expect(parseCommands("/review dismiss Not so,\nreally.\n/review pause", MENTIONS)).toEqual([
    { verb: "dismiss", id: null, text: "Not so,\nreally." },
    { verb: "pause" },
  ]);
});

describe("for any comment", () => {
  const PIECES = [
    ...["/review", "/review ", "review", ...MENTIONS, " ", "\n", "\r\n", "\t", "\u00a0", "\u200b", ">", "`", "```"],
    ...["threshold ", "plan ", "dismiss ", "--", "=", "99", "1e3", '"', "../", "__proto__", "<pre>", ",", ":"],
  ];
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 5 }, fc.string({ unit: "binary" }));
  const comment = fc.array(piece, { maxLength: 14 }).map((parts) => parts.join(""));
  const commanding = fc
    .tuple(fc.constantFrom("", "/review ", `${MENTIONS[0]} review `), comment)
    .map((p) => p.join(""));

  test("the webhook lets every command through, and a threshold is in range", () => {
    const holds = (body: string) => {
      const command = parse(body);
      if (command) expect(mayHoldCommand(body)).toBe(true);
      if (command?.verb === "review") expect([null, ...Array(101).keys()]).toContain(command.options.threshold);
    };
    fc.assert(fc.property(commanding, holds), RUNS);
  });

  test("quoting or fencing it leaves no command", () => {
    const holds = (body: string) => {
      const fence = "`".repeat(body.length + 3);
      const quoted = body.split(/\r\n|[\r\n]/).map((line) => `> ${line}`);
      expect([parse(quoted.join("\n")), parse(`${fence}\n${body}\n${fence}`)]).toEqual([null, null]);
    };
    fc.assert(fc.property(commanding, holds), RUNS);
  });
});

test("options mean the same in any order, case and spelling", () => {
  const MEANINGS: [string, object][] = [
    ["all", { depth: "all" }],
    ["summary", { summary: true }],
    ["no-second-opinion", { secondOpinion: false }],
    ["threshold 85", { threshold: 85 }],
    ["plan 2026/1.2", { plan: "2026/1.2" }],
  ];
  const spelling = fc.tuple(fc.constantFrom("", "--", "–"), fc.constantFrom(" ", "  ", "\u00a0", "\t"), fc.boolean());
  const holds = (chosen: typeof MEANINGS, [dashes, space, shouts]: [string, string, boolean]) => {
    const body = ["/review", ...chosen.map(([words]) => dashes + words)].join(" ").replaceAll(" ", space);
    const options = Object.assign({}, ...chosen.map(([, meaning]) => meaning));
    expect(parse(shouts ? body.toUpperCase() : body)).toEqual(review(options));
  };
  fc.assert(fc.property(fc.shuffledSubarray(MEANINGS), spelling, holds), RUNS);
});
