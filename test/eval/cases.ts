import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";

const labelSchema = z.object({
  path: z.string(),
  start_line: z.int(),
  end_line: z.int(),
  side: z.enum(["right", "left"]).default("right"),
  category: z.string().nullish(),
  text: z.string(),
  /** In the rule set, the rule that the place is about. */
  rule: z.string().optional(),
});

const caseSchema = z.object({
  id: z.string(),
  repo: z.string(),
  base_sha: z.string(),
  head_sha: z.string(),
  /** The later commit that fixed the bug in `findings`. */
  fixed_by: z.string().nullish(),
  title: z.string().nullish(),
  description: z.string().nullish(),
  findings: z.array(labelSchema),
  rejected_findings: z.array(labelSchema).default([]),
});

export type Label = z.output<typeof labelSchema>;
export type Case = z.output<typeof caseSchema>;

/** An ordinary change was merged and has no label. */
export function kindOf({ fixed_by, findings }: Case): "shipped" | "labelled" | "ordinary" {
  if (findings.length === 0) return "ordinary";
  return fixed_by ? "shipped" : "labelled";
}

export function readCases(file: string): Case[] {
  try {
    return z.array(caseSchema).parse(JSON.parse(readFileSync(file, "utf8").trim()));
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new Error(`${file} is not a cases file. Give a JSON list of cases.\n${problem}`);
  }
}

export function selectCases(cases: Case[], ids: string[]): Case[] {
  const known = cases.map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown) throw new Error(`There is no case named ${unknown}. Choose from: ${known.join(", ")}.`);
  return cases.filter(({ id }) => ids.length === 0 || ids.includes(id));
}

export function cloneOf({ repo }: Case, clones: string): string {
  const names = [repo, repo.replace("/", "+"), basename(repo)];
  const found = names.map((name) => join(clones, name)).find((path) => existsSync(path));
  if (!found) throw new Error(`There is no clone of ${repo}. Clone it to ${join(clones, repo)}.`);
  return found;
}

/** A case's own name may give its fault away. */
export function opaqueName({ id, base_sha, head_sha }: Case): string {
  return hashOf(id, base_sha, head_sha);
}

export function hashOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 8);
}
