import { expect, it } from "vitest";
import { levelsOf, lines } from "./scenario.ts";

const TESTED = { "test/a.test.ts": "a\n" };
const levels = (before, ...rest) => levelsOf("tests-missing", { ...TESTED, ...before }, ...rest);

it("blocks from 20 lines of logic, over all files", async () => {
  expect(await levels({}, { "a.ts": lines(10), "b.ts": lines(10) })).toBe("block");
  expect(await levels({}, { "a.ts": lines(19) })).toBe("");
});

it("needs a repository that has tests, which a partial listing may not show", async () => {
  expect(await levelsOf("tests-missing", {}, { "a.ts": lines(30) })).toBe("");
  expect(await levels({}, { "a.ts": lines(30) }, { listed: [] })).toBe("block");
  const monorepo = [{ "packages/cart/tests/a.ts": "a\n" }, { "packages/cart/src/a.ts": lines(30) }, { listed: [] }];
  expect(await levelsOf("tests-missing", ...monorepo)).toBe("block");
});

it.each([
  ["test/a.test.ts", "b\n"],
  ["shop/tests_e2e/cart.py", "b\n"],
  ["shop/e2e_test_cart.py", "b\n"],
  ["Shop.Tests/Cart.cs", "b\n"],
  ["b.rs", "#[test]\nfn adds() {}\n"],
  ["b.py", '"""\n>>> add(1, 2)\n3\n"""\n'],
])("is content with a test in %s", async (path, text) => {
  expect(await levels({}, { "a.ts": lines(30), [path]: text })).toBe("");
});

it("tells an edit inside a Rust test module from one above it", async () => {
  const module = (count) => `#[cfg(test)]\nmod tests {\n${lines(count, (index) => `check(${index});`)}}\n`;
  const before = { "a.rs": module(20) };
  expect(await levelsOf("tests-missing", before, { "a.rs": lines(30) + module(21) })).toBe("");
  expect(await levelsOf("tests-missing", before, { "a.rs": lines(30) + module(20) })).toBe("block");
});

it.each([
  "a.md",
  "docs/conf.py",
  "a.yml",
  "vite.config.ts",
  "examples/a.ts",
  "benches/a.rs",
  "scripts/a.py",
  "a.sh",
  "a.d.ts",
  "vendor/a.go",
])("finds no logic in %s", async (path) => expect(await levels({}, { [path]: lines(30) })).toBe(""));

