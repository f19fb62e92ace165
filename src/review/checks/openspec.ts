import {
  isRequirement,
  nameIn,
  type Row,
  requirementsOf,
  rowsOf,
  type Section,
  sectionsAt,
  sectionsOf,
} from "./spec-outline.ts";

export interface FormProblem {
  line: number;
  title: string;
  problem: string;
  suggestion: string;
}

const LIVING_SPEC = /(^|\/)openspec\/specs\/(.+\/)?spec\.md$/i;
const DELTA_SPEC = /(^|\/)openspec\/changes\/.+\/specs\/(.+\/)?spec\.md$/i;
const AMONG_DELTAS = /^(?<root>(?:.*\/)?openspec\/)changes\/[^/]+\/(?<spec>specs\/.*\.md)$/i;
const ARCHIVED = /(^|\/)openspec\/changes\/archive\//i;
const DELTA_HEADING = /^(ADDED|MODIFIED|REMOVED|RENAMED) Requirements$/i;
const DELTA_HEADINGS =
  "`## ADDED Requirements`, `## MODIFIED Requirements`, `## REMOVED Requirements` or `## RENAMED Requirements`";
const NO_TEXT = "Requirement has no text";
const NO_SCENARIO = "Requirement has no scenario";
const LISTED_REQUIREMENT = /^[-*+]\s*`?###\s*Requirement:./;
const RENAME = /^(?:[-*+]\s*)?(FROM|TO):\s*`?###\s*Requirement:./;

export function isOpenSpecFile(path: string): boolean {
  return LIVING_SPEC.test(path) || DELTA_SPEC.test(path) || AMONG_DELTAS.test(path);
}

/** A delta that has not been archived yet. */
export function isActiveDelta(path: string): boolean {
  return DELTA_SPEC.test(path) && !ARCHIVED.test(path);
}

/** The spec that an active delta changes. */
export function livingSpecOf(path: string): string | undefined {
  const { root, spec } = AMONG_DELTAS.exec(path)?.groups ?? {};
  return root && isActiveDelta(path) ? root + spec : undefined;
}

/**
 * What `openspec validate` calls an error in one file, a requirement that archiving would ignore, and a removal that
 * is not explained. Whether the spec makes sense is for the `openspec` reviewer.
 */
export function checkOpenSpecForm(path: string, text: string, livingText = ""): FormProblem[] {
  if (!isOpenSpecFile(path)) return [];
  const rows = rowsOf(text);
  if (LIVING_SPEC.test(path)) return inOrder(checkLiving(rows));
  if (DELTA_SPEC.test(path) && !/\/changes\/[^/]+\/specs\/spec\.md$/i.test(path)) {
    return inOrder(checkDelta(rows, rowsOf(livingText)));
  }
  if (!DELTA_SPEC.test(path) && !rows.some(isDeltaHeading)) return [];
  const problem = "OpenSpec ignores this file when the change is archived.";
  return [at(TOP, "Delta is in the wrong place", problem, "Move it to `specs/CAPABILITY/spec.md` in the change.")];
}

const TOP: Row = { line: 1, depth: 2, text: "", fenced: false };

/** A requirement that lacks both its text and a scenario is one problem. */
function inOrder(problems: FormProblem[]): FormProblem[] {
  const linesOf = (wanted: string): Set<number> =>
    new Set(problems.flatMap(({ title, line }) => (title === wanted ? line : [])));
  const [noText, noScenario] = [linesOf(NO_TEXT), linesOf(NO_SCENARIO)];
  return problems
    .filter(({ title, line }) => title !== NO_TEXT || !noScenario.has(line))
    .map((one) =>
      one.title === NO_SCENARIO && noText.has(one.line)
        ? { ...one, suggestion: `${one.suggestion} Above it, say what the system SHALL do.` }
        : one,
    )
    .sort(byLine);
}

