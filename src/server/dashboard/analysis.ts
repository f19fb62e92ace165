import { type Figures, fixRate, type Stats } from "../history/stats.ts";
import { OUTCOMES } from "../history/totals.ts";

export interface Team extends Figures {
  name: string;
  /** The filter that shows it alone. */
  glob: string;
}

type Findings = Figures["findings"];

/** Fewer settled findings than this say nothing about a rule or a reviewer. */
export const MIN_SETTLED = 3;

/** The groups or projects directly below the deepest group that all projects share, costliest first. */
export function teamsOf(projects: Stats["by_project"]): Team[] {
  const paths = projects.map(({ project }) => project.split("/")).filter(([first]) => first);
  let shared = 0;
  while (paths.length > 0 && paths.every((path) => path.length > shared + 1 && path[shared] === paths[0]?.[shared]))
    shared++;
  const teams = new Map<string, Team>();
  for (const { project, ...figures } of projects) {
    const path = project.split("/");
    const name = path.slice(0, shared + 1).join("/");
    const glob = path.length > shared + 1 ? `${name}/**` : name;
    const known = teams.get(glob);
    teams.set(glob, { name, glob, ...(known ? sum(known, figures) : figures) });
  }
  return [...teams.values()].sort((a, b) => b.usd - a.usd);
}

export function settled({ posted, open }: Findings): number {
  return posted - open;
}

/** Resolved or merged, with neither a fix nor a reason. */
export function ignored(findings: Findings): number {
  return findings.resolved + findings.merged_open;
}

/** Those with a third or more of their settled findings dismissed, most dismissals first. */
export function noisiest<Row extends { findings: Findings }>(rows: Row[]): Row[] {
  return mostBy(rows, ({ dismissed }) => dismissed);
}

export function mostIgnored<Row extends { findings: Findings }>(rows: Row[]): Row[] {
  return mostBy(rows, ignored);
}

export function neverTriggered<Row extends { findings: Findings; reviews: number }>(rows: Row[]): Row[] {
  return rows
    .filter(({ findings, reviews }) => reviews > 0 && findings.posted === 0)
    .sort((a, b) => b.reviews - a.reviews);
}

function mostBy<Row extends { findings: Findings }>(rows: Row[], amount: (findings: Findings) => number): Row[] {
  return rows
    .filter(({ findings }) => settled(findings) >= MIN_SETTLED && amount(findings) * 3 >= settled(findings))
    .sort((a, b) => amount(b.findings) - amount(a.findings));
}

function sum(a: Figures, b: Figures): Figures {
  const findings = { ...a.findings };
  for (const outcome of ["posted", ...OUTCOMES] as const) findings[outcome] += b.findings[outcome];
  const feedback = { up: a.feedback.up + b.feedback.up, down: a.feedback.down + b.feedback.down };
  return { reviews: a.reviews + b.reviews, usd: a.usd + b.usd, findings, fix_rate: fixRate(findings), feedback };
}
