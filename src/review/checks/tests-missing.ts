import { changedLines, type FileChange } from "../../domain/change.ts";
import { extensionOf, isSource, isTest, isVendored } from "../../domain/paths.ts";
import type { CommitView } from "../../ports/commit-view.ts";
import { foldersAbove } from "../../rules/locations.ts";
import { splitLines } from "../../text/strings.ts";
import type { Check } from "./check.ts";
import { type Logic, newLines, onlyLogic } from "./logic.ts";

const MIN_LOGIC_LINES = 20;
/** Bounds the reads that one change can cause. A file past it is judged by its diff alone. */
const MAX_READS = 40;
const MAX_PROBED_FOLDERS = 4;
const INLINE_TEST =
  /^(#\[(\w+::)?(rs)?test\b|#\[cfg\(test\)\]|\/\/[/!] assert(_eq|_ne)?!|>>> |iex> |test "|if \(import\.meta\.vitest)/;
const RUST_TEST_MODULE = /^\s*(pub )?mod tests? \{/;

export const testsMissing: Check = {
  level: "block",
  async run({ files, reviewed, head, target }) {
    if (files.some(changesTest)) return [];
    const added = newLines(reviewed);
    if (countOf(added) < MIN_LOGIC_LINES) return [];
    const edited = added.filter(({ file }) => file.status !== "added").sort((a, b) => b.lines.length - a.lines.length);
    const texts = await head.texts(edited.slice(0, MAX_READS).map(({ file }) => file.path));
    const logic = added.map((one) => onlyLogic(one, texts.get(one.file.path))).filter(({ lines }) => lines.length > 0);
    const count = countOf(logic);
    if (count < MIN_LOGIC_LINES) return [];

    const [modules, hasTestFiles] = await Promise.all([rustTestModules(reviewed, head), listsTests(target, reviewed)]);
    if (modules.some(({ file, line }) => changedLines(file).some(({ newLine }) => newLine > line))) return [];
    if (!hasTestFiles && modules.length === 0) return [];
    return [
      {
        level: "block",
        message: `${count} lines of logic were added and no test changed`,
        fix: "Add or extend a test that runs the new code.",
        spots: logic.map(({ file, lines }) => ({ path: file.path, line: lines[0]?.newLine ?? null })),
      },
    ];
  },
};

function countOf(logic: Logic[]): number {
  return logic.reduce((sum, { lines }) => sum + lines.length, 0);
}

function changesTest(file: FileChange): boolean {
  if (isVendored(file.path)) return false;
  return (
    isTest(file.path) || (isSource(file.path) && changedLines(file).some(({ text }) => INLINE_TEST.test(text.trim())))
  );
}

/** Rust keeps tests at the end of the file that they test, where a hunk may not show the module's first line. */
async function rustTestModules(files: FileChange[], head: CommitView): Promise<{ file: FileChange; line: number }[]> {
  const rust = files.filter((file) => extensionOf(file.path) === "rs" && file.status !== "deleted");
  const texts = await head.texts(rust.slice(0, MAX_READS).map((file) => file.path));
  return rust.flatMap((file) => {
    const line = splitLines(texts.get(file.path) ?? "").findIndex((text) => RUST_TEST_MODULE.test(text)) + 1;
    return line > 0 ? [{ file, line }] : [];
  });
}

/**
 * Whether the repository has tests. If its listing is partial, looks for test folders at the root and above the
 * changed files.
 */
async function listsTests(target: CommitView, changed: FileChange[]): Promise<boolean> {
  const { paths, partial } = await target.list();
  if (paths.some((path) => isTest(path) && !isVendored(path))) return true;
  if (!partial) return false;
  const roots = ["", ...foldersAbove(changed).map((folder) => `${folder}/`)].slice(0, MAX_PROBED_FOLDERS);
  const usual = await Promise.all(roots.flatMap((root) => [target.list(`${root}test`), target.list(`${root}tests`)]));
  return usual.some((listing) => listing.paths.length > 0 || listing.partial);
}
