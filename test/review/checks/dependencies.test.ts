import { describe, expect, it } from "vitest";
import { hitsOf, levelsOf, scenario } from "./scenario.ts";

const npm = (dependencies, rest = {}) => JSON.stringify({ ...rest, dependencies }, null, 2);
const packages = (entries) => npm(Object.fromEntries(entries));
const listing =
  (start, row, end = "") =>
  (entries) =>
    `${start}\n${entries.map(row).join("\n")}\n${end}\n`;
const [ONE, TWO, RAISED] = [
  [["one", "1.0"]],
  [
    ["one", "1.0"],
    ["two", "1.0"],
  ],
  [["one", "2.0"]],
];

describe.each([
  ["package.json", "package-lock.json", packages],
  ["package.json", "yarn.lock", (entries) => `\uFEFF${packages(entries).replaceAll("\n", "\r\n")}`],
  ["package.json", "pnpm-lock.yaml", packages],
  ["Cargo.toml", "Cargo.lock", listing("[dependencies]", ([name, range]) => `${name} = { version = "${range}" }`)],
  ["Cargo.toml", "Cargo.lock", listing("", ([name, range]) => `[dev-dependencies.${name}]\nversion = "${range}"`)],
  ["go.mod", "go.sum", listing("module a.io/a\nrequire (", ([name, range]) => `\tb.io/${name} v${range}.0`, ")")],
  ["pyproject.toml", "poetry.lock", listing("[tool.poetry.dependencies]", ([name, range]) => `${name} = "^${range}"`)],
  [
    "pyproject.toml",
    "uv.lock",
    listing("[project]\ndependencies = [", ([name, range]) => `"${name}[a]>=${range}", # [`, "]"),
  ],
  ["Gemfile", "Gemfile.lock", listing("", ([name, range]) => `gem '${name}', '~> ${range}'`)],
  [
    "composer.json",
    "composer.lock",
    listing('{"require": {"php": "8"', ([name, range]) => `,"a/${name}": "${range}"`, "}}"),
  ],
  [
    "A.csproj",
    "packages.lock.json",
    listing("", ([name, range]) => `<PackageReference Include="${name}" Version="${range}" />`),
  ],
])("%s with %s", (manifest, lock, write) => {
  const levels = (from, to, more = {}) =>
    levelsOf("lockfile", { [manifest]: write(from), [lock]: "a\n" }, { [manifest]: write(to), ...more });

  it("blocks an addition, and flags a range", async () => {
    expect([await levels(ONE, TWO), await levels(ONE, RAISED)]).toEqual(["block", "flag"]);
  });

  it("is quiet when the lock file changed, or there is none", async () => {
    expect(await levels(ONE, TWO, { [lock]: "b\n" })).toBe("");
    expect(await levelsOf("lockfile", { [manifest]: write(ONE) }, { [manifest]: write(TWO) })).toBe("");
  });

  it("calls only a gained entry a new dependency", async () => {
    const after = (entries) => levelsOf("new-dependency", { [manifest]: write(ONE) }, { [manifest]: write(entries) });
    expect([await after(TWO), await after(RAISED)]).toEqual(["flag", ""]);
  });
});

