import { addedLines, diffLines, type FileChange } from "../../domain/change.ts";
import type { Spot } from "../../domain/finding.ts";
import { isExample, isManifest, isSource } from "../../domain/paths.ts";
import { type CheckContext, MAX_SPOTS } from "./check.ts";
import { addedCode } from "./code-lines.ts";
import { LANGUAGES, type Language } from "./dependencies/languages.ts";

export interface PackageImport extends Spot {
  name: string;
  language: Language;
}

const MAX_LINE_LENGTH = 500;

/**
 * New imports that no manifest declares. Reports none without a manifest, or when the listing is partial and so cannot
 * rule out the repository's own modules.
 */
export async function undeclaredImports({ files, reviewed, target, warn }: CheckContext): Promise<PackageImport[]> {
  const imports = LANGUAGES.flatMap((language) => newImports(language, reviewed));
  if (imports.length === 0) return [];
  const listing = await target.list();
  if (listing.partial) {
    warn({
      file: null,
      message: "The repository is too large to list, so new imports were not compared with its manifests.",
    });
    return [];
  }
  const paths = [...listing.paths, ...files.map((file) => file.path)];
  const ownNames = new Set(paths.flatMap((path) => path.split("/")).map((name) => name.replace(/\..*/, "")));
  const outside = imports.filter(({ name }) => !isOwn(name, ownNames));
  const external = outside.slice(0, MAX_SPOTS);
  if (outside.length > MAX_SPOTS) {
    warn({
      file: null,
      message: `Only ${MAX_SPOTS} of ${outside.length} newly imported packages were looked for in the manifests.`,
    });
  }
  const candidates = listing.paths.filter((path) => isManifest(path) || /\.(json|ya?ml)$/.test(path));

  const declared = await Promise.all(
    external.map(async ({ path, name, language }) => {
      const edited = files.filter((file) => language.declares(file.path, path));
      const additions = edited.map((file) =>
        addedLines(file)
          .map((line) => line.text)
          .join("\n"),
      );
      if (additions.some((text) => language.isNamedIn(text, name))) return true;
      const texts = await target.texts(candidates.filter((candidate) => language.declares(candidate, path)));
      return texts.size + edited.length === 0 || [...texts.values()].some((text) => language.isNamedIn(text, name));
    }),
  );
  return external.filter((_, index) => !declared[index]);
}

/** One for each package that no unchanged or removed line of the diff imports as well. */
function newImports(language: Language, reviewed: FileChange[]): PackageImport[] {
  const files = reviewed.filter(({ path }) => language.files.test(path) && isSource(path) && !isExample(path));
  const packageIn = (text: string) => (text.length > MAX_LINE_LENGTH ? undefined : language.packageIn(text.trim()));
  const seen = new Set(
    files.flatMap(diffLines).flatMap((line) => (line.kind === "added" ? [] : (packageIn(line.text) ?? []))),
  );
  return files.flatMap((file) =>
    addedCode(file).flatMap((line) => {
      const name = packageIn(line.text);
      if (!name || seen.has(name)) return [];
      seen.add(name);
      return [{ path: file.path, line: line.newLine, name, language }];
    }),
  );
}

/** A name that a folder or file has too is likely an alias, a workspace package or a module on the search path. */
function isOwn(name: string, ownNames: ReadonlySet<string>): boolean {
  return name.startsWith("@")
    ? name
        .slice(1)
        .split("/")
        .every((part) => ownNames.has(part))
    : ownNames.has(name);
}
