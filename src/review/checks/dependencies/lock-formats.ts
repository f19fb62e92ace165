import { splitLines } from "../../../text/strings.ts";
import { entriesAt, field, itemsAt, json, stringAt, stringsAt, toml, yaml } from "./documents.ts";
import { type Dependency, NODE_SECTIONS, pythonName } from "./parsers.ts";

/** What a lock file says about one manifest. */
export interface Lock {
  holds(dependency: Dependency): boolean;
  /** Whether it also holds it at the range that the manifest asks for. Unset where the format does not tell. */
  fits?(dependency: Dependency): boolean;
  /** Whether the entry may stay though the manifest drops it. */
  mayKeep?(dependency: Dependency): boolean;
  /** It lists the packages of a whole workspace together, and leaves out the workspace's own. */
  pooled?: boolean;
  /** It holds a hash of the manifest, which may be stale though every package is there. */
  hashed?: boolean;
}

export interface Member {
  /** The manifest's folder, from the lock file's; "" if they are the same. */
  folder: string;
  /** The manifest's text. */
  text: string;
}

/** Throws on a lock file that cannot be parsed. */
type Reader = (text: string, member: Member) => Lock;

const npm: Reader = (text, { folder }) => {
  const lock = json(text);
  if (field(lock, "packages")) return nodeImporter(field(lock, "packages", folder));
  // Version 1 does not say which packages the manifest itself asks for.
  return {
    holds: ({ name }) => field(lock, "dependencies", name) !== undefined,
    mayKeep: ({ name }) => text.split(`${JSON.stringify(name)}:`).length > 2,
  };
};

const pnpm: Reader = (text, { folder }) => {
  // The list of packages is most of the file, and slow to parse.
  const lock = yaml(
    text
      .split(/^---\s*$/m)
      .at(-1)
      ?.split(/^packages:/m)[0] ?? "",
  );
  return nodeImporter(field(lock, "importers") ? field(lock, "importers", folder || ".") : folder ? {} : lock);
};

const bun: Reader = (text, { folder }) =>
  nodeImporter(field(json(text.replace(/,(?=\s*[}\]])/g, "")), "workspaces", folder));

