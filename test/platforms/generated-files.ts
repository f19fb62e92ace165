import fc from "fast-check";
import type { Files } from "../sandbox/git-repository.ts";

const NAMES = ["a.ts", "old name.ts", "R&D/größe.ts", "50% #1+[x].md", "日本語/😀.txt", "q?=.c", "-dash", ".hidden"];
const AWKWARD = ["", "}", "\t", "-- x", "++ y", "@@ -1 +1 @@", "\\ No newline at end of file", "diff --git a b", "```"];
const WORDS = ["x = 1;", "\treturn", "  größe 😀", "````md", "// @all #1", "a & <b>  ", "$& $1"];

export const awkwardLine = fc.oneof(fc.constantFrom(...AWKWARD), fc.constantFrom(...WORDS));

/** A file as one editor saves it. */
export interface Saved {
  lines: string[];
  ending: "\n" | "\r\n";
  finalNewline: boolean;
  encoding: "utf-8" | "utf-8 with BOM" | "utf-16";
}

export interface GeneratedFile {
  oldPath: string;
  path: string;
  old: Saved | null;
  new: Saved | null;
}

export function bytesOf({ lines, ending, finalNewline, encoding }: Saved): Buffer {
  const text = lines.join(ending) + (finalNewline && lines.length > 0 ? ending : "");
  return Buffer.from(encoding === "utf-8" ? text : `\uFEFF${text}`, encoding === "utf-16" ? "utf16le" : "utf8");
}

const recipe = fc.record({
  name: fc.constantFrom(...NAMES),
  fate: fc.constantFrom("edited", "edited", "edited", "renamed", "added", "deleted"),
  rows: fc.array(fc.tuple(fc.constantFrom(..."        +-"), fc.option(awkwardLine, { freq: 2 })), {
    maxLength: 24,
    size: "max",
  }),
  ending: fc.constantFrom("\n", "\r\n"),
  encoding: fc.constantFrom("utf-8", "utf-8", "utf-8", "utf-8 with BOM", "utf-16"),
  finalNewlines: fc.tuple(fc.boolean(), fc.boolean()),
});

/** The same files for the same seed. One repository holds them all, as git is slow to start. */
export function generateFiles(seed: number, count: number): GeneratedFile[] {
  return fc.sample(recipe, { seed, numRuns: count }).map(({ name, fate, rows, finalNewlines, ...format }, id) => {
    // Lines of its own keep git from taking one file for another's rename.
    const texts = rows.map(([, text], row) => text ?? `line ${row} of file ${id}, unlike any other`);
    const saved = (without: string, finalNewline: boolean): Saved => {
      const lines = texts.filter((_, row) => rows[row][0] !== without);
      return { ...format, lines, finalNewline: finalNewline || lines.at(-1) === "" };
    };
    return {
      oldPath: `${id}/${name}`,
      path: `${id}/${fate === "renamed" ? "new & " : ""}${name}`,
      old: fate === "added" ? null : saved("+", finalNewlines[0]),
      new: fate === "deleted" ? null : saved("-", finalNewlines[1]),
    };
  });
}

export function commitsOf(files: GeneratedFile[]): [before: Files, after: Files] {
  const before = files.filter((file) => file.old).map((file) => [file.oldPath, bytesOf(file.old)]);
  const after = files.filter((file) => file.new).map((file) => [file.path, bytesOf(file.new)]);
  return [Object.fromEntries(before), Object.fromEntries([...before.map(([path]) => [path, null]), ...after])];
}
