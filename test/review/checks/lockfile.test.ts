import { describe, expect, it } from "vitest";
import { hitsOf, levelsOf, scenario } from "./scenario.ts";

const json = (value) => JSON.stringify(value, null, 2);
const each = (names, write) => names.map(write).join("");
const table = (names, value) => Object.fromEntries(names.map((name) => [name, value]));
const node = (names, rest = {}) => json({ ...rest, dependencies: table(names, "^1.0.0") });
const crate = (names) => `[package]\nname = "app"\n[dependencies]\n${each(names, (name) => `${name} = "1"\n`)}`;
const cargoLock = (names) =>
  `[[package]]\nname = "app"\ndependencies = ${json(names)}\n${each(names, (name) => `[[package]]\nname = "${name}"\nversion = "1.4.0"\nsource = "x"\n`)}`;
const project = (names) => `[project]\nname = "app"\ndependencies = ${json(names)}\n`;
const yarn1 = (names) => `# yarn lockfile v1\n\n${each(names, (name) => `"${name}@^1.0.0":\n  version "1.0.0"\n\n`)}`;
const gems = (names) => each(names, (name) => `gem "${name}"\n`);
const gemLock = (names) => `GEM\n  specs:\n\nDEPENDENCIES\n${each(names, (name) => `  ${name}\n`)}`;
const levels = (before, edits) => levelsOf("lockfile", before, edits);

describe.each([
  ["package-lock.json", "package.json", node, (names) => json({ packages: { "": JSON.parse(node(names)) } })],
  ["npm-shrinkwrap.json", "package.json", node, (names) => json({ dependencies: table(names, {}) })],
  ["yarn.lock", "package.json", node, yarn1],
  [
    "yarn.lock",
    "package.json",
    node,
    (names) =>
      `__metadata:\n  version: 8\n\n"app@workspace:.":\n  resolution: "app@workspace:."\n  dependencies:\n${each(names, (name) => `    ${name}: "npm:^1.0.0"\n`)}`,
  ],
  [
    "pnpm-lock.yaml",
    "package.json",
    node,
    (names) =>
      `importers:\n  .:\n    dependencies:\n${each(names, (name) => `      ${name}:\n        specifier: ^1.0.0\n`)}packages:\n  two@1.0.0: {}\n`,
  ],
  ["bun.lock", "package.json", node, (names) => `{"workspaces": {"": ${node(names)},},}`],
  ["Cargo.lock", "Cargo.toml", crate, cargoLock],
  [
    "uv.lock",
    "pyproject.toml",
    project,
    (names) =>
      `[[package]]\nsource = { editable = "." }\n[package.metadata]\nrequires-dist = [${each(names, (name) => `{ name = "${name}" },`)}]\n`,
  ],
  ["Gemfile.lock", "Gemfile", gems, gemLock],
  [
    "packages.lock.json",
    "A.csproj",
    (names) => each(names, (name) => `<PackageReference Include="${name}" />\n`),
    (names) => json({ dependencies: { "net8.0": table(names, { type: "Direct" }) } }),
  ],
  [
    "poetry.lock",
    "pyproject.toml",
    project,
    (names) => each(names, (name) => `[[package]]\nname = "${name}"\n`),
    "flag",
  ],
  [
    "Pipfile.lock",
    "Pipfile",
    (names) => `[packages]\n${each(names, (name) => `${name} = "*"\n`)}`,
    (names) => json({ default: table(names, {}) }),
    "flag",
  ],
  [
    "composer.lock",
    "composer.json",
    (names) =>
      json({
        require: table(
          names.map((name) => `a/${name}`),
          "1",
        ),
      }),
    (names) => json({ packages: names.map((name) => ({ name: `a/${name}` })) }),
    "flag",
  ],
])("%s (%#)", (lock, manifest, write, locked, whenHeld = "") => {
  const [one, two] = [["one"], ["one", "two"]];
  const change = (from, to, held, save = (text) => text) =>
    levels({ [manifest]: save(write(from)), [lock]: save(locked(held)) }, { [manifest]: save(write(to)) });
  const onWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

  it.each([undefined, onWindows])("blocks only while it disagrees with the manifest (%#)", async (save) => {
    expect([await change(one, two, one, save), await change(two, one, two, save)]).toEqual(["block", "block"]);
    expect([await change(one, two, two, save), await change(two, one, one, save)]).toEqual([whenHeld, ""]);
  });
});

