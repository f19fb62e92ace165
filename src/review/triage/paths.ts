import type { FileChange } from "../../change/change.ts";
import { isSecretFile } from "../../change/kinds.ts";

/** Finds the changed file that a model means: by its path, its old path, with a diff's prefix, or by a unique ending. */
export function fileFinder(files: readonly FileChange[]): (path: string) => FileChange | undefined {
  return (given) => {
    const path = tidyPath(given).normalize();
    const named = (name: string): FileChange | undefined =>
      files.find((file) => file.path.normalize() === name) ?? files.find((file) => file.oldPath.normalize() === name);
    const exact = files.find((file) => file.path === given) ?? named(path) ?? named(path.replace(/^[ab]\//, ""));
    if (exact) return exact;
    const endings = files.filter((file) => file.path.endsWith(`/${path}`));
    return endings.length === 1 ? endings[0] : undefined;
  };
}

/** The path from the repository's root, or null if it leads outside. */
export function insideRepository(path: string): string | null {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  const escapes = parts.some((part) => part === ".." || part.toLowerCase() === ".git") || /[\0\n\r]|\.\.\\/.test(path);
  return escapes ? null : parts.join("/");
}

/** Tells the secret files, counting one that the change gave a harmless name. */
export function secretFiles(changed: readonly FileChange[]): (path: string) => boolean {
  const renamed = new Set(changed.filter(({ oldPath }) => isSecretFile(oldPath)).map(({ path }) => path));
  return (path) => isSecretFile(path) || renamed.has(path);
}

export function tidyPath(path: string): string {
  return path
    .trim()
    .replace(/^`|`$/g, "")
    .replace(/^(\.?\/)+/, "");
}
