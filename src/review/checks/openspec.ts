import { splitLines, withoutBom } from "../../text/strings.ts";

export interface FormProblem {
  line: number;
  title: string;
  problem: string;
  suggestion: string;
}

const LIVING_SPEC = /(^|\/)openspec\/specs\/(.+\/)?spec\.md$/i;
const DELTA_SPEC = /(^|\/)openspec\/changes\/.+\/specs\/(.+\/)?spec\.md$/i;
const ARCHIVED = /(^|\/)openspec\/changes\/archive\//i;
const DELTA_HEADING = /^(ADDED|MODIFIED|REMOVED|RENAMED) Requirements$/i;
const DELTA_HEADINGS =
  "`## ADDED Requirements`, `## MODIFIED Requirements`, `## REMOVED Requirements` or `## RENAMED Requirements`";
const MAX_PROBLEMS = 50;

interface Row {
  line: number;
  /** A heading's depth; 0 for any other line. */
  depth: number;
  text: string;
}

/** A heading, and the lines up to the next one that starts a section of its kind. */
interface Section {
  head: Row;
  rows: Row[];
}

export function isOpenSpecFile(path: string): boolean {
  return LIVING_SPEC.test(path) || DELTA_SPEC.test(path);
}

/** A delta that has not been archived yet. */
export function isActiveDelta(path: string): boolean {
  return DELTA_SPEC.test(path) && !ARCHIVED.test(path);
}

/** What code can check of a spec's form. Whether it makes sense is for the `openspec` reviewer. */
export function checkOpenSpecForm(path: string, text: string): FormProblem[] {
  if (!isOpenSpecFile(path)) return [];
  const rows = rowsOf(text);
  const problems = DELTA_SPEC.test(path) ? checkDelta(rows) : requirementsOf(rows).flatMap(checkScenario);
  return problems.sort((a, b) => a.line - b.line).slice(0, MAX_PROBLEMS);
}

/** The lines outside code fences and comments, where a heading is only an example. */
function rowsOf(text: string): Row[] {
  let closer: string | undefined;
  // A lone CR ends a row, but not a line: findings are placed by git's numbers.
  const pieces = splitLines(withoutBom(text)).flatMap((whole, index) =>
    whole.split("\r").map((written) => ({ written, line: index + 1 })),
  );
  return pieces.flatMap(({ written, line }) => {
    const row = written.replace(/\s+/g, " ").trim();
    if (closer) {
      if (closer === "-->" ? row.includes(closer) : row.startsWith(closer)) closer = undefined;
      return [];
    }
    closer =
      row.startsWith("<!--") && !row.includes("-->") ? "-->" : /^(`{3,}(?=[^`]*$)|~{3,})/.exec(row.slice(0, 200))?.[0];
    const depth = /^#{1,6}(?= )/.exec(row)?.[0].length ?? 0;
    return closer || row.startsWith("<!--") ? [] : [{ line, depth, text: row.slice(depth).trim() }];
  });
}

function sectionsOf(rows: Row[], starts: (row: Row) => boolean): Section[] {
  const sections: Section[] = [];
  for (const row of rows) {
    if (starts(row)) sections.push({ head: row, rows: [] });
    else sections.at(-1)?.rows.push(row);
  }
  return sections;
}

function isRequirement({ depth, text }: Row): boolean {
  return depth > 0 && /^Requirement ?:/i.test(text);
}

function requirementsOf(rows: Row[]): Section[] {
  const starts = (row: Row): boolean => isRequirement(row) || row.depth === 1 || row.depth === 2;
  return sectionsOf(rows, starts).filter(({ head }) => isRequirement(head));
}

function checkDelta(rows: Row[]): FormProblem[] {
  const start: Row = { line: 1, depth: 2, text: "" };
  const sections = sectionsOf([start, ...rows], (row) => row.depth === 2 && !isRequirement(row));
  const problems = sections.flatMap(({ head, rows: body }) => {
    const operation = DELTA_HEADING.exec(head.text)?.[1]?.toUpperCase();
    const requirements = requirementsOf(body);
    if (operation === "RENAMED") return checkRenames(head, body);
    if (operation) return requirements.flatMap(operation === "REMOVED" ? checkRemoval : checkScenario);
    if (requirements.length === 0 && !/\brequirements?$/i.test(head.text)) return [];
    const line = head === start ? (requirements[0]?.head.line ?? 1) : head.line;
    const problem = `Requirements ${head === start ? "before the first heading" : `under ${nameOf(head)}`} are not applied when the change is archived.`;
    return [{ line, title: "Not one of the four delta headings", problem, suggestion: `Use ${DELTA_HEADINGS}.` }];
  });
  if (problems.length > 0 || sections.some(({ head }) => DELTA_HEADING.test(head.text))) return problems;
  const problem = "This delta has none of the four delta headings, so archiving it changes nothing.";
  return [
    {
      line: 1,
      title: "Delta has no delta heading",
      problem,
      suggestion: `Put its requirements under ${DELTA_HEADINGS}.`,
    },
  ];
}

function checkScenario({ head, rows }: Section): FormProblem[] {
  if (rows.some(({ depth, text }) => depth === 4 && /^Scenario ?:/i.test(text))) return [];
  const misshapen = rows.find(({ text }) => /^[-*_ #]*Scenario\b/i.test(text));
  const suggestion = misshapen
    ? `Write the scenario on line ${misshapen.line} as a \`#### Scenario:\` heading, with exactly four #.`
    : "Add a `#### Scenario:` with its WHEN and THEN.";
  const problem = `${nameOf(head)} has no \`#### Scenario:\`, so nothing says how to tell that it is met.`;
  return [{ line: head.line, title: "Requirement has no scenario", problem, suggestion }];
}

function checkRemoval({ head, rows }: Section): FormProblem[] {
  const missing = ["Reason", "Migration"].filter((label) => {
    const field = new RegExp(`^([-*+] )?\\*\\*${label}(:\\*\\*|\\*\\* ?:)`, "i");
    return !rows.some(({ text }) => field.test(text));
  });
  if (missing.length === 0) return [];
  const fields = missing.map((label) => `\`**${label}:**\``);
  return [
    {
      line: head.line,
      title: `Removed requirement has no ${missing.join(" or ")}`,
      problem: `${nameOf(head)} is removed without ${fields.join(" or ")}.`,
      suggestion: `Add ${fields.join(" and ")} under it: a removal says why it goes and what its users do instead.`,
    },
  ];
}

function checkRenames(head: Row, rows: Row[]): FormProblem[] {
  const marks = rows.flatMap(({ line, text }) => {
    const mark = /^[-*+` ]*(FROM|TO)\** ?:/i.exec(text)?.[1]?.toUpperCase();
    return mark ? [{ line, mark }] : [];
  });
  const unpaired = marks.filter(({ mark }, index) =>
    mark === "FROM" ? marks[index + 1]?.mark !== "TO" : marks[index - 1]?.mark !== "FROM",
  );
  const isUnmarked = marks.length === 0 && rows.some(({ text }) => text && !/^\W?(none|n\/a)\W?$/i.test(text));
  return (isUnmarked ? [head] : unpaired).map(({ line }) => ({
    line,
    title: "Rename lacks FROM: or TO:",
    problem: "Without both a `FROM:` and a `TO:` line, the requirement is not renamed when the change is archived.",
    suggestion: "Write `- FROM:` with the old requirement heading, then `- TO:` with the new one.",
  }));
}

function nameOf({ text }: Row): string {
  return `"${text.slice(0, 100)}"`;
}