describe("Cargo", () => {
  const root = '[workspace]\nmembers = ["app"]\n';
  const before = { "Cargo.toml": root, "app/Cargo.toml": crate(["serde"]), "Cargo.lock": cargoLock(["serde"]) };
  const offering = (range) => `${root}[workspace.dependencies]\nserde = "${range}"\n`;

  it("has nothing to say when a dependency moves to the workspace", async () => {
    const edits = { "Cargo.toml": offering("1"), "app/Cargo.toml": `${crate([])}serde.workspace = true\n` };
    expect(await hitsOf(scenario(before, edits))).toEqual([]);
  });

  it("blocks when a package takes what the workspace offers", async () => {
    expect(await levels(before, { "app/Cargo.toml": `${crate(["serde"])}log.workspace = true\n` })).toBe("block");
  });

  it("flags a range only if the locked version is outside it", async () => {
    const raise = (range) => levels({ ...before, "Cargo.toml": offering("1") }, { "Cargo.toml": offering(range) });
    expect([await raise("1.2"), await raise("1.10"), await raise("2")]).toEqual(["", "flag", "flag"]);
  });

  it.each([
    `${crate([])}codec = { package = "serde", version = "1" }\n`,
    `${crate(["serde"])}[package.metadata.deb.dependencies]\nlibc = "2"\n`,
    `${crate([])}[target.'cfg(unix)'.dependencies]\nserde = "1"\n`,
  ])("passes over %j", async (text) => expect(await levels(before, { "app/Cargo.toml": text })).toBe(""));
});

describe("Go", () => {
  const module = "module a.io/a\nrequire b.io/b v1.0.0\n";
  const before = { "go.mod": module, "go.sum": "b.io/b v1.0.0 h1:a\n" };

  it.each([
    `${module}exclude (\n\tc.io/c v1.0.0\n)\n`,
    `${module}retract (\n\tv1.0.1 // c.io/c\n)\n`,
    `${module}require c.io/c v1.0.0\nreplace (\n\tc.io/c => ../c\n)\n`,
    "module a.io/a\n",
  ])("passes over %j", async (text) => expect(await levels(before, { "go.mod": text })).toBe(""));

  it("needs no checksum for a module that go.work replaces", async () => {
    const files = { ...before, "go.work": "use .\nreplace c.io/c => ../c\n" };
    expect(await levels(files, { "go.mod": `${module}require c.io/c v1.0.0\n` })).toBe("");
  });

  it("needs no checksum for a module of the same go.work", async () => {
    const [files, edits] = [
      { ...before, "c/go.mod": "module c.io/c\n" },
      { "go.mod": `${module}require c.io/c v1.0.0\n` },
    ];
    expect([await levels({ ...files, "go.work": "use ./c\n" }, edits), await levels(files, edits)]).toEqual([
      "",
      "block",
    ]);
  });
});

describe("a Yarn 1 workspace", () => {
  const before = {
    "package.json": json({ workspaces: { packages: ["libs/*"] } }),
    "libs/a/package.json": node(["one"], { name: "a" }),
    "libs/b/package.json": node(["one", "two"], { name: "@shop/b" }),
    "yarn.lock": yarn1(["one", "two"]),
  };

  it.each([
    [["one", "@shop/b"], ""],
    [["one", "two"], ""],
    [[], ""],
    [["one", "three"], "block"],
  ])("with a package that needs %j gives '%s'", async (names, level) => {
    expect(await levels(before, { "libs/a/package.json": node(names, { name: "a" }) })).toBe(level);
  });

  it("does not take a manifest below a member for a member", async () => {
    expect(await levels(before, { "libs/a/template/package.json": node(["three"]) })).toBe("");
  });
});

describe.each([
  ["package-lock.json", (names) => json({ packages: { "": JSON.parse(node(names)) } })],
  ["yarn.lock", yarn1],
])("Lerna packages that each have a %s", (lock, locked) => {
  const before = {
    "lerna.json": "{}",
    "packages/a/package.json": node(["one"], { name: "a" }),
    [`packages/a/${lock}`]: locked(["one"]),
    "packages/b/package.json": node(["one", "two"], { name: "@shop/b" }),
  };
  const needing = (names, files = {}) =>
    levels({ ...before, ...files }, { "packages/a/package.json": node(names, { name: "a" }) });

  it("need no entry for each other", async () => {
    expect(await needing(["one", "@shop/b"])).toBe("");
    expect(await needing(["one", "@shop/b"], { "lerna.json": json({ packages: ["packages/a"] }) })).toBe("block");
  });

  it("still record all else", async () => {
    expect([await needing(["one", "two"]), await needing([])]).toEqual(["block", "block"]);
  });
});

