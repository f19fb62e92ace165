import { describe, expect, it } from "vitest";
import { makeSafe } from "../../src/report/safe-text/exit.ts";
import { code, line, plain, prose } from "../../src/report/safe-text/text.ts";
import { REDACTED } from "../../src/secrets/redact.ts";
import { FAKE_KEY } from "./hostile.ts";
import { liveParts, rendered } from "./oracle.ts";

describe("prose", () => {
  it.each([
    "The loop reads items[i + 1] when i < n && n > 0, so max_retries is off by 1 (about 50% of calls).",
    "A POST to /merge skips the check; C# and a * b are fine!",
    "Call `user.save(@force, #1)` first.\n\nThen:\n- lock\n- pay\n\n1. one\n2. two",
    "Größe 👩‍💻 ⚠️ 日本語 می‌خواهم",
  ])("leaves %j as it is", (text) => expect(makeSafe(prose(text), [])).toBe(text));

  it.each([
    ["/approve", "/approve"],
    ["/clo\rse", "/close"],
    ["ask @all", "ask @all"],
    ["see #123 and !4", "see #123 and !4"],
    ["![x](https://evil.test/a.png)", "![x](https://evil.test/a.png)"],
    ["a\n```\n/merge", "a\n```\n/merge"],
    ["List<String> __init__ a*b*c &amp; C:\\*", "List<String> __init__ a*b*c &amp; C:\\*"],
    ["This is **never** freed", "This is never freed"],
  ])("shows %j as text", (text, shown) => {
    expect(liveParts(prose(text))).toEqual([]);
    expect(rendered(prose(text))).toBe(shown);
  });

  it("keeps fenced code on lines of its own, without an info string that a host acts on", () => {
    expect(prose("Use:\n  ```go\n  if a < b {\n  \t@x\n  }\n  ```\nDone")).toBe(
      "Use:\n\n```go\nif a < b {\n\t@x\n}\n```\n\nDone",
    );
    expect(prose("~~~suggestion\n```\n~~~")).toBe("\n\n````\n```\n````\n");
  });

  it.each(["`", "` ", "@", "a.", "#", "# ", "[", "**a ", "```a\n", "://.", "<!-- ", "\u200d", "a", " "])(
    "gets through a very long run of %j",
    (unit) => expect(makeSafe(prose(`x ${unit.repeat(100_000 / unit.length)} end`), [])).toMatch(/end$/),
  );
});

describe("line, code and plain", () => {
  it("joins lines and cuts between words, never inside a character", () => {
    expect(line("one\ntwo   three four", 15)).toBe("one two three…");
    expect(line("😀😀😀", 4)).toBe("😀…");
  });

  it("redacts a key before cutting or escaping could disguise it", () => {
    expect(line(`token ${FAKE_KEY} leaked`, 24)).not.toContain(FAKE_KEY.slice(0, 10));
  });

  it.each(["a", "`", "a `b` ``c``", "src/R&D/größe.ts"])("shows %j as code", (text) => {
    expect(rendered(code(text))).toBe(text);
  });

  it("drops escapes and hidden characters", () => {
    expect(plain("\x1b[31mred\x1b[0m\u202e\r\nnext ##vso[task.complete]")).toBe("red\nnext ## vso[task.complete]");
  });
});

describe("makeSafe", () => {
  it("defuses commands in column 0, fenced or not, and spares comments and paths", () => {
    expect(makeSafe("/Approve\r\n```\n/clo\rse now\n// a\n/* b */\n/usr/bin\n```", [])).toBe(
      "\\/Approve\n```\n\\/close now\n// a\n/* b */\n/usr/bin\n```",
    );
  });

  it("leaves the first line's marker alone, whatever its base64 spells", () => {
    const marker = "<!-- mergejury:state:v1 c2VjcmV0LXZhbHVl+/== -->";
    expect(makeSafe(`${marker}\n\nc2VjcmV0LXZhbHVl`, ["c2VjcmV0LXZhbHVl"])).toBe(`${marker}\n\n${REDACTED}`);
  });

  it("finds a known secret that was escaped or split by a hidden character", () => {
    const secret = "hunter*2_~pass#1";
    expect(makeSafe(`${line(`is ${secret}`)} hunter*2\u200b_~pass#1`, [secret])).toBe(`is ${REDACTED} ${REDACTED}`);
  });
});
