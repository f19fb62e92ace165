import { type Finding, overlaps, SEVERITIES, type Spot, sharesCategory } from "../finding.ts";

const MAX_PLACES = 30;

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
  return [...groups.values()].flat().map(([first, ...rest]) => absorb(first, rest));
}

/** `first` stands for the group, with every location, category and reviewer. */
export function absorb(first: Finding, rest: Finding[]): Finding {
  const all = [first, ...rest];
  const elsewhere = rest.filter((other) => !overlaps(first, other)).flatMap(spotOf);
  const places = new Map([...all.flatMap(({ alsoAt }) => alsoAt), ...elsewhere].map((spot) => [nameOf(spot), spot]));
  for (const own of spotOf(first)) places.delete(nameOf(own));
  return {
    ...first,
    categories: withOthers(
      first.categories,
      rest.flatMap(({ categories }) => categories),
    ),
    sources: withOthers(
      first.sources,
      rest.flatMap(({ sources }) => sources),
    ),
    alsoAt: [...places.values()].slice(0, MAX_PLACES),
    rule: all.find(({ rule }) => rule)?.rule ?? null,
    question: all.find(({ question }) => question)?.question ?? null,
    taskIds: [...new Set(all.flatMap(({ taskIds }) => taskIds))].sort((a, b) => a - b),
    criticalPath: all.some(({ criticalPath }) => criticalPath),
  };
}

function belongsWith(members: Finding[], finding: Finding): boolean {
  const isSamePlace = (member: Finding): boolean =>
    overlaps(member, finding) || (!member.lines && !finding.lines && member.title === finding.title);
  return members.some((member) => isSamePlace(member) && sharesCategory(member, finding)) && mayJoin(members, finding);
}

/** One reviewer's two findings on a line are two faults, unless it said the same thing twice. */
function mayJoin(members: Finding[], finding: Finding): boolean {
  return members.every(({ sources, title }) => sources[0] !== finding.sources[0] || title === finding.title);
}

function withOthers<Item>([first, ...rest]: [Item, ...Item[]], others: Item[]): [Item, ...Item[]] {
  return [first, ...new Set([...rest, ...others].filter((item) => item !== first))];
}

function spotOf({ path, lines }: Finding): Spot[] {
  return path === null ? [] : [{ path, line: lines?.start ?? null }];
}

function nameOf({ path, line }: Spot): string {
  return `${path}:${line}`;
}
