import type { FileChange } from "../../domain/change.ts";
import { isSecretFile } from "../../domain/paths.ts";

/** Finds the changed file that a model means: by its path, its old path, with a diff's prefix, or by a unique ending. */
export function changedFileFinder(files: readonly FileChange[]): (path: string) => FileChange | undefined {
  return (given) => {
    const path = normalizePath(given).normalize();
    const named = (name: string): FileChange | undefined =>
      files.find((file) => file.path.normalize() === name) ?? files.find((file) => file.oldPath.normalize() === name);
    const exact = files.find((file) => file.path === given) ?? named(path) ?? named(path.replace(/^[ab]\//, ""));
    if (exact) return exact;
    const endings = files.filter((file) => file.path.endsWith(`/${path}`));
    return endings.length === 1 ? endings[0] : undefined;
  };
}

/** Matches secret files, including those that the change renamed to a harmless name. */
export function secretFileMatcher(changed: readonly FileChange[]): (path: string) => boolean {
  const renamed = new Set(changed.filter(({ oldPath }) => isSecretFile(oldPath)).map(({ path }) => path));
  return (path) => isSecretFile(path) || renamed.has(path);
}

export function normalizePath(path: string): string {
  return path
    .trim()
    .replace(/^`|`$/g, "")
    .replace(/^(\.?\/)+/, "");
}
