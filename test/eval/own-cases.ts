import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { CATEGORIES } from "../../src/domain/finding.ts";
import { GitRepository } from "../sandbox/git-repository.ts";

const planted = z.object({
  path: z.string(),
  quote: z.string().min(1),
  category: z.enum(CATEGORIES).optional(),
  rule: z.string().optional(),
  text: z.string(),
});

const plantedChange = z.object({
  title: z.string(),
  description: z.string(),
  language: z.string(),
  base: z.record(z.string(), z.string()).default({}),
  /** Changed files only; null deletes one. */
  head: z.record(z.string(), z.string().nullable()),
  findings: z.array(planted),
  near_misses: z.array(planted).default([]),
});
export type PlantedChange = z.infer<typeof plantedChange>;

/** Builds one repository per case in `folder/<id>`. A repeat gives the same commits. */
export function buildOwnCases(folder: string, from = "test/eval/cases", sharedBase: Record<string, string> = {}) {
  // Scripts run from a bundle elsewhere, so import.meta.url does not lead here.
  const source = join(process.cwd(), from);
  const names = readdirSync(source).filter((name) => name.endsWith(".yml"));
  return names.sort().map((name) => {
    const id = basename(name, ".yml");
    const change = readPlantedChange(join(source, name));
    return {
      id,
      repo: id,
      language: change.language,
      ...commitChange({ ...change, base: { ...sharedBase, ...change.base } }, join(folder, id)),
      title: change.title,
      description: change.description,
      findings: locateFindings(change),
      rejected_findings: locateFindings({ ...change, findings: change.near_misses }),
    };
  });
}

export function readPlantedChange(file: string): PlantedChange {
  const parsed = plantedChange.safeParse(parse(readFileSync(file, "utf8")));
  if (!parsed.success) throw new Error(`${file} is not a valid case:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

export function locateFindings({ title, head, findings }: PlantedChange) {
  return findings.map(({ path, quote, ...label }) => {
    const lines = quote.trimEnd();
    const [before = "", ...after] = `\n${head[path] ?? ""}`.split(`\n${lines}\n`);
    if (after.length !== 1) {
      throw new Error(`"${title}": a quote matches ${path} ${after.length} times. Quote whole lines that occur once.`);
    }
    const start = before.split("\n").length;
    const end = start + lines.split("\n").length - 1;
    return { path, start_line: start, end_line: end, side: "right" as const, ...label, written_by: "model" };
  });
}

/** Commits in a new repository and fetches from it, so that nothing already at `path` has to be deleted. */
export function commitChange(change: PlantedChange, path: string): { base_sha: string; head_sha: string } {
  const scratch = GitRepository.create(change.base);
  try {
    const base = scratch.git("rev-parse", "main");
    const head = scratch.commit("change", change.head, change.title);
    mkdirSync(path, { recursive: true });
    const repository = new GitRepository(path);
    repository.git("init", "--quiet", "--initial-branch=main", "--template=");
    repository.git("fetch", "--quiet", "--update-head-ok", scratch.path, "+refs/heads/*:refs/heads/*");
    repository.git("checkout", "--quiet", "--force", "change");
    return { base_sha: base, head_sha: head };
  } finally {
    scratch.remove();
  }
}