describe("lockfile", () => {
  it.each([
    ["scripts", npm({}, { scripts: { build: "tsc" } })],
    ["peers", npm({}, { peerDependencies: { one: "1" } })],
    ["a manifest that is not JSON", "{"],
  ])("passes over %s", async (_, text) => {
    expect(await levelsOf("lockfile", { "package.json": npm({}), "yarn.lock": "" }, { "package.json": text })).toBe("");
  });

  it.each([
    [
      "package.json",
      packages(ONE),
      { "package-lock.json": "{}", "package.json": npm({}, { workspaces: ["./libs/*"] }) },
    ],
    ["package.json", packages(ONE), { "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages:\n  - 'libs/*'\n" }],
    [
      "Cargo.toml",
      '[dependencies]\none = "1"\n',
      { "Cargo.lock": "", "Cargo.toml": '[workspace]\nmembers = ["libs/*"]\n' },
    ],
  ])("holds only a workspace's members to its lock file: %s", async (name, text, root) => {
    expect(await levelsOf("lockfile", root, { [`libs/a/${name}`]: text })).toBe("block");
    expect(await levelsOf("lockfile", root, { [`libs/a/${name}`]: text }, { listed: [] })).toBe("block");
    expect(await levelsOf("lockfile", root, { [`site/${name}`]: text })).toBe("");
  });

  it("is not content with another package's lock file", async () => {
    const edits = { "a/package.json": packages(ONE), "b/yarn.lock": "b\n" };
    expect(await levelsOf("lockfile", { "a/yarn.lock": "", "b/yarn.lock": "" }, edits)).toBe("block");
  });

  it("is content with a checksum that go.sum already has", async () => {
    const before = { "go.mod": "module a.io/a\n", "go.sum": "b.io/b v1.0.0 h1:a\n" };
    expect(await levelsOf("lockfile", before, { "go.mod": "module a.io/a\nrequire b.io/b v1.0.0\n" })).toBe("");
  });
});

describe("new-dependency", () => {
  const repository = {
    "package.json": npm({ hono: "4", "@types/mdast": "4" }),
    "tsconfig.json": '{"paths": {"@core/*": ["lib/*"]}}',
    "requirements.txt": "PyYAML\nPillow\nscikit-learn\n",
    "go.mod": "module a.io/shop\nrequire b.io/log v1.0.0\n",
    "src/billing/a.py": "",
  };

  it.each([
    ["requirements.txt", "flag", `${repository["requirements.txt"]}httpx==1\n`],
    ["pom.xml", "flag", "<dependency><artifactId>guava</artifactId></dependency>"],
    ["build.gradle", "flag", "implementation 'a.b:c:1'"],
    ["pubspec.yaml", "flag", "dependencies:\n  http: ^1.0.0\n"],
    ["libs/package.json", "", npm({ core: "workspace:*" })],
    ["libs/go.mod", "", "require c.io/c v1.0.0 // indirect\n"],
    ["a.ts", "flag", 'import pad from "left-pad";'],
    ["a.js", "flag", "const pad = require('@left/pad/fp');"],
    ["a.ts", "", 'import "hono/jsx";\nimport "fs";\nimport "node:test";\nimport type { A } from "mdast";'],
    ["a.ts", "", 'import "./b.ts";\nimport "@/b";\nimport "@core/b";\nimport "src/billing";\n// import "left-pad";'],
    ["a.py", "flag", "from httpx import get"],
    ["a.py", "", "import os.path\nimport yaml\nfrom PIL import Image\nimport sklearn\nimport billing\nfrom . import b"],
    ["a.go", "flag", 'import (\n\tid "c.io/uuid"\n)'],
    ["a.go", "", 'import (\n\t"net/http"\n\t"a.io/shop/cart"\n\t"b.io/log/json"\n)'],
  ])("%s gives '%s' for %j", async (path, level, text) => {
    expect(await levelsOf("new-dependency", repository, { [path]: text })).toBe(level);
  });

  it("names a package once when the change both declares and imports it", async () => {
    const edits = { "package.json": npm({ pad: "1" }), "a.ts": 'import "pad";' };
    expect(await hitsOf(scenario({ "package.json": npm({}) }, edits))).toMatchObject([
      { message: "New dependencies: pad", spots: [{ path: "package.json", line: 3 }] },
    ]);
  });

  it("judges no import without a manifest or a whole listing", async () => {
    expect(await levelsOf("new-dependency", {}, { "a.py": "import httpx" })).toBe("");
    expect(
      await levelsOf("new-dependency", repository, { "a.py": "import httpx" }, { listed: ["requirements.txt"] }),
    ).toBe("");
  });
});
