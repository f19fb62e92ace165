import { expect, test } from "vitest";
import { diffTexts } from "../../src/domain/hunks.ts";
import { enclosingLines } from "../../src/review/plan/enclosing.ts";
import { finding, hear } from "./harness.ts";

const body = (indent, count) => Array.from({ length: count }, (_, index) => `${indent}step${index}();`).join("\n");

/** The first and last line shown around the edit of OLD. */
function around(text) {
  const after = text.replace("OLD", "NEW");
  const lines = after.split("\n");
  const numbers = enclosingLines(lines, diffTexts(text, after)[0]);
  return [numbers[0], numbers.at(-1)].map((number) => lines[number - 1]);
}

test.each([
  [
    "C",
    `int a() {\n}\n\nstatic int\nsum(int a,\n    int b)\n{\n  if (a) {\n#ifdef X\n    OLD;\n#endif\n  }\nfail:\n  end();\n}\nint c;\n`,
    "sum(int a,",
    "}",
  ],
  [
    "Python",
    "class A:\n    def a(self):\n        pass\n\n    def b(\n        self,\n    ):\n        if x:\n            OLD\n        last()\n\n    def c(self):\n        pass\n",
    "    def b(",
    "        last()",
  ],
  [
    "Go",
    "func a() {\n}\nfunc (s *S) b() {\n\tgo func() {\n\t\tOLD()\n\t}()\n\tlast()\n}\nvar c = 1\n",
    "func (s *S) b() {",
    "}",
  ],
  [
    "Java",
    "class A {\n  int a;\n  void b() {\n    try {\n    } catch (E e) {\n      OLD();\n    }\n  }\n  void c() {}\n}\n",
    "  void b() {",
    "  }",
  ],
  ["Ruby", "module M\n  def b\n    OLD\n  end\n  def c\n  end\nend\n", "  def b", "  end"],
  ["a changed signature", "let a;\nfunction b(OLD) {\n  one();\n  two();\n}\nlet c;\n", "function b(NEW) {", "}"],
  ["the top level", "let a;\nlet OLD;\nlet c;\n", "let NEW;", "let NEW;"],
])("the enclosing function is found in %s", (_, text, first, last) => {
  expect(around(text)).toEqual([first, last]);
});

test("the shared diff shows the function, within bounds, and never its neighbours or its keys", async () => {
  const key = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const text = `function far() {\n  other();\n}\nfunction long() {\n${body("  ", 200)}\n  use("${key}");\n${body("  ", 9)}\n  OLD();\n${body("  tail.", 200)}\n}\n`;
  const onContext = finding({ path: "src/a.ts", evidence: "step190();", start_line: 195 });
  const { asked, findings } = await hear(
    { general: [onContext], security: [] },
    { before: { "src/a.ts": text }, edits: { "src/a.ts": text.replace("OLD", "NEW") } },
  );
  const shown = asked("security")[0].text;
  expect(shown).toMatch(/\n4 {3}function long\(\) \{\n\.\.\.\n155 {5}step150\(\);/);
  expect(shown).toContain("214     step8();\n215 -   OLD();\n215 +   NEW();\n216     tail.step0();");
  expect(["far()", "tail.step39", "tail.step40", key].map((part) => shown.includes(part))).toEqual([
    false,
    true,
    false,
    false,
  ]);
  expect(findings).toEqual([]);
});
