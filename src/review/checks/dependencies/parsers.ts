import { splitLines } from "../../../text/strings.ts";
import { entriesAt, field, json, stringAt, stringsAt, toml, yaml } from "./documents.ts";

export interface Dependency {
  name: string;
  range: string;
  /** Its name in the lock file, where the manifest gives it another. */
  lockedAs?: string | undefined;
  /** Declared, but not something that a lock file must record: a peer, a replaced module, a central version. */
  unlocked?: boolean;
  /** Declared under a condition that only the package manager can evaluate. */
  conditional?: boolean;
  /** A range that the workspace's packages inherit. */
  central?: boolean;
  /** Its range is set at the root of the workspace. */
  inherited?: boolean;
  /** Another package of the same repository. */
  local?: boolean;
  /** Written by the package manager, because another dependency needs it. */
  indirect?: boolean;
}

/** Throws on a manifest that cannot be parsed. */
export type Parser = (text: string) => Dependency[];

export const NODE_SECTIONS = ["optionalDependencies", "devDependencies", "dependencies"];
const CARGO_SECTIONS = [
  "dependencies",
  "dev-dependencies",
  "dev_dependencies",
  "build-dependencies",
  "build_dependencies",
];

export const packageJson: Parser = (text) => {
  const manifest = json(text);
  return ["peerDependencies", ...NODE_SECTIONS].flatMap((section) =>
    entriesAt(manifest, section).map(([name, range]) => ({
      name,
      range: String(range),
      unlocked: section === "peerDependencies" || name.startsWith("//"),
      local: /^(workspace|file|link|portal):/.test(String(range)),
    })),
  );
};

/** A name without a vendor is PHP itself or one of its extensions. */
export const composerJson: Parser = (text) => {
  const manifest = json(text);
  return [...entriesAt(manifest, "require-dev"), ...entriesAt(manifest, "require")]
    .filter(([name]) => name.includes("/"))
    .map(([name, range]) => ({ name: name.toLowerCase(), range: String(range) }));
};

export const cargoToml: Parser = (text) => {
  const manifest = toml(text);
  const listedIn = (table: unknown): Dependency[] =>
    CARGO_SECTIONS.flatMap((section) => entriesAt(table, section)).map(([name, value]) => ({
      name,
      range: rangeOf(value),
      lockedAs: stringAt(value, "package"),
      inherited: field(value, "workspace") === true,
      local: field(value, "path") !== undefined,
    }));
  return [
    // The workspace only offers these. The lock file records one when a package takes it.
    ...listedIn(field(manifest, "workspace")).map((dependency) => ({ ...dependency, unlocked: true, central: true })),
    ...[manifest, ...entriesAt(manifest, "target").map(([, table]) => table)].flatMap(listedIn),
  ];
};

