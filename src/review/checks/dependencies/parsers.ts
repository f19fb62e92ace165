import { splitLines } from "../../../text/strings.ts";
import { stringsIn, tomlEntries } from "./toml.ts";

export interface Dependency {
  name: string;
  range: string;
  /** Declared, but not something that a lock file must record: a peer, a replaced module, a central version. */
  unlocked?: boolean;
  /** Another package of the same repository. */
  local?: boolean;
  /** Written by the package manager, because another dependency needs it. */
  indirect?: boolean;
}

/** Returns null for a manifest that cannot be parsed. The checks then ignore it. */
export type Parser = (text: string) => Dependency[] | null;

export const packageJson: Parser = (text) =>
  jsonSections(text, ["peerDependencies", "optionalDependencies", "devDependencies", "dependencies"])?.map(
    ({ section, name, range }) => ({
      name,
      range,
      unlocked: section === "peerDependencies",
      local: /^(workspace|file|link):/.test(range),
    }),
  ) ?? null;

/** A name without a vendor is PHP itself or one of its extensions. */
export const composerJson: Parser = (text) =>
  jsonSections(text, ["require-dev", "require"])?.filter(({ name }) => name.includes("/")) ?? null;

export const cargoToml: Parser = (text) =>
  tomlEntries(text).flatMap(({ table, key, value }) => {
    const [, name, field] =
      /(?:^|\.)(?:dev-|build-)?dependencies\.([\w-]+)(?:\.([\w-]+))?$/.exec(`${table}.${key}`) ?? [];
    if (!name || (field && !["version", "workspace", "path", "git"].includes(field))) return [];
    const range = value.startsWith("{") ? /\bversion ?= ?"([^"]*)"/.exec(value)?.[1] : stringsIn(value)[0];
    return [{ name, range: range ?? "", local: field === "path" || /\bpath ?=/.test(value) }];
  });

export const goMod: Parser = (text) => {
  const lines = splitLines(text).map((line) =>
    line
      .trim()
      .replace(/^(require|replace) /, "")
      .split(/\s+/),
  );
  const replaced = new Set(lines.filter((words) => words.includes("=>")).map(([name]) => name));
  return lines.flatMap(([name = "", range = "", next, remark]) => {
    if (!/^\w[^/]*\./.test(name) || !/^v\d/.test(range) || next === "=>") return [];
    return [{ name, range, unlocked: replaced.has(name), local: replaced.has(name), indirect: remark === "indirect" }];
  });
};

export const pythonToml: Parser = (text) =>
  tomlEntries(text).flatMap(({ table, key, value }) => {
    if (/^(tool\.poetry\.(.*[.-])?dependencies|(dev-)?packages)$/.test(table)) {
      return key === "python" ? [] : [{ name: pythonName(key), range: stringsIn(value).join(" ") }];
    }
    const lists =
      /^(project\.dependencies$|project\.optional-dependencies\.|dependency-groups\.|tool\.uv\.dev-dependencies$)/;
    return lists.test(`${table}.${key}`)
      ? stringsIn(value.replace(/\{ ?include-group[^{}]*\}/g, "")).flatMap(requirement)
      : [];
  });

export const requirementsTxt: Parser = (text) =>
  splitLines(text).flatMap((line) => requirement(line.split("#", 1)[0]?.trim() ?? ""));

export const gemfile = matching(
  /^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+["'](?<name>[\w.-]+)["'](?<range>(?:, *["'][^"'\n]*["'])*)/gm,
);
export const gradle = matching(
  /^[ \t]*(?:\w*[iI]mplementation|\w*[aA]pi|\w+Only|kapt|ksp)[ (]+["'](?<name>[\w.-]+:[\w.-]+)(?<range>[^"'\n]*)/gm,
);

export const pomXml: Parser = (text) =>
  withoutXmlComments(text)
    .split("<dependency>")
    .slice(1)
    .flatMap((element) => {
      const name = /<artifactId>([^<]+)/.exec(element)?.[1];
      return name ? [{ name, range: "" }] : [];
    });

export const msbuild: Parser = (text) =>
  [...withoutXmlComments(text).matchAll(/<Package(Reference|Version)\s([^<>]*)>(?:\s*<Version>([^<]*))?/g)].flatMap(
    ([, element, attributes = "", nested]) => {
      const name = /\bInclude="([^"]+)"/.exec(attributes)?.[1];
      const range = /\bVersion="([^"]*)"/.exec(attributes)?.[1] ?? nested ?? "";
      return name ? [{ name, range, unlocked: element === "Version" }] : [];
    },
  );

export const pubspec: Parser = (text) => {
  let inside = false;
  return splitLines(text).flatMap((line) => {
    if (/^\w/.test(line)) inside = /^(dev_)?dependencies:/.test(line);
    const [, name, range = ""] = /^ {2}(\w+):([^#]*)/.exec(line) ?? [];
    return inside && name ? [{ name, range: range.trim() }] : [];
  });
};

export function pythonName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** Null when the key is missing; undefined when the text is not JSON. */
export function jsonField(text: string, key: string): unknown {
  try {
    return JSON.parse(text)?.[key] ?? null;
  } catch {
    return undefined;
  }
}

function jsonSections(text: string, sections: string[]): (Dependency & { section: string })[] | null {
  const values = sections.map((section) => ({ section, entries: jsonField(text, section) }));
  if (values.some(({ entries }) => entries === undefined)) return null;
  return values.flatMap(({ section, entries }) =>
    Object.entries(typeof entries === "object" ? (entries ?? {}) : {}).map(([name, range]) => ({
      section,
      name,
      range: String(range),
    })),
  );
}

function requirement(line: string): Dependency[] {
  const [, name, range = ""] = /^([A-Za-z\d][\w.-]*)($|[\s[<>=!~;@(].*)/.exec(line) ?? [];
  return name ? [{ name: pythonName(name), range: range.replace(/\s/g, "") }] : [];
}

function matching(pattern: RegExp): Parser {
  return (text) =>
    [...text.matchAll(pattern)].map(({ groups }) => ({
      name: groups?.name ?? "",
      range: groups?.range?.replace(/["'\s]/g, "") ?? "",
    }));
}

function withoutXmlComments(text: string): string {
  return text.replace(/<!--[\s\S]*?(-->|$)/g, "");
}
