import type { FileChange } from "../../change/change.ts";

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

export function tidyPath(path: string): string {
  return path
    .trim()
    .replace(/^`|`$/g, "")
    .replace(/^(\.?\/)+/, "");
}