export const goMod: Parser = (text) => {
  let block: string | undefined;
  const directives = splitLines(text).flatMap((line) => {
    const words = line.split("//", 1)[0]?.match(/[()]|[^\s()"]+/g) ?? [];
    if (words.at(-1) === "(") block = words[0];
    else if (words[0] === ")") block = undefined;
    else return [{ words: block ? [block, ...words] : words, indirect: /\/\/\s*indirect\b/.test(line) }];
    return [];
  });
  const replaced = new Set(directives.flatMap(({ words: [verb, name] }) => (verb === "replace" ? name : [])));
  return directives.flatMap(({ words: [verb, name, range], indirect }) => {
    if (verb !== "require" || !name || !range) return [];
    return [{ name, range, unlocked: replaced.has(name), local: replaced.has(name), indirect }];
  });
};

/** Every table but Pipenv's own is a category of packages. */
export const pipfile: Parser = (text) =>
  entriesAt(toml(text))
    .filter(([table]) => !["requires", "scripts", "pipenv"].includes(table))
    .flatMap(([, category]) => entriesAt(category))
    .map(([name, value]) => ({ name: pythonName(name), range: rangeOf(value) }));

export const pythonToml: Parser = (text) => {
  const manifest = toml(text);
  const [project, tool] = [field(manifest, "project"), field(manifest, "tool")];
  const poetry = field(tool, "poetry");
  const groups = [
    ...entriesAt(project, "optional-dependencies"),
    ...entriesAt(manifest, "dependency-groups"),
    ...entriesAt(tool, "pdm", "dev-dependencies"),
  ];
  const lines = [
    ...stringsAt(project, "dependencies"),
    ...stringsAt(tool, "uv", "dev-dependencies"),
    ...groups.flatMap(([, group]) => stringsAt(group)),
  ];
  const entries = [
    ...["dependencies", "dev-dependencies"].flatMap((section) => entriesAt(poetry, section)),
    ...entriesAt(poetry, "group").flatMap(([, group]) => entriesAt(group, "dependencies")),
  ];
  // An extra may name the project's other extras.
  const excluded = ["python", pythonName(stringAt(project, "name") ?? "")];
  return [
    ...lines.flatMap(requirement),
    ...entries.map(([name, value]) => ({ name: pythonName(name), range: rangeOf(value) })),
  ].filter(({ name }) => !excluded.includes(name));
};

export const requirementsTxt: Parser = (text) =>
  splitLines(text).flatMap((line) => requirement(line.split("#", 1)[0] ?? ""));

export const gemfile: Parser = (text) => {
  /** The indentation of each branch that is open. */
  let branches: number[] = [];
  return splitLines(text.replace(/^=begin\b[\s\S]*?(^=end\b|$(?![\s\S]))/gm, "")).flatMap((line) => {
    const code = line.split("#", 1)[0]?.trim() ?? "";
    const indent = line.search(/\S/);
    if (code) branches = branches.filter((opened) => opened < indent);
    if (/^(if|unless|elsif|else|case|when)\b/.test(code)) branches.push(indent);
    const [, name, range = ""] =
      /^(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["']((?:, *["'][^"']*["'])*)/.exec(code) ?? [];
    const conditional = branches.length > 0 || / (if|unless) /.test(code);
    return name ? [{ name, range: range.replace(/["'\s]/g, ""), conditional }] : [];
  });
};

export const gradle: Parser = (text) =>
  [
    ...text.matchAll(
      /^[ \t]*(?:\w*[iI]mplementation|\w*[aA]pi|\w+Only|kapt|ksp)[ (]+["']([\w.-]+:[\w.-]+)([^"'\n]*)/gm,
    ),
  ].map(([, name = "", range = ""]) => ({ name, range }));

export const pomXml: Parser = (text) =>
  withoutXmlComments(text)
    .split("<dependency>")
    .slice(1)
    .flatMap((element) => {
      const name = /<artifactId>([^<]+)/.exec(element)?.[1];
      return name ? [{ name, range: "" }] : [];
    });

export const msbuild: Parser = (text) =>
  withoutXmlComments(text)
    .split("<ItemGroup")
    .flatMap((group) =>
      [...group.matchAll(/<(?:Global)?Package(Reference|Version)\s([^<>]*)>(?:\s*<Version>([^<]*))?/g)].flatMap(
        ([, element, attributes = "", nested]) => {
          const name = /\bInclude="([^"]+)"/.exec(attributes)?.[1];
          const range = /\bVersion="([^"]*)"/.exec(attributes)?.[1] ?? nested ?? "";
          const conditional = /^\s+Condition/.test(group) || /\bCondition=|Include="[^"]*[$@;]/.test(attributes);
          return name
            ? [{ name, range, lockedAs: name.toLowerCase(), unlocked: element === "Version", conditional }]
            : [];
        },
      ),
    );

export const pubspec: Parser = (text) => {
  const manifest = yaml(text);
  return [...entriesAt(manifest, "dependencies"), ...entriesAt(manifest, "dev_dependencies")].map(([name, value]) => ({
    name,
    range: rangeOf(value),
    local: field(value, "path") !== undefined,
  }));
};

export function pythonName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

function rangeOf(value: unknown): string {
  return stringAt(value) ?? stringAt(value, "version") ?? "";
}

function requirement(line: string): Dependency[] {
  const [, name, range = ""] = /^([A-Za-z\d][\w.-]*)($|[\s[<>=!~;@(].*)/.exec(line.trim()) ?? [];
  return name ? [{ name: pythonName(name), range: range.replace(/\s/g, "") }] : [];
}

function withoutXmlComments(text: string): string {
  return text.replace(/<!--[\s\S]*?(-->|$)/g, "");
}
