import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { anchorAt, isOnSide, lineNumber } from "../../src/domain/change.ts";
import { renderThread } from "../../src/report/markdown/thread.ts";
import { makeSafe } from "../../src/report/safe-text/exit.ts";
import { sampleFinding, sampleResult } from "../report/sample.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { awkwardLine, bytesOf, commitsOf, generateFiles } from "./generated-files.ts";
import { connect, numbered, repositoryWith } from "./harness.ts";

const SEED = 20_261;
const generated = generateFiles(SEED, 70);
const { repository, base, head } = repositoryWith(...commitsOf(generated));
const revision = { base, head };

const savedAs = ({ path, oldPath }, side) =>
  generated.find((file) => (side === "new" ? file.path === path : file.oldPath === oldPath))[side];

/** Each side of each hunk, as the numbers of its lines. */
function runsOf(files) {
  const run = (file, { lines }, side) => {
    const numbers = lines.filter((line) => isOnSide(line, side)).map((line) => lineNumber(line, side));
    return numbers.length > 0 ? [{ file, side, numbers, saved: savedAs(file, side) }] : [];
  };
  return files.flatMap((file) => file.hunks.flatMap((hunk) => [...run(file, hunk, "new"), ...run(file, hunk, "old")]));
}

const rangeIn = (runs) =>
  fc.tuple(fc.constantFrom(...runs), fc.nat(), fc.nat(4)).map(([run, first, more]) => {
    const start = run.numbers[first % run.numbers.length];
    return { ...run, start, end: Math.min(start + more, run.numbers.at(-1)) };
  });

describe.each(HOSTS)("positions on $name", (host) => {
  async function open() {
    const world = connect(host, { repository });
    const runs = runsOf((await world.mergeRequest.change(revision)).files);
    // GitLab takes UTF-16 for binary, and has no line there to put a thread on.
    const isPlaceable = ({ saved }) => host.name !== "gitlab" || saved.encoding !== "utf-16";
    return { ...world, runs, placeable: runs.filter(isPlaceable) };
  }

  async function post({ mergeRequest, remote }, body, anchor, at = revision) {
    const { threadId } = await mergeRequest.post(body, { kind: "inline", revision: at, anchor });
    return remote.threads().find(({ id }) => id === threadId);
  }

  async function suggest(world, file, start, end, replacement, at = revision) {
    const finding = sampleFinding({ path: file.path, lines: { side: "new", start, end }, replacement });
    const page = { traits: world.mergeRequest.traits, repositoryUrl: world.fake.projectUrl };
    const body = makeSafe(renderThread(finding, sampleResult(), page), []);
    const { id, comments } = await post(world, body, anchorAt(file, "new", start, end), at);
    return /^`+suggestion/m.test(comments[0].body) ? world.remote.applySuggestion(id) : null;
  }

  it("numbers every line of the diff as the file does", async () => {
    const { runs } = await open();
    expect(new Set(runs.map(({ file, saved }) => `${file.status} ${saved.encoding}`)).size).toBeGreaterThanOrEqual(10);
    for (const { file, side, numbers, saved } of runs) {
      const texts = numbers.map((number) => anchorAt(file, side, number, number).start.text);
      expect(texts).toEqual(saved.lines.slice(numbers[0] - 1, numbers.at(-1)));
    }
  });

  it("puts a thread on every added, removed and unchanged line", async () => {
    const world = await open();
    for (const { file, side, numbers, saved } of world.placeable) {
      for (const number of numbers) {
        const anchor = anchorAt(file, side, number, number);
        if (side === "old" && anchor.start.kind === "context") continue;
        const thread = await post(world, "Look", anchor);
        expect(thread.anchor).toEqual({
          path: file.path,
          side,
          start: number,
          end: number,
          text: [saved.lines[number - 1]],
        });
        world.remote.deleteThread(thread.id);
      }
    }
  });

  it("puts a thread on any range of either side", async () => {
    const world = await open();
    const property = fc.asyncProperty(rangeIn(world.placeable), async ({ file, side, start, end, saved }) => {
      const anchor = anchorAt(file, side, start, end);
      // Unchanged lines are on both sides, and a host may show them on either.
      fc.pre(side === "new" || anchor.start.kind === "removed" || anchor.end.kind === "removed");
      const text = saved.lines.slice(start - 1, end);
      expect((await post(world, "Look", anchor)).anchor).toEqual({ path: file.path, side, start, end, text });
    });
    await fc.assert(property, { seed: SEED, numRuns: 150 });
  });

  it("offers every harmless suggestion, and each gives exactly the intended file", async () => {
    const world = await open();
    const ranges = rangeIn(world.placeable.filter(({ side }) => side === "new"));
    let applied = 0;
    const property = fc.asyncProperty(ranges, fc.array(awkwardLine, { maxLength: 3 }), async (range, texts) => {
      const { file, start, end, saved } = range;
      const replacement = texts.join("\n");
      const lines = saved.lines.toSpliced(start - 1, end - start + 1, ...(replacement ? texts : []));
      fc.pre(lines.join("\n") !== saved.lines.join("\n"));
      const result = await suggest(world, file, start, end, replacement);
      const mayBeWithheld =
        !replacement.trim() ||
        (saved.ending === "\r\n" && texts.length > 1) ||
        saved.encoding === "utf-16" ||
        (saved.encoding !== "utf-8" && start === 1);
      if (!result && mayBeWithheld) return;
      applied++;
      // Deleting the last lines leaves the line before them its ending.
      const finalNewline = saved.finalNewline || (!replacement && end === saved.lines.length);
      expect(result?.toString("latin1")).toBe(bytesOf({ ...saved, lines, finalNewline }).toString("latin1"));
    });
    await fc.assert(property, { seed: SEED, numRuns: 200 });
    expect(applied).toBeGreaterThan(50);
  });

  it("replaces 3 CRLF lines with a shorter one that holds an emoji", async () => {
    const text = numbered(5, "😀 a long line").replaceAll("\n", "\r\n");
    const { repository, ...at } = repositoryWith({ "kept.txt": "" }, { "a.cs": text });
    const world = connect(host, { repository });
    const [file] = (await world.mergeRequest.change(at)).files;
    const result = await suggest(world, file, 2, 4, "\t🎉", at);
    expect(result.toString()).toBe("😀 a long line 1\r\n\t🎉\r\n😀 a long line 5\r\n");
  });
});
