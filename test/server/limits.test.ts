import { describe, expect, test } from "vitest";
import { MAX_WEBHOOK_BYTES } from "../../src/server/app.ts";
import { COMMANDS_PER_MINUTE, MAX_COMMENT_LENGTH, MAX_WAITING } from "../../src/server/queue.ts";
import type { GitRepository } from "../sandbox/git-repository.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { openShop, repositoryWith } from "./fixture.ts";
import { reviewWith } from "./shop.ts";
import { createWorld, shownOn } from "./world.ts";

const many = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, i) => make(i));

async function review(host, repository: GitRepository, respond = () => reviewWith([])) {
  const world = createWorld(host, { repository });
  const mergeRequest = world.fake.open({ source: "feature" });
  world.model.respond = respond;
  await world.play(mergeRequest.opened);
  expect([...world.fake.violations, ...world.model.violations]).toEqual([]);
  return { ...world, report: shownOn(mergeRequest).report.replaceAll("\\", "") };
}

const overSized = repositoryWith(
  {
    ".mergejury.yml": `max_files: 2\nignore: ["${"x".repeat(501)}", "${"{a,b}".repeat(7)}"]\n`,
    "CLAUDE.md": `- ${"Be brief. ".repeat(500)}\n\n${many(21, (i) => `@docs/rule${i}.md`).join("\n")}\n`,
    "AGENTS.md": `- Be kind.\n\n${"\n".repeat(70_000)}`,
    ...Object.fromEntries(many(21, (i) => [`docs/rule${i}.md`, `- Rule ${i}.\n`])),
    ...Object.fromEntries(many(101, (i) => [`.mergejury/rules/${i}.md`, `- Check ${i}.\n`])),
  },
  {
    "src/huge.js": "// A line.\n".repeat(100_000),
    "src/wide.js": `export const all = [${"1,".repeat(5000)}];\n`,
    "src/a.js": "export const a = 1;\n",
    "src/b.js": "export const b = 1;\n",
  },
);

const bulky = repositoryWith(
  { ".mergejury.yml": "max_files: 1\n" },
  Object.fromEntries(many(10, (i) => [`notes/${i}.txt`, `${i} ${"word ".repeat(80)}\n`.repeat(2300)])),
);

describe.each(HOSTS)("$name", (host) => {
  test("a webhook of 8 MB is taken, and one byte more is refused, with or without its length", async () => {
    const { worker, mergeRequest } = openShop(host);
    const { path, headers, body } = mergeRequest.opened;
    const over = body.padEnd(MAX_WEBHOOK_BYTES + 1);
    const answers = [
      await worker.fetch(path, { method: "POST", headers, body: new Blob([over]).stream(), duplex: "half" }),
      await worker.deliver({ path, headers: { ...headers, "content-length": String(over.length) }, body: over }),
      await worker.deliver({ path, headers, body: over.slice(0, -1) }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([413, 413, 202]);
    expect(await answers[0].json()).toEqual({ error: "The body is over 8 MB." });
  });

  test("commands are bounded for each person and minute, in all, and in length", async () => {
    const { worker, mergeRequest } = openShop(host);
    const say = async (role, text = "/review help") => (await worker.deliver(mergeRequest.comment(role, text))).json();
    const flood = async () => {
      for (let said = 0; said < COMMANDS_PER_MINUTE; said++) expect(await say("outsider")).toHaveProperty("accepted");
    };
    expect(await say("member", `${"a".repeat(MAX_COMMENT_LENGTH)}\n/review`)).toHaveProperty("ignored");
    await flood();
    expect(await say("outsider")).toEqual({ ignored: "Over 20 commands in a minute. Wait, then repeat it." });
    for (let waiting = COMMANDS_PER_MINUTE; waiting < MAX_WAITING; waiting += COMMANDS_PER_MINUTE) {
      worker.skippedMs += 61_000;
      await flood();
    }
    expect(await say("member")).toEqual({ ignored: "100 commands are waiting. Repeat it when they are done." });
    expect((await worker.deliver(mergeRequest.opened)).status).toBe(202);
  });

  test("each file, glob, rule and import that is past a limit is named in the report", async () => {
    const { report } = await review(host, overSized);
    const said = [
      /huge\.js.*over 1 MB|over 1 MB.*huge\.js/,
      /wide\.js.*minified|minified.*wide\.js/,
      /over max_files \(2\)/,
      /over 500 characters long/,
      /over 64 patterns/,
      /this rule is cut at 4000 characters/i,
      /Only its first 64 KB are read/,
      /imports stop at 20 files and 5 levels/,
      /there are over 100 rule files/,
      /Complete: false/,
    ];
    expect(said.filter((pattern) => !pattern.test(report))).toEqual([]);
  });

  test("past 8 MB of text, the rest of a change is listed as not reviewed", async () => {
    const { report } = await review(host, bulky);
    expect(report).toContain("not reviewed: the whole change is over 8 MB");
    expect(report).toContain("Complete: false");
  });
});

describe("on either host", () => {
  const [host] = HOSTS;

  test.each([
    ["over 64 KB", `threshold: 80\n# ${"x".repeat(66_000)}\n`],
    ["nested over 8 deep", `auto: ${"[".repeat(9)}${"]".repeat(9)}\n`],
  ])("settings that are %s are named, and the review runs", async (words, text) => {
    const { report } = await review(host, repositoryWith({ ".mergejury.yml": text }, {}));
    expect(report).toContain(words);
    expect(report).toContain("Complete: true");
  });

  test("a tool's input and output are bounded, and so are its turns", async () => {
    const repository = repositoryWith({ "long.txt": `${"word ".repeat(200)}\n${"word\n".repeat(900)}` }, {});
    const tools = [
      { name: "search", input: { query: "x".repeat(201) } },
      { name: "search", input: { query: "word", glob: "{a,b}".repeat(7) } },
      { name: "search", input: { query: "word" } },
      { name: "read_file", input: { path: "long.txt" } },
    ];
    const { model } = await review(host, repository, ({ body }) => (body.tool_choice ? reviewWith([]) : { tools }));
    const asked = model.requests.filter(({ role }) => role === "security");
    const [longQuery, wideGlob, matches, file] = asked[1].toolResults;
    expect(asked).toHaveLength(6);
    expect([longQuery, wideGlob]).toEqual(Array(2).fill(expect.stringContaining("200")));
    expect(matches.match(/^(long\.txt:| )\d+\b.*word/gm)).toHaveLength(50);
    expect(file.match(/^ *\d+\b.*word/gm)).toHaveLength(600);
    expect(Math.max(...file.split("\n").map(({ length }) => length))).toBeLessThan(520);
  });
});
