import { fileName, isManifest } from "../../../domain/paths.ts";
import { prefixesOf } from "./manifests.ts";
import { pythonName } from "./parsers.ts";
import { JAVASCRIPT_PROVIDED, PYTHON_PACKAGES, PYTHON_PROVIDED } from "./provided.ts";

/** A language in which an import names its package. In Java, C# or PHP a namespace does not. */
export interface Language {
  files: RegExp;
  /** The outside package that a line imports. */
  packageIn(line: string): string | undefined;
  /** Whether this file can declare packages for the importer. */
  declares(path: string, importer: string): boolean;
  /** Whether a manifest's text names the package. It matches loosely, to avoid false flags. */
  isNamedIn(text: string, name: string): boolean;
}

const javascript: Language = {
  files: /\.([cm]?[jt]sx?|vue|svelte)$/,
  packageIn(line) {
    const statement = /^(?:import|(?:import|export|\})[^"'`]*\sfrom) ?["']([^"']+)["']/.exec(line);
    const specifier = (statement ?? /^[^"'`/]*\b(?:require|import)\(["']([^"']+)["']\)/.exec(line))?.[1] ?? "";
    const name = /^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(?=\/|$)/.exec(specifier)?.[0];
    return name && !JAVASCRIPT_PROVIDED.has(name) ? name : undefined;
  },
  declares: (path, importer) =>
    /^(package|deno|[tj]sconfig(\.\w+)?)\.json$/.test(fileName(path)) && isAbove(path, importer),
  isNamedIn(text, name) {
    const types = `@types/${name.replace(/^@/, "").replace("/", "__")}`;
    return [`"${name}"`, `"${name}/`, `"${name.split("/")[0]}/*"`, `"${types}"`].some((form) => text.includes(form));
  },
};

const python: Language = {
  files: /\.py$/,
  packageIn(line) {
    const [, plain, from] =
      /^(?:import ([A-Za-z]\w*)(?:$|[.,]| as | +#)|from ([A-Za-z]\w*)(?:\.[\w.]+)? import )/.exec(line) ?? [];
    const name = plain ?? from;
    return name && !PYTHON_PROVIDED.has(name) ? name : undefined;
  },
  declares: (path, importer) =>
    (isManifest(path) || /environment\.ya?ml$/.test(path)) &&
    /(pyproject\.toml|setup\.(py|cfg)|pipfile|environment\.ya?ml|(requirements.*)\.(txt|in))$/i.test(path) &&
    isAbove(path.replace(/(^|\/)requirements\//, "$1"), importer),
  isNamedIn(text, name) {
    const module = pythonName(name);
    const named = pythonName(text);
    return [module, module.replaceAll("-", ""), PYTHON_PACKAGES.get(module) ?? module].some((form) =>
      named.includes(form),
    );
  },
};

const go: Language = {
  files: /\.go$/,
  packageIn: (line) =>
    /^(?:import )?(?:(?!return |case )[\w.]+ )?"([a-z\d-]+(?:\.[a-z\d-]+)+\/[\w./-]+)"$/.exec(line)?.[1],
  declares: (path, importer) => fileName(path) === "go.mod" && isAbove(path, importer),
  isNamedIn: (text, name) => text.split(/\s+/).some((module) => `${name}/`.startsWith(`${module}/`)),
};

export const LANGUAGES: readonly Language[] = [javascript, python, go];

function isAbove(manifest: string, path: string): boolean {
  return path.startsWith(prefixesOf(manifest)[0] ?? "");
}