describe("a stale second lock file", () => {
  const npm = (folder, names) => json({ packages: { [folder]: JSON.parse(node(names)) } });
  const [one, two] = [["one"], ["one", "two"]];

  it.each(["yarn.lock", "deno.lock"])("does not count beside an updated %s", async (live) => {
    const before = { "package.json": node(one), "package-lock.json": npm("", one), [live]: yarn1(one) };
    expect(await levels(before, { "package.json": node(two), [live]: yarn1(two) })).toBe("");
  });

  it("does not count in a member whose workspace's lock file is updated", async () => {
    const root = (workspaces) => ({ "package.json": json({ workspaces }), "package-lock.json": npm("a", one) });
    const member = { "a/package.json": node(one), "a/yarn.lock": yarn1(one) };
    const edits = { "a/package.json": node(two), "package-lock.json": npm("a", two) };
    expect(await levels({ ...root(["a"]), ...member }, edits)).toBe("");
    expect(await levels({ ...root(["b"]), ...member }, edits)).toBe("block");
  });

  it("gives way to the one that agrees with the manifest", async () => {
    const before = (names) => ({
      "package.json": node(names),
      "package-lock.json": npm("", []),
      "yarn.lock": yarn1(two),
    });
    expect(await levels(before(one), { "package.json": node(two) })).toBe("");
    const [hit] = await hitsOf(scenario(before(two), { "package.json": node(one), "package-lock.json": null }));
    expect(hit).toMatchObject({ level: "block", fix: expect.stringContaining("commit yarn.lock") });
    expect(await levels(before(two), { "package.json": node(one) })).toBe("block");
  });
});

it("points at the line of the dependency, not of a longer name", async () => {
  const before = { "package.json": node([]), "yarn.lock": yarn1(["@types/one", "one-dom"]) };
  const [hit] = await hitsOf(scenario(before, { "package.json": node(["@types/one", "one-dom", "one"]) }));
  expect(hit).toMatchObject({ id: "lockfile", spots: [{ line: 5 }] });
});

it("only flags a gem that the Gemfile asks for under a condition", async () => {
  const edits = { Gemfile: `${gems(["one"])}if ENV["DB"]\n  gem "pg"\nend\n` };
  expect(await levels({ Gemfile: gems(["one"]), "Gemfile.lock": gemLock(["one"]) }, edits)).toBe("flag");
});

it.each([
  [
    "another Gemfile",
    "flag",
    { Gemfile: gems(["one"]), "Gemfile.lock": gemLock(["one"]) },
    { Gemfile: 'eval_gemfile "shared.rb"\n' },
  ],
  [
    "a dynamic list",
    "flag",
    { "pyproject.toml": project(["one"]), "pdm.lock": '[[package]]\nname = "one"\n' },
    { "pyproject.toml": '[project]\ndynamic = ["dependencies"]\n' },
  ],
  [
    "a Pipfile's own category",
    "",
    { Pipfile: '[packages]\none = "*"\n', "Pipfile.lock": json({ default: { one: {} } }) },
    { Pipfile: '[docs]\none = "*"\n' },
  ],
  [
    "the peers",
    "flag",
    { "package.json": node(["one"]), "pnpm-lock.yaml": "dependencies:\n  one: 1.0.0\n" },
    { "package.json": json({ peerDependencies: { one: "^1.0.0" } }) },
  ],
  [
    "Yarn's resolutions",
    "",
    { "package.json": node(["one"]), "yarn.lock": yarn1(["one"]) },
    { "package.json": json({ resolutions: { "**/one": "^1.0.0" } }) },
  ],
  [
    "a global reference",
    "",
    {
      "a/A.csproj": '<PackageReference Include="one" />',
      "a/packages.lock.json": json({ dependencies: { net: { one: { type: "Direct" } } } }),
    },
    { "a/A.csproj": "<Project />", "Directory.Packages.props": '<GlobalPackageReference Include="one" />' },
  ],
])("a dependency that moves to %s gives '%s'", async (_, level, before, edits) => {
  expect(await levels(before, edits)).toBe(level);
});

it("reads a multi-line description as text, and the dependencies after it", async () => {
  const manifest = (text, names) => `[project]\ndescription = """\n${text}\n"""\ndependencies = ${json(names)}\n`;
  const before = { "pyproject.toml": manifest("Shop", ["one"]), "poetry.lock": '[[package]]\nname = "one"\n' };
  const link = "Shop\n[Docs](https://shop.io)";
  expect(await levels(before, { "pyproject.toml": manifest(link, ["one"]) })).toBe("");
  expect(await levels(before, { "pyproject.toml": manifest(link, ["one", "two"]) })).toBe("block");
});

it.each([
  ["This manifest cannot be parsed", {}, { "Cargo.toml": "[dependencies\n" }],
  ["This lock file cannot be parsed", { "package-lock.json": "<<<<<<<" }, { "package.json": node(["one"]) }],
  [
    "40 of 41 changed manifests",
    {},
    table(
      Array.from({ length: 41 }, (_, at) => `${at}/package.json`),
      node([]),
    ),
  ],
])("says once: %s", async (words, before, edits) => {
  const warnings = [];
  await hitsOf({ ...scenario(before, edits), warn: ({ message }) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringContaining(words)]);
});