it.each([
  ["line comments", "a.ts", lines(30, (index) => `// ${index}`)],
  ["hash comments", "a.rb", lines(30, (index) => `# ${index}`)],
  ["a block comment", "a.c", `/*\n${lines(30)}*/\n`],
  ["a documentation string", "a.py", `"""\n${lines(30)}"""\n`],
  ["blank lines", "a.ts", "\n".repeat(30)],
  ["lone brackets", "a.ts", "});\n".repeat(30)],
  ["lone arguments", "a.py", lines(30, (index) => `    name${index},`)],
  ["a list of strings", "a.py", lines(30, (index) => `    "name${index}",`)],
  ["literal properties", "a.ts", lines(30, (index) => `  margin${index}: "${index}px",`)],
  ["markup", "a.tsx", lines(30, (index) => (index % 2 ? `<Row id={ids.n${index}}>Hi</Row>` : `  width="${index}"`))],
  ["template strings", "a.ts", lines(30, (at) => `  hi${at}: (name: string) => \`Hallo $\{name} (${at})\`,`)],
  [
    "functions that are one text",
    "a.ts",
    lines(30, (at) => `export const hi${at} = (n: string): string => \`Hallo\`;`),
  ],
  ["Kotlin texts", "a.kt", lines(30, (at) => `  override fun hi${at}(name: String) = "Hallo $name"`)],
  ["tagged templates", "a.ts", lines(30, (at) => `const Row${at} = styled.div\`color: red;\`;`)],
  ["frozen texts", "a.rb", lines(30, (at) => `  PAY_${at} = "Pay".freeze`)],
  ["Go's error values", "a.go", lines(30, (at) => `var Err${at} = errors.New("unpaid")`)],
  ["a long template string", "a.ts", `const help = \`\n${lines(30)}\`;\n`],
  ["a raw string", "a.go", `const help = \`\n${lines(30)}\`\n`],
  ["a long Rust string", "a.rs", `const HELP: &'static str = r#"\n${lines(30)}"#;\n`],
  ["a heredoc", "a.rb", `HELP = <<~TEXT\n${lines(30)}TEXT\n`],
  ["a PHP table of texts", "a.php", lines(30, (at) => `  'key${at}' => 'Pay (now) if ${at}',`)],
  ["texts that are looked up", "a.java", lines(30, (at) => `  case KEY_${at}: return "Pay ${at}";`)],
  ["texts that are collected", "b.java", lines(30, (at) => `  texts.put("key${at}", "Pay");`)],
  ["marked texts", "a.py", lines(30, (at) => `LABEL_${at} = _("Pay ${at}")`)],
  ["prose in markup", "a.tsx", lines(30, (at) => `  if you don't pay (in ${at} days) or call, we write`)],
  ["constants", "a.java", lines(30, (at) => `  public static final String KEY_${at} = "a" + "b";`)],
  ["an interface", "a.ts", `export interface Shop {\n${lines(30, (at) => `  pay${at}(sum: number): void`)}}\n`],
  ["a Go interface", "a.go", `type Shop interface {\n${lines(30, (at) => `\tPay${at}(sum int) error`)}}\n`],
  ["a Rust enum", "a.rs", `pub enum Event {\n${lines(30, (at) => `    Paid${at}(Sum),`)}}\n`],
  ["prototypes", "a.h", lines(30, (at) => `int pay${at}(struct order *order);`)],
  ["typed fields", "a.py", `class Order(Model):\n${lines(30, (at) => `    sum${at}: int | None = None`)}`],
  ["properties", "a.cs", lines(30, (at) => `  public int Sum${at} { get; set; }`)],
  ["accessors", "a.java", lines(30, (at) => `  public int getSum${at}() {\n    return sum${at};\n  }`)],
  ["imports", "a.ts", lines(30, (index) => `import "./${index}.ts";`)],
])("finds no logic in %s", async (_, path, text) => {
  expect(await levels({}, { [path]: text })).toBe("");
});

it("counts markup that calls or decides, and a property that is computed", async () => {
  expect(await levels({}, { "a.tsx": lines(20, (index) => `<Row onClick={() => pay(${index})} />`) })).toBe("block");
  expect(await levels({}, { "a.ts": lines(20, (index) => `  fee${index}: price * ${index},`) })).toBe("block");
});

it("does not count code that only moved", async () => {
  expect(await levels({ "a.ts": lines(30) }, { "a.ts": "", "b.ts": lines(30).replaceAll("const", "  const") })).toBe(
    "",
  );
});

it("does not count lines that were only edited, but counts those that replace other code", async () => {
  const before = { "a.ts": lines(30) };
  expect(await levels(before, { "a.ts": lines(30).replaceAll(");", ") as number;") })).toBe("");
  expect(await levels(before, { "a.ts": lines(30, (index) => `if (isDue(${index})) pay();`) })).toBe("block");
});

it("lets a removed line stand for one added line only", async () => {
  const calls = (count, word) => lines(count, (index) => `await store.${word}(order, ${index});`);
  expect(await levels({ "a.ts": calls(5, "put") }, { "a.ts": calls(24, "save") })).toBe("");
  expect(await levels({ "a.ts": calls(5, "put") }, { "a.ts": calls(25, "save") })).toBe("block");
});

it("sees that a hunk starts inside a string", async () => {
  const help = (count) => `const help = \`\n${lines(count)}\`;\n`;
  expect(await levels({ "a.ts": help(10) }, { "a.ts": help(40) })).toBe("");
  expect(await levels({ "a.ts": help(10) }, { "a.ts": help(10) + lines(20, (at) => `pay(${at});`) })).toBe("block");
});

it.each([
  ["a.ts", "const quote = /[`'\"]/;\n", "total += fee;"],
  ["a.py", "", "total = price * count"],
  ["a.go", "", "total := price"],
  ["a.rb", "", "redirect_to order"],
  ["a.rs", "", "fn pay<'a>(order: &'a Order) {"],
  ["a.java", "", "return pay(order);"],
  ["a.c", "", "else pay(order);"],
])("finds the logic in %s", async (path, start, line) => {
  expect(await levels({}, { [path]: start + lines(20, () => line) })).toBe("block");
});
