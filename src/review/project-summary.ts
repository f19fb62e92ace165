import { type Finding, mostSeriousFirst } from "../domain/finding.ts";
import { isOpen } from "../domain/lifecycle.ts";
import { folderOf } from "../domain/paths.ts";
import type { ProjectSummary } from "../domain/result.ts";
import { count } from "../text/strings.ts";

const ITEMS = 5;

/** Counted from the findings, so that it claims nothing that was not grounded and verified. */
export function summariseProject(findings: Finding[]): ProjectSummary {
  const open = findings.filter(isOpen).sort(mostSeriousFirst);
  const named = ({ title, path }: Finding): string => (path ? `${title} (\`${path}\`)` : title);
  const foldersOf = ({ path, alsoAt }: Finding): string[] =>
    [...(path === null ? [] : [path]), ...alsoAt.map((spot) => spot.path)].map((one) => folderOf(one) || ".");
  const spread = (group: Finding[]): number => new Set(group.flatMap(foldersOf)).size;
  const hotspots = groupFindings(open, (finding) => foldersOf(finding)[0]).map(
    ([folder, group]) => `\`${folder}\`: ${count(group.length, "finding")}`,
  );
  const crossCutting = groupFindings(open, ({ categories }) => categories[0])
    .filter(([, group]) => spread(group) > 1)
    .map(([category, group]) => `${category}: ${count(group.length, "finding")} across ${spread(group)} folders`);
  const quickWins = open.filter(({ replacement }) => replacement !== null).map(named);
  const listed = (items: string[]): string[] => (items.length > 0 ? items.slice(0, ITEMS) : ["None"]);
  return {
    topIssues: listed(open.map(named)),
    hotspots: listed(hotspots),
    crossCutting: listed(crossCutting),
    quickWins: listed(quickWins),
  };
}

/** Largest group first. */
function groupFindings(findings: Finding[], keyOf: (finding: Finding) => string | undefined): [string, Finding[]][] {
  const keys = [...new Set(findings.flatMap((finding) => keyOf(finding) ?? []))];
  const groups = keys.map((key): [string, Finding[]] => [key, findings.filter((finding) => keyOf(finding) === key)]);
  return groups.sort(([, a], [, b]) => b.length - a.length);
}
