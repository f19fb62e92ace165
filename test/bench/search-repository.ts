// The large repository that search is measured on, and the names that are looked up in it.
import { execFileSync } from "node:child_process";
import { isSecretFile, isSource } from "../../src/domain/paths.ts";
import { GitRepository } from "../sandbox/git-repository.ts";

const FILES = 20_000;
const BYTES = 200 * 1024 * 1024;
const NAMES = 20;
const MAX_LINES_OF_A_NAME = 150;

/** A name, and the lines that `git grep` finds it on, as `path:line`. */
export type Callers = Map<string, string[]>;

function seededRandom(): () => number {
  let state = 1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Made-up code whose names are built from 3,000 words. A few names and files are much more common or larger than the rest. */
export function generateRepository(): GitRepository {
  const random = seededRandom();
  const any = <T>(items: ArrayLike<T>): T => items[Math.floor(random() * items.length)];
  const common = <T>(items: T[]): T => items[Math.floor(items.length ** random()) - 1];
  const syllable = () => any("bcdfghklmnprstvw") + any("aeiou") + any(["", "n", "r", "s", "t", "l"]);
  const words = Array.from({ length: 3000 }, () => syllable() + syllable());
  const capital = (word: string) => word[0].toUpperCase() + word.slice(1);
  const names = Array.from({ length: 200_000 }, () => common(words) + capital(any(words)) + capital(common(words)));
  const weights = Array.from({ length: FILES }, () => 50 ** random());
  const total = weights.reduce((sum, weight) => sum + weight);
  const files = weights.map((weight, index) => {
    const used = Array.from({ length: 10 + weight * 2 }, () => common(names));
    const locals = Array.from({ length: 10 + weight }, () => common(words));
    let text = "";
    while (text.length < (BYTES * weight) / total) {
      text += `export function ${any(used)}(${any(locals)}: Options) {\n  const ${any(locals)} = ${any(used)}(${any(locals)});\n`;
      text += `  if (!${any(locals)}.${any(locals)}) return null;\n  return ${any(used)}(${any(locals)}, ${index});\n}\n\n`;
    }
    return entry(`packages/${words[index % 40]}/src/${words[index % 1000]}/file${index}.ts`, text);
  });
  const repository = GitRepository.create({});
  const change = entry(`packages/${words[0]}/src/added.ts`, `export const added = ${names[0]}(1);\n`);
  const commit = "commit refs/heads/main\ncommitter Sandbox <sandbox@example.com> 0 +0000\ndata 6\nChange\n";
  const input = `${commit}from refs/heads/main^0\n${files.join("")}${commit}${change}`;
  execFileSync("git", ["-c", "core.compression=1", "fast-import", "--quiet", "--depth=0"], {
    cwd: repository.path,
    input,
  });
  return repository;
}

function entry(path: string, text: string): string {
  return `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`;
}

/** Names that are called in source files picked at random. Secret files, which search must not read, are left out. */
export function sampleCallers(repository: GitRepository, commit: string): Callers {
  const random = seededRandom();
  const paths = repository.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0").filter(isSource);
  const names = new Set<string>();
  for (let tries = 0; tries < 10 * NAMES && names.size < 3 * NAMES; tries++) {
    const text = repository.git("show", `${commit}:${paths[Math.floor(random() * paths.length)]}`);
    const called = text.match(/\b[a-z]\w{7,60}(?=\()/gi) ?? [];
    if (called.length > 0) names.add(called[Math.floor(random() * called.length)]);
  }
  // One Perl pattern is many times quicker than a list of fixed ones.
  const rows = repository.git("grep", "-z", "-n", "-I", "-P", [...names].join("|"), commit).split("\n");
  const found = rows.map((row) => row.slice(commit.length + 1).split("\0")).filter(([path]) => !isSecretFile(path));
  const linesOf = (name: string) =>
    found.filter(([, , text]) => text.includes(name)).map(([path, line]) => `${path}:${line}`);
  const callers = [...names].map((name) => [name, linesOf(name)] as const);
  return new Map(callers.filter(([, lines]) => lines.length <= MAX_LINES_OF_A_NAME).slice(0, NAMES));
}
