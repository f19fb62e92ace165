import type { ReportProblem } from "./document.ts";
import type { Layer } from "./layer.ts";
import type { ReviewerOptions, Settings } from "./settings.ts";
import { normalizedName } from "./spelling.ts";

/** What the company holds every repository to. */
interface Enforcement {
  company: Settings;
  /** The company's own. */
  layers: Layer[];
  locked: string[];
  hasBlockingRule: boolean;
}

const MAPS = ["auto", "status", "checks", "reviewers"];
const LOCKED = "The company has locked it. Remove it, or ask for a change to the shared settings.";
const WEAKER = "It would weaken the company's locked settings or blocking rules. Remove it.";

/** Takes out of a repository's layer whatever is locked, or would let a change past what the company enforces. */
export function enforce(layer: Layer, enforcement: Enforcement, report: ReportProblem): void {
  const { company, locked, hasBlockingRule } = enforcement;
  if (locked.length === 0 && !hasBlockingRule) return;
  const refuse = (name: string, why: string): undefined => {
    const [parent = "", child] = normalizedName(name).split(".");
    report(layer.lines.get(`${parent}.${child}`) ?? layer.lines.get(parent) ?? null, `\`${name}\` is ignored. ${why}`);
  };
  function filter(values: Record<string, unknown>, companyValues: Record<string, unknown>, parent: string): void {
    for (const [key, value] of Object.entries(values)) {
      const name = parent ? `${parent}.${key}` : key;
      if (MAPS.includes(name)) filter(value as typeof values, companyValues[key] as typeof values, name);
      else if (locked.includes(name) || locked.includes(parent) || weakens(name, value, enforcement)) {
        delete values[key];
        if (JSON.stringify(value) === JSON.stringify(companyValues[key])) continue;
        refuse(name, locked.includes(name) || locked.includes(parent) ? LOCKED : WEAKER);
      }
    }
  }
  filter(layer.values, company, "");
  if (locked.includes("rules")) layer.checklist = [];
  const reviewers = enforcedReviewers(enforcement);
  for (const [id, options] of Object.entries(layer.reviewerOptions)) {
    for (const key of ["model", "effort"] as const) {
      const isLocked = locked.includes(key === "model" && id === "integration" ? "strong_model" : key);
      if (!options[key] || !(isLocked || reviewers.includes(id))) continue;
      delete options[key];
      refuse(`reviewers.${id}.${key}`, isLocked || locked.includes(`reviewers.${id}`) ? LOCKED : WEAKER);
    }
  }
}

export function mergedOptions(layers: Layer[]): Record<string, ReviewerOptions> {
  const merged = new Map<string, ReviewerOptions>();
  for (const [id, options] of layers.flatMap((layer) => Object.entries(layer.reviewerOptions))) {
    merged.set(id, { ...merged.get(id), ...options });
  }
  return Object.fromEntries(merged);
}

/** The company's model and effort for each reviewer that it enforces, which a repository's would otherwise replace. */
export function enforcedOptions(enforcement: Enforcement): Record<string, ReviewerOptions> {
  const { company, layers } = enforcement;
  const given = mergedOptions(layers);
  const isEffortSet = layers.some(({ values }) => "effort" in values);
  const usual = (id: string): ReviewerOptions => ({
    model: id === "integration" ? company.strong_model : company.model,
    effort: id === "general" && !isEffortSet ? "high" : company.effort,
  });
  return Object.fromEntries(enforcedReviewers(enforcement).map((id) => [id, { ...usual(id), ...given[id] }]));
}

function enforcedReviewers({ locked, hasBlockingRule }: Enforcement): string[] {
  const ids = locked.flatMap((name) => /^reviewers\.(.+)/.exec(name)?.[1] ?? []);
  return hasBlockingRule ? [...ids, "project-compliance"] : ids;
}

/** `ignore` and `threshold` are not here: they stand, and the review uses the company's for what is enforced. */
function weakens(name: string, value: unknown, enforcement: Enforcement): boolean {
  const { company, locked, hasBlockingRule } = enforcement;
  const { auto, status } = company;
  const list = Array.isArray(value) ? (value as string[]) : [];
  const lacks = (wanted: readonly string[] = []): boolean => wanted.some((item) => !list.includes(item));
  switch (name) {
    case "auto.triggers":
      return lacks(auto.triggers);
    case "auto.drafts":
      return auto.drafts && !value;
    case "auto.branches":
      return excludesMore(list, auto.branches);
    case "auto.labels":
      return excludesMore(list, auto.labels);
    case "auto.authors":
      return excludesMore(list, auto.authors);
    case "status.enabled":
      return value === false && status.enabled !== false;
    case "status.fail_on":
      return value === "block" && status.fail_on !== "block";
    // Where there is no status, an open thread is what holds up a merge.
    case "blocking_threads":
      return !list.includes("CRITICAL") && company.blocking_threads.includes("CRITICAL");
    case "max_threads":
      return value === 0;
    // A reviewer does not run once the cap is reached.
    case "max_usd_per_review":
      return enforcedReviewers(enforcement).length > 0;
    case "reviewers.project-compliance":
      return hasBlockingRule && value === false;
    case "llm_authored":
      return locked.includes("reviewers.global-compliance") && value === false;
    case "rule_files": {
      const theirs = company.rule_files ?? [];
      const readsLess = lacks(theirs.filter((glob) => !isExclusion(glob))) || hasNewExclusion(list, theirs);
      return locked.includes("reviewers.project-compliance") && readsLess;
    }
    default:
      return false;
  }
}

/** Globs are compared as written, so a filter passes only when it plainly lets through all that the company's does. */
function excludesMore(own: string[], company: string[]): boolean {
  const [wanted, required] = [own.filter((glob) => !isExclusion(glob)), company.filter((glob) => !isExclusion(glob))];
  const wantsLess = wanted.length > 0 && (required.length === 0 || required.some((glob) => !wanted.includes(glob)));
  return wantsLess || hasNewExclusion(own, company);
}

function hasNewExclusion(own: string[], company: string[]): boolean {
  return own.some((glob) => isExclusion(glob) && !company.includes(glob));
}

function isExclusion(glob: string): boolean {
  return glob.startsWith("!");
}
