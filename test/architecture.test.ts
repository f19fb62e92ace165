import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { expect, test } from "vitest";

/** From the top down. A layer imports only from later rows. */
const LAYERS = [
  ["cli"],
  ["index.ts"],
  ["node", "cloudflare"],
  ["platforms"],
  ...["server", "merge-request", "report", "review", "rules", "config", "model"].map((name) => [name]),
  ...["ports", "domain", "secrets", "text"].map((name) => [name]),
];
const ENTRY_POINTS = ["cli", "index.ts", "node", "cloudflare"];
const FOR_PLATFORMS = ["platforms", "ports", "domain", "secrets", "text"];
/** The adapter for local repositories runs git, so only Node can use it. */
const NODE_ADAPTER = "platforms/git/";

/** `to` is a path from the repository's root, or a package's name. */
interface Import {
  from: string;
  to: string;
}

/** Imports and re-exports, of types too, static or dynamic. */
function importsIn(from: string, source: string): Import[] {
  const pattern = /^(?:import|export)\b[^;"'`=]*?\bfrom "([^"]+)"|^import "([^"]+)"|\bimport\("([^"]+)"\)/gm;
  return Array.from(source.matchAll(pattern), (match) => {
    const name = match[1] ?? match[2] ?? match[3];
    return { from, to: name.startsWith(".") ? posix.join(posix.dirname(from), name) : name };
  });
}

const files = ["src", "platforms"]
  .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => `${root}/${name}`.replaceAll("\\", "/")))
  .filter((path) => path.endsWith(".ts") && !path.endsWith(".d.ts"));
const imports = files.flatMap((file) => importsIn(file, readFileSync(file, "utf8")));
const internal = imports.filter(({ to }) => files.includes(to));

const show = ({ from, to }: Import) => `${from} imports ${to}`;
const layerOf = (path: string) => (path.startsWith("src/") ? path.split("/")[1] : "platforms");
const rankOf = (path: string) => LAYERS.findIndex((row) => row.includes(layerOf(path)));

/** The shortest cycle through each import, once. `groupOf` names a file's group, or gives null to leave it out. */
function cycles(all: Import[], groupOf: (path: string) => string | null): string[][] {
  const edges = new Map<string, Map<string, Import>>();
  for (const one of all) {
    const [from, to] = [groupOf(one.from), groupOf(one.to)];
    if (from !== null && to !== null && from !== to) edges.set(from, (edges.get(from) ?? new Map()).set(to, one));
  }
  const found = new Map<string, string[]>();
  for (const [start, targets] of edges) {
    for (const [next, first] of targets) {
      const routes = new Map([[next, [show(first)]]]);
      for (const [group, route] of routes) {
        for (const [to, one] of edges.get(group) ?? []) if (!routes.has(to)) routes.set(to, [...route, show(one)]);
      }
      const cycle = routes.get(start);
      if (cycle) found.set(cycle.toSorted().join(), cycle);
    }
  }
  return [...found.values()];
}

/** Groups the files under `folder` by subfolder. The folder's own files are one more group. */
const subfolderIn = (folder: string) => (path: string) =>
  path.startsWith(`${folder}/`) ? (/^[^/]+\//.exec(path.slice(folder.length + 1))?.[0] ?? ".") : null;

test("every file is in a known layer", () => {
  expect(files.filter((file) => rankOf(file) < 0)).toEqual([]);
});

test("a layer imports only from those below it", () => {
  const upward = internal.filter(({ from, to }) => layerOf(from) !== layerOf(to) && rankOf(to) <= rankOf(from));
  expect(upward.map(show)).toEqual([]);
});

test("the adapters import only ports, domain, secrets and text", () => {
  const wrong = internal.filter(
    ({ from, to }) => layerOf(from) === "platforms" && !FOR_PLATFORMS.includes(layerOf(to)),
  );
  expect(wrong.map(show)).toEqual([]);
});

test("only entry points import the modules of Node or Cloudflare", () => {
  const wrong = imports
    .filter(({ from }) => !ENTRY_POINTS.includes(layerOf(from)))
    .filter(({ from, to }) => to.startsWith("cloudflare:") || (isBuiltin(to) && !from.startsWith(NODE_ADAPTER)));
  expect(wrong.map(show)).toEqual([]);
});

test("no subfolders of one folder import each other", () => {
  const foldersOf = (path: string) =>
    path.includes("/") ? [posix.dirname(path), ...foldersOf(posix.dirname(path))] : [];
  const folders = new Set<string>(files.flatMap(foldersOf));
  expect([...folders].flatMap((folder) => cycles(internal, subfolderIn(folder)))).toEqual([]);
});

test("no files import each other, even for types", () => {
  expect(cycles(internal, (path) => path)).toEqual([]);
});

test("these checks see every form of import, and name the imports of a cycle", () => {
  const sample = [
    ...importsIn("src/a/one.ts", 'import type {\n  B,\n} from "./b/two.ts";\nimport "node:fs";'),
    ...importsIn("src/a/b/two.ts", 'export * from "../c/three.ts";'),
    ...importsIn("src/a/c/three.ts", 'const four = await import("../four.ts");'),
  ];
  expect(sample.map(({ to }) => to)).toEqual(["src/a/b/two.ts", "node:fs", "src/a/c/three.ts", "src/a/four.ts"]);
  expect(cycles(sample, (path) => path)).toEqual([]);
  expect(cycles(sample, subfolderIn("src/a")).map((cycle) => cycle.toSorted())).toEqual([
    [
      "src/a/b/two.ts imports src/a/c/three.ts",
      "src/a/c/three.ts imports src/a/four.ts",
      "src/a/one.ts imports src/a/b/two.ts",
    ],
  ]);
});
