import { type Finding, mergeFindings, overlaps, SEVERITIES, sharesCategory } from "../../domain/finding.ts";

export function strongestFirst(a: Finding, b: Finding): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.confidence - a.confidence;
}

/** Findings of different reviewers that share a category and a line become one. Nearness alone merges nothing. */
export function mergeOverlapping(findings: Finding[]): Finding[] {
  const groups = new Map<string | null, [Finding, ...Finding[]][]>();
  for (const finding of findings.toSorted(strongestFirst)) {
    const inFile = groups.get(finding.path) ?? [];
    groups.set(finding.path, inFile);
    const [group, ...bridged] = inFile.filter((members) => belongsWith(members, finding));
    if (!group) inFile.push([finding]);
    group?.push(finding);
    for (const other of bridged) {
      if (!group || !other.every((member) => mayJoin(group, member))) continue;
      group.push(...other);
      inFile.splice(inFile.indexOf(other), 1);
    }
  }
  return [...groups.values()].flat().map(([first, ...rest]) => mergeFindings(first, rest));
}

function belongsWith(members: Finding[], finding: Finding): boolean {
  const isSamePlace = (member: Finding): boolean =>
    overlaps(member, finding) || (!member.lines && !finding.lines && member.title === finding.title);
  return members.some((member) => isSamePlace(member) && sharesCategory(member, finding)) && mayJoin(members, finding);
}

/** One reviewer's two findings on a line are two faults, unless it said the same thing twice. */
function mayJoin(members: Finding[], finding: Finding): boolean {
  return (
    !members.some((member) => citeDifferentRules(member, finding)) &&
    members.every(({ sources, title }) => sources[0] !== finding.sources[0] || title === finding.title)
  );
}

/** Each of a team's rules needs a finding of its own to count as failed, so these are never merged. */
export function citeDifferentRules({ rule: a }: Finding, { rule: b }: Finding): boolean {
  return Boolean(a?.origin && b?.origin && a.id !== b.id);
}