function checkLiving(rows: Row[]): FormProblem[] {
  const [purpose, main] = [/^Purpose$/i, /^Requirements$/i].map((title) => {
    const head = rows.find(({ depth, text }) => depth > 0 && title.test(text));
    return head && sectionsAt(rows, head.depth).find((section) => section.head === head);
  });
  const inside = new Set(main?.head.depth === 2 ? main.rows : []);
  const requirements = requirementsOf([...inside]);
  // Here every heading under `## Requirements` is a requirement, whatever it says.
  const entries = childrenOf(main?.rows ?? []);
  const lacks = (what: string, suggestion: string): FormProblem =>
    at(TOP, `Spec has no ${what}`, `OpenSpec refuses a spec with no ${what}.`, suggestion);
  return [
    ...(purpose?.rows.length ? [] : [lacks("Purpose", "Add `## Purpose`, and say under it what this is for.")]),
    ...(entries.length > 0 ? [] : [lacks("requirements", "Put at least one under `## Requirements`.")]),
    ...rows
      .filter(isDeltaHeading)
      .map((row) =>
        at(
          row,
          "Delta heading in a living spec",
          `${quoted(row)} belongs in a change.`,
          "Merge it into `## Requirements`.",
        ),
      ),
    ...rows
      .filter((row) => isRequirement(row) && !inside.has(row))
      .map((row) =>
        at(
          row,
          "Requirement is outside its section",
          `OpenSpec does not see ${quoted(row)}.`,
          "Move it under `## Requirements`.",
        ),
      ),
    ...entries.flatMap((entry) => checkScenario(entry, childrenOf(entry.rows))),
    ...requirements.flatMap(checkText),
    ...repeated(requirements.map(({ head }) => head)),
  ];
}

/** The sections whose headings are under no other heading of these rows. */
function childrenOf(rows: Row[]): Section[] {
  let shallowest = Infinity;
  return sectionsOf(
    rows,
    ({ depth }) => {
      if (depth === 0 || depth > shallowest) return false;
      shallowest = depth;
      return true;
    },
    () => false,
  );
}

function checkDelta(rows: Row[], living: Row[]): FormProblem[] {
  const sections = sectionsOf([TOP, ...rows], ({ depth }) => depth === 2);
  const under = (operation: string): Section[] =>
    sections.filter(({ head }) => DELTA_HEADING.exec(head.text)?.[1]?.toUpperCase() === operation);
  const [added = [], modified = [], removed = []] = ["ADDED", "MODIFIED", "REMOVED"].map((operation) =>
    under(operation).flatMap((section) => requirementsOf(section.rows)),
  );
  const removals = under("REMOVED")
    .flatMap((section) => section.rows)
    .filter((row) => isRequirement(row) || (!row.fenced && LISTED_REQUIREMENT.test(row.text)));
  const renames = under("RENAMED").map(renamesIn);
  const pairs = renames.flatMap((found) => found.pairs);
  const [from, to] = [pairs.map((pair) => pair.from), pairs.map((pair) => pair.to)];
  const [additions, edits] = [added.map(({ head }) => head), modified.map(({ head }) => head)];
  const current = new Map(requirementsOf(living).map((section) => [nameIn(section.head), section]));
  const oldNames = new Map(pairs.map((pair) => [nameIn(pair.to), nameIn(pair.from)]));

  const problems = [
    ...sections.flatMap(checkHeading),
    ...[...added, ...modified].flatMap((one) => [...checkText(one), ...checkScenario(one, sectionsAt(one.rows, 4))]),
    ...modified.flatMap((one) => {
      const name = nameIn(one.head);
      return checkKeptScenarios(one, current.get(name) ?? current.get(oldNames.get(name) ?? ""));
    }),
    ...removed.flatMap(checkRemoval),
    ...renames.flatMap((found) => found.problems),
    ...repeated([...additions, ...edits, ...removals]),
    ...repeated([...edits, ...from]),
    ...repeated([...additions, ...to]),
    ...repeated([...removals, ...from], (name) => name.toLowerCase().replace(/\s+/g, " ")),
  ];
  if (problems.length > 0 || additions.length + edits.length + removals.length + pairs.length > 0) {
    return [...new Map(problems.map((one) => [`${one.line} ${one.title} ${one.problem}`, one])).values()];
  }
  const heading = rows.find(isDeltaHeading);
  const problem = "OpenSpec finds no requirement in this delta, so archiving it changes nothing.";
  return [
    heading
      ? at(heading, "Delta has no requirement", problem, "Head each one `### Requirement: NAME`, in English.")
      : at(TOP, "Delta has no delta heading", problem, `Put its requirements under ${DELTA_HEADINGS}.`),
  ];
}

function checkHeading({ head, rows }: Section): FormProblem[] {
  const first = rows.find(isRequirement);
  if (!first || isDeltaHeading(head)) return [];
  const where = head === TOP ? "before the first heading" : `under ${quoted(head)}`;
  const problem = `Requirements ${where} are not applied when the change is archived.`;
  return [at(head === TOP ? first : head, "Not one of the four delta headings", problem, `Use ${DELTA_HEADINGS}.`)];
}

function checkText({ head, rows }: Section): FormProblem[] {
  if (rows.find(({ fenced }) => !fenced)?.depth === 0) return [];
  const problem = `${quoted(head)} has only its heading, so nothing says what is required.`;
  return [at(head, NO_TEXT, problem, "Under the heading, say what the system SHALL do.")];
}

