// The changes that are measured, cut from real TypeScript: msw's sources, which the lock file pins.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Files, GitRepository } from "../sandbox/git-repository.ts";

const CORPUS = "node_modules/msw";
const UNCHANGED_FILES = 200;
const FINDINGS = 5;
const RULES = `# Conventions

- Every exported function has a declared return type.
- Never swallow an error: rethrow it, or report it through the logger.
- A handler must not read a request's body without cloning the request first.
- Public options are documented where they are declared.
`;

export interface Workload {
  repository: GitRepository;
  files: number;
  changedLines: number;
  paths: string[];
  /** Added lines on which the model reports a finding. */
  faults: { path: string; line: number; text: string }[];
}

/** A repository with settings, a rule file and 200 other files, and a branch that edits `count` files. */
export function createWorkload(count: number): Workload {
  const corpus = readCorpus();
  const base: Files = {
    ".mergejury.yml": "max_files: 3000\n",
    "CLAUDE.md": RULES,
    "README.md": readFileSync(join(CORPUS, "README.md")),
    "package.json": readFileSync(join(CORPUS, "package.json")),
  };
  const head: Files = {};
  const faults: Workload["faults"] = [];
  for (let index = 0; index < count + UNCHANGED_FILES; index++) {
    const { name, lines: original } = corpus[index % corpus.length];
    const path = `packages/part${Math.floor(index / corpus.length)}/src/${name}`;
    // No two blobs are alike, or a client that reads them by id would be spared most of its work.
    const lines = [`// ${path}`, ...original];
    const isChanged = index < count;
    const { before, added } = undoEdit(lines);
    base[path] = (isChanged ? before : lines).join("\n");
    if (!isChanged) continue;
    head[path] = lines.join("\n");
    const fault = added.find(
      ({ text }) => /^\s+\w.{25,}/.test(text) && lines.indexOf(text) === lines.lastIndexOf(text),
    );
    if (fault && faults.length < FINDINGS && !name.includes(".test.")) faults.push({ path, ...fault });
  }
  const repository = GitRepository.create(base);
  repository.commit("feature", head, "Rework how requests are matched");
  repository.commit("main", { "CHANGELOG.md": "- Merged meanwhile.\n" });
  const counts = repository.git("diff", "--numstat", "main...feature").match(/^\d+\t\d+/gm) ?? [];
  const changedLines = counts.flatMap((row) => row.split("\t")).reduce((sum, lines) => sum + Number(lines), 0);
  return { repository, files: count, changedLines, paths: Object.keys(head), faults };
}

function readCorpus(): { name: string; lines: string[] }[] {
  return readdirSync(join(CORPUS, "src"), { recursive: true, encoding: "utf8" })
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => name.endsWith(".ts"))
    .sort()
    .map((name) => ({ name, lines: readFileSync(join(CORPUS, "src", name), "utf8").split("\n") }))
    .filter(({ lines }) => lines.length >= 70 && lines.length <= 600);
}

/** The file as it was before two edits, of which one adds 12 lines and the other replaces 5 with 8. */
function undoEdit(lines: string[]): { before: string[]; added: { line: number; text: string }[] } {
  const [first, second] = [0.4, 0.75].map((share) => Math.floor(lines.length * share));
  const replaced = lines.slice(second, second + 5).map((text) => `${text} // to be reworked`);
  return {
    before: lines.toSpliced(second, 8, ...replaced).toSpliced(first, 12),
    added: lines.slice(first, first + 12).map((text, offset) => ({ line: first + offset + 1, text })),
  };
}