const yarn: Reader = (text, { folder, text: manifest }) => {
  if (/^__metadata:/m.test(text)) {
    const entry = text
      .split(/\r?\n(?=\S)/)
      .find((one) => one.includes(`@workspace:${folder || "."}"\n`) || one.includes(`@workspace:${folder || "."}"\r`));
    return nodeImporter(entriesAt(yaml(entry ?? ""))[0]?.[1]);
  }
  // Version 1 is not YAML. An entry starts with the ranges that it serves, and its own needs are indented by four.
  const lines = splitLines(text.replaceAll('"', ""));
  const served = new Set(lines.flatMap((line) => (/^[^\s#]/.test(line) ? line.replace(/:$/, "").split(", ") : [])));
  const holds = ({ name, range }: Dependency): boolean => served.has(`${name}@${range}`);
  const resolutions = entriesAt(json(manifest), "resolutions");
  const mayKeep = ({ name, range }: Dependency): boolean =>
    lines.includes(`    ${name} ${range}`) ||
    resolutions.some(([path, forced]) => `/${path}`.endsWith(`/${name}`) && forced === range);
  return { holds, fits: holds, mayKeep, pooled: true };
};

const cargo: Reader = (text, member) => {
  const packages = itemsAt(toml(text), "package");
  const named = (name: string | undefined): unknown[] => packages.filter((one) => field(one, "name") === name);
  const own = named(stringAt(toml(member.text), "package", "name")).find((one) => !field(one, "source"));
  return {
    ...naming(stringsAt(own, "dependencies").map((entry) => entry.split(" ")[0])),
    // Cargo keeps a locked version while it is in range, and a bare range allows later versions of its series.
    fits: ({ name, lockedAs = name, range }) =>
      named(lockedAs).some((one) => isCompatible(stringAt(one, "version") ?? "", range)),
  };
};

const goSum: Reader = (text) => {
  const holds = ({ name, range, indirect }: Dependency): boolean =>
    text.includes(`${name} ${range} h1:`) || Boolean(indirect && text.includes(`${name} ${range}/go.mod h1:`));
  // A checksum that is no longer needed does no harm.
  return { holds, fits: holds, mayKeep: () => true, pooled: true };
};

const uv: Reader = (text, { folder }) => {
  const lock = toml(text);
  const own = itemsAt(lock, "package").find((one) =>
    ["editable", "virtual"].some((kind) => field(one, "source", kind) === (folder || ".")),
  );
  const groups = [
    ...entriesAt(own, "metadata", "requires-dev"),
    ...(folder ? [] : entriesAt(lock, "manifest", "dependency-groups")),
  ];
  const entries = [
    ...itemsAt(own, "metadata", "requires-dist"),
    ...itemsAt(own, "dependencies"),
    ...groups.flatMap(([, group]) => itemsAt(group)),
  ];
  return {
    ...naming(entries.map((entry) => stringAt(entry, "name"))),
    fits: ({ name, range }) =>
      entries.some((one) => field(one, "name") === name && bounds(stringAt(one, "specifier")) === bounds(range)),
  };
};

const pythonPackages: Reader = (text) => ({
  ...naming(itemsAt(toml(text), "package").map((one) => pythonName(stringAt(one, "name") ?? ""))),
  hashed: true,
});

const pipenv: Reader = (text) => {
  const lock = json(text);
  const entries = entriesAt(lock).flatMap(([category, held]) => (category === "_meta" ? [] : entriesAt(held)));
  return { ...naming(entries.map(([name]) => pythonName(name))), hashed: true };
};

const composer: Reader = (text) => {
  const lock = json(text);
  const packages = [...itemsAt(lock, "packages"), ...itemsAt(lock, "packages-dev")];
  const names = packages.flatMap((one) => [
    stringAt(one, "name"),
    ...[...entriesAt(one, "replace"), ...entriesAt(one, "provide")].map(([name]) => name),
  ]);
  return { ...naming(names.map((name) => name?.toLowerCase())), hashed: true };
};

const bundler: Reader = (text, member) => {
  const sections = text.replaceAll("\r", "").split("\n\n");
  const own = sections.find((section) => section.startsWith("PATH\n  remote: .\n")) ?? "";
  // A gemspec counts only if the Gemfile loads it.
  if (!own && member.text.includes("Gem::Specification"))
    return { holds: () => true, fits: () => true, mayKeep: () => true };
  const direct = sections.find((section) => section.trimStart().startsWith("DEPENDENCIES")) ?? "";
  const entries = [...direct.matchAll(/^ {2}([\w.-]+)(.*)/gm), ...own.matchAll(/^ {6}([\w.-]+)(.*)/gm)];
  return {
    ...naming(entries.map(([, name]) => name)),
    fits: ({ name, range }) => entries.some(([, held, at]) => held === name && bounds(at) === bounds(range)),
  };
};

const nuget: Reader = (text) =>
  naming(
    entriesAt(json(text), "dependencies")
      .flatMap(([, framework]) => entriesAt(framework))
      .flatMap(([name, entry]) => (field(entry, "type") === "Direct" ? name.toLowerCase() : [])),
  );

/** By the lock file's name. `bun.lockb` is binary, and has no reader. */
export const LOCK_READERS: Record<string, Reader> = {
  "package-lock.json": npm,
  "npm-shrinkwrap.json": npm,
  "pnpm-lock.yaml": pnpm,
  "yarn.lock": yarn,
  "bun.lock": bun,
  "Cargo.lock": cargo,
  "go.sum": goSum,
  "uv.lock": uv,
  "poetry.lock": pythonPackages,
  "pdm.lock": pythonPackages,
  "Pipfile.lock": pipenv,
  "composer.lock": composer,
  "Gemfile.lock": bundler,
  "packages.lock.json": nuget,
};

function naming(names: (string | undefined)[]): Lock {
  const held = new Set(names);
  return { holds: ({ name, lockedAs = name }) => held.has(lockedAs) };
}

/** The lock file's copy of one `package.json`. */
function nodeImporter(importer: unknown): Lock {
  const entries = NODE_SECTIONS.flatMap((section) => entriesAt(importer, section));
  const rangeOf = (entry: unknown): string | undefined => stringAt(entry, "specifier") ?? stringAt(entry);
  return {
    ...naming(entries.map(([name]) => name)),
    fits: ({ name, range }) =>
      entries.some(([held, entry]) => held === name && [range, `npm:${range}`].includes(rangeOf(entry) ?? "")),
  };
}

/** A range without its extras and markers, in one order and spelling. */
function bounds(range = ""): string {
  return range
    .replace(/^\[.*?\]|;.*|[\s()]|!$/g, "")
    .replace(/(^|,)=(?=\d)/, "$1")
    .split(",")
    .filter(Boolean)
    .sort()
    .join();
}

function isCompatible(version: string, range: string): boolean {
  const least = /^\^?(\d+(\.\d+){0,2})$/.exec(range)?.[1];
  if (!least) return range === "*" || range === `=${version}`;
  const series = /^(0\.){0,2}\d+/.exec(least)?.[0];
  return `${version}.`.startsWith(`${series}.`) && version.localeCompare(least, "en", { numeric: true }) >= 0;
}