/** A scenario's heading may be in any language, but it counts only with a body. */
function checkScenario({ head, rows }: Section, scenarios: Section[]): FormProblem[] {
  if (scenarios.some((scenario) => scenario.rows.length > 0)) return [];
  const empty = scenarios[0]?.head;
  const misshapen = rows.find(({ text, fenced }) => !fenced && /^[-*_ #]*Scenario\b/i.test(text));
  const suggestion = empty
    ? `Write the WHEN and THEN of the scenario on line ${empty.line} under its heading.`
    : misshapen
      ? `Write the scenario on line ${misshapen.line} as a \`#### Scenario:\` heading, with exactly four #.`
      : "Add a `#### Scenario:` with its WHEN and THEN.";
  const problem = `${quoted(head)} has no \`#### Scenario:\`${empty ? " with a body" : ""}, so nothing says how to tell that it is met.`;
  return [at(head, NO_SCENARIO, problem, suggestion)];
}

function checkKeptScenarios({ head, rows }: Section, current: Section | undefined): FormProblem[] {
  const kept = rows.filter(({ depth }) => depth === 4).map(nameIn);
  const dropped = current?.rows.find(
    (row) => row.depth === 4 && !(kept.includes(nameIn(row)) && kept.splice(kept.indexOf(nameIn(row)), 1)),
  );
  if (!dropped) return [];
  const problem = `${quoted(head)} replaces the whole requirement, and leaves out ${quoted(dropped)} of the living spec.`;
  return [at(head, "Modified requirement drops a scenario", problem, "Repeat each of its scenarios here.")];
}

function checkRemoval({ head, rows }: Section): FormProblem[] {
  const missing = ["Reason", "Migration"].filter((label) => {
    const field = new RegExp(`^([-*+]\\s+)?\\*\\*${label}([:：]\\*\\*|\\*\\*\\s?[:：])`, "i");
    return !rows.some(({ text }) => field.test(text));
  });
  if (missing.length === 0) return [];
  const fields = missing.map((label) => `\`**${label}:**\``);
  return [
    at(
      head,
      `Removed requirement has no ${missing.join(" or ")}`,
      `${quoted(head)} is removed without ${fields.join(" or ")}.`,
      `Add ${fields.join(" and ")} under it: a removal says why it goes and what its users do instead.`,
    ),
  ];
}

function renamesIn({ head, rows }: Section): { pairs: { from: Row; to: Row }[]; problems: FormProblem[] } {
  const marks = rows.filter(({ text, fenced }) => !fenced && RENAME.test(text));
  const isFrom = (row: Row): boolean => RENAME.exec(row.text)?.[1] === "FROM";
  const pairs = marks.flatMap((from, index) => {
    const to = marks[index + 1];
    return to && isFrom(from) && !isFrom(to) ? [{ from, to }] : [];
  });
  const paired = new Set(pairs.flatMap(({ from, to }) => [from, to]));
  const isUnmarked =
    marks.length === 0 &&
    rows.some(({ text, fenced }) => !fenced && /Requirement:|\b(FROM|TO)\W{0,3}:|->|→/i.test(text));
  const problems = (isUnmarked ? [head] : marks.filter((row) => !paired.has(row))).map((row) =>
    at(
      row,
      "Rename lacks FROM: or TO:",
      "Without both a `FROM:` and a `TO:` line, the requirement is not renamed when the change is archived.",
      "Write `- FROM: ### Requirement: OLD`, then `- TO: ### Requirement: NEW`.",
    ),
  );
  return { pairs, problems };
}

/** The rows that name a requirement which an earlier one of them names. */
function repeated(rows: Row[], fold = (name: string): string => name): FormProblem[] {
  const seen = new Set<string>();
  return rows
    .toSorted(byLine)
    .filter((row) => seen.size === seen.add(fold(nameIn(row))).size)
    .map((row) =>
      at(
        row,
        "Requirement is named twice",
        `${quoted(row)} repeats a name, which OpenSpec refuses.`,
        "Keep one of the two, or rename one.",
      ),
    );
}

function isDeltaHeading({ depth, text }: Row): boolean {
  return depth === 2 && DELTA_HEADING.test(text);
}

function at({ line }: Row, title: string, problem: string, suggestion: string): FormProblem {
  return { line, title, problem, suggestion };
}

function byLine(a: { line: number }, b: { line: number }): number {
  return a.line - b.line;
}

function quoted({ text }: Row): string {
  return `"${text.slice(0, 100)}"`;
}
