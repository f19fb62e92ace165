import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fixList } from "../../src/report/formats/fix-entries.ts";
import { toJson } from "../../src/report/formats/json.ts";
import { toSarif } from "../../src/report/formats/sarif.ts";
import { extractFixList, renderFixList } from "../../src/report/markdown/fix-list.ts";
import { renderReport } from "../../src/report/markdown/report.ts";
import { renderThread } from "../../src/report/markdown/thread.ts";
import { makeSafe } from "../../src/report/safe-text/exit.ts";
import { code, line, plain, prose } from "../../src/report/safe-text/text.ts";
import { FAKE_KEY, hostileFinding, hostileResult, hostileText } from "./hostile.ts";
import { liveParts, parseFixList } from "./oracle.ts";
import { samplePage, sampleResult } from "./sample.ts";

const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);
const page = samplePage();
const check = (runs: number, property) => fc.assert(property, { seed: 8, numRuns: runs * SCALE });

describe("the oracle", () => {
  it.each([
    ...["/approve", "hi @all", "&#64;all", "see #1", "![a](b)", "[a](https://evil.test)", "<b>x</b>", "# Title"],
    ...["```\nopen", "a | b\n--|--", "www.evil.test", "deadbeef12", "\x1b[0m", "</details>", "[a]: b"],
  ])("objects to %j", (body) => expect(liveParts(body)).not.toEqual([]));
});

describe("hostile text", () => {
  it("stays text alone, after a label, in a list and in a fold", () => {
    const property = fc.property(hostileText, hostileText, (first, second) => {
      const body = [
        prose(first),
        `**Label:** ${prose(first)} ${line(second)}`,
        `- ${prose(second).trim().replaceAll("\n", "\n  ")}\n- ${line(first, 12)} ${code(second)}`,
        `<details>\n<summary>More</summary>\n\n${prose(first + second, 40)}\n\n</details>`,
      ].join("\n\n");
      expect(liveParts(makeSafe(body, []))).toEqual([]);
    });
    check(500, property);
  });

  it("is made safe once and for all, and reaches no terminal", () => {
    const property = fc.property(hostileText, (text) => {
      const safe = makeSafe(text, []);
      expect(makeSafe(safe, [])).toBe(safe);
      expect(safe + plain(text)).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
    });
    check(400, property);
  });

  it("does nothing in a thread", () => {
    const property = fc.property(hostileFinding, (finding) => {
      const body = makeSafe(renderThread(finding, sampleResult(), page), []);
      expect(liveParts(body)).toEqual([]);
      expect(body).not.toContain(FAKE_KEY);
    });
    check(100, property);
  });

  it("does nothing in a report, and leaves its FIX_LIST exact", () => {
    const property = fc.property(hostileResult, (result) => {
      const body = makeSafe(renderReport({ result, notice: null, progress: null }, page), []);
      expect(liveParts(body)).toEqual([]);
      expect(body.split("## FIX_LIST")).toHaveLength(2);
      expect(body).not.toMatch(/^(?:\W*)Merge gate: ✅/m);
      expect(extractFixList(body)).toBe(renderFixList(result));
      expect(parseFixList(body, "1.1")).toEqual(fixList(result));
      expect(body + JSON.stringify([toJson(result), toSarif(result, "1.0.0")])).not.toContain(FAKE_KEY);
    });
    check(50, property);
  });

  it("does nothing in a report that is cut short or still in progress", () => {
    const property = fc.property(hostileResult, fc.integer({ min: 1000, max: 5000 }), (result, room) => {
      const body = makeSafe(renderReport({ result, notice: null, progress: null }, page, room), []);
      expect(body.length).toBeLessThanOrEqual(room);
      expect(liveParts(body)).toEqual([]);
      expect(parseFixList(body)).toBeInstanceOf(Array);
      const progress = { route: result.route, head: result.revision.head, reviewers: result.reviewers };
      expect(liveParts(makeSafe(renderReport({ result, notice: null, progress }, page), []))).toEqual([]);
    });
    check(30, property);
  });
});
