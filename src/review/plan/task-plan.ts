import type { RootContent } from "mdast";
import { innerSourceOf, outlineOf, sourceOf } from "../../rules/parse/markdown.ts";
import { withoutBom } from "../../text/strings.ts";

const MAX_PLAN_LENGTH = 128 * 1024;
const MAX_TASKS = 200;
const MAX_TITLE_LENGTH = 120;
const NAMED = /^(?:task\s*[#-]?\s*|T-?)(\d{1,6})((?:\.\d+)*[a-z]?)(?![\p{L}\p{N}])/iu;
const NUMBERED =
  /^(?:(?:step|phase)\s*#?|(?=\d+[a-z]?(?:[.):、．]| [–—-] )))(\d{1,3})((?:\.\d+)*[a-z]?)(?:[.):、．]|\s|$)/i;
const BARE_NUMBER = /^\d{1,3}(?= )/;
const NOT_A_TASK = /^(user-confirmed scope|overview|summary|background|context|goals?|notes?|risks?|out of scope)\b/i;
const TASK_SECTION = /\b(tasks?|steps?|to-?dos?|implementation|work items?)\b/i;

export interface TaskPlan {
  text: string;
  tasks: PlanTask[];
  /** What was cut, renumbered or not understood, for the report. */
  warnings: string[];
}

export interface PlanTask {
  id: number;
  title: string;
  /** The changed paths that its section names. */
  files: string[];
}

/** A heading with its section, a list item with what is nested in it, or a line that opens with a task's name. */
interface OutlineEntry {
  kind: "heading" | "item" | "line";
  title: string;
  /** Headings 1 to 6, then lines, then list items by their nesting. */
  depth: number;
  start: number;
  end: number;
  checkbox: boolean;
  /** The number that an ordered list gives it. */
  ordinal: number | null;
  underTasks: boolean;
}

/** The ways of writing tasks, clearest first. A plan's tasks are those of the first way that it uses. */
const STYLES: ((part: OutlineEntry) => boolean)[] = [
  ({ kind, title }) => kind === "heading" && NAMED.test(title),
  ({ title }) => NAMED.test(title),
  ({ kind, title, underTasks }) => kind === "heading" && underTasks && NUMBERED.test(title),
  ({ ordinal, underTasks }) => underTasks && ordinal !== null,
  ({ kind, title }) => kind === "heading" && NUMBERED.test(title),
  ({ kind, underTasks }) => underTasks && kind === "heading",
  ({ checkbox, underTasks }) => underTasks && checkbox,
  ({ underTasks }) => underTasks,
  ({ ordinal }) => ordinal !== null,
  ({ checkbox }) => checkbox,
  ({ kind, depth, title }) => kind === "heading" && depth > 1 && !NOT_A_TASK.test(title),
  ({ kind }) => kind === "item",
];

export function parseTaskPlan(text: string, changedPaths: string[]): TaskPlan {
  const whole = withoutBom(text).replace(/\r\n?/g, "\n");
  const kept = whole.slice(0, MAX_PLAN_LENGTH);
  const { tree, source } = outlineOf(kept);
  const parts = withBareNumbers(partsOf(tree.children, source));
  const chosen = outermost(STYLES.map((style) => parts.filter(style)).find((some) => some.length > 0) ?? []);
  const { ids, renumbered } = numbering(chosen);
  const filesIn = namedFilesFinder(changedPaths);
  const tasks = new Map<number, PlanTask>();
  for (const [index, { title, start, end }] of chosen.entries()) {
    const id = ids[index] ?? 0;
    if (!tasks.has(id) && tasks.size === MAX_TASKS) continue;
    const task = tasks.get(id) ?? { id, title: withoutNumber(title), files: [] };
    tasks.set(id, { ...task, files: [...new Set([...task.files, ...filesIn(source.slice(start, end))])] });
  }
  const warnings = [
    kept !== whole &&
      `The plan is over ${MAX_PLAN_LENGTH / 1024} KB, so it was read only up to line ${kept.split("\n").length}. Split it.`,
    new Set(ids).size > MAX_TASKS && `Only the plan's first ${MAX_TASKS} tasks are tracked. Split it.`,
    tasks.size === 0 && "No task was recognised in the plan. Write each as a heading or a list item.",
    renumbered && "The plan uses a task number twice, so its tasks were numbered from 1 in their order.",
  ].filter((warning) => warning !== false);
  return { text: kept === whole ? whole : `${kept}\n…`, tasks: [...tasks.values()], warnings };
}

/**
 * The task that each entry belongs to. `1.1` and `1a` are part of task 1, and an entry without a number comes after
 * the highest. Lists that each start again from 1 are counted afresh.
 */
function numbering(entries: OutlineEntry[]): { ids: number[]; renumbered: boolean } {
  const written = entries.map(({ title, ordinal }) => {
    const [, task = ordinal, step = ""] = NAMED.exec(title) ?? NUMBERED.exec(title) ?? [];
    return task === null ? null : { id: Number(task), label: `${Number(task)}${step}` };
  });
  const numbers = written.filter((number) => number !== null);
  const labels = new Set(numbers.map(({ label }) => label));
  if (labels.size < numbers.length && !entries.every(({ title }) => NAMED.test(title))) {
    // Markdown itself counts up a list in which every item is `1.`.
    return { ids: entries.map((_, index) => index + 1), renumbered: labels.size > 1 };
  }
  let highest = numbers.reduce((most, { id }) => Math.max(most, id), 0);
  return { ids: written.map((number) => number?.id ?? ++highest), renumbered: false };
}

/**
 * Writes `1 Pay` as `1. Pay`. A title such as `404 page` starts with a number too, so the headings or the items count
 * as numbered only if one of their bare numbers is 1, or is at most one away from another entry's number.
 */
function withBareNumbers(parts: OutlineEntry[]): OutlineEntry[] {
  const isBare = ({ title, ordinal }: OutlineEntry): boolean =>
    ordinal === null && BARE_NUMBER.test(title) && !NUMBERED.test(title);
  const numberOf = ({ title }: OutlineEntry): number => Number.parseInt(title, 10);
  const numbered = (["heading", "item"] as const).filter((kind) => {
    const own = parts.filter((part) => part.kind === kind);
    const numbers = own.map(numberOf);
    const continues = (number: number): boolean =>
      number === 1 || numbers.filter((other) => Math.abs(other - number) <= 1).length > 1;
    return own.filter(isBare).map(numberOf).some(continues);
  });
  return parts.map((part) =>
    numbered.some((kind) => kind === part.kind) && isBare(part)
      ? { ...part, title: part.title.replace(BARE_NUMBER, "$&.") }
      : part,
  );
}

function partsOf(nodes: RootContent[], source: string): OutlineEntry[] {
  const parts: OutlineEntry[] = [];
  let open: OutlineEntry[] = [];
  function add(
    kind: OutlineEntry["kind"],
    written: string,
    depth: number,
    start: number,
    rest: Partial<OutlineEntry> = {},
  ): void {
    for (const part of open) if (part.depth >= depth) part.end = Math.min(part.end, start);
    open = open.filter((part) => part.depth < depth && part.end > start);
    const underTasks = open.some(introducesTasks);
    const checkbox = /^\[[ xX~-]?\]/.test(written);
    const part = {
      kind,
      title: titleOf(written),
      depth,
      start,
      end: source.length,
      checkbox,
      ordinal: null,
      underTasks,
    };
    parts.push(Object.assign(part, rest));
    open.push(part);
  }
  function walk(node: RootContent, nesting: number): void {
    let offset = node.position?.start.offset ?? 0;
    if (node.type === "heading") add("heading", innerSourceOf(node, source), node.depth, offset);
    for (const line of node.type === "paragraph" && nesting === 0 ? sourceOf(node, source).split("\n") : []) {
      if (NAMED.test(titleOf(line))) add("line", line, 7, offset);
      offset += line.length + 1;
    }
    for (const item of node.type === "list" ? node.children : []) {
      const number = /^\d+/.exec(sourceOf(item, source))?.[0];
      const rest = { end: item.position?.end.offset ?? offset, ordinal: number ? Number(number) : null };
      add("item", innerSourceOf(item, source), 8 + nesting, item.position?.start.offset ?? offset, rest);
      for (const child of item.children) walk(child, nesting + 1);
    }
  }
  for (const node of nodes) walk(node, 0);
  return parts;
}

/** A top-level title such as "Implementation plan" does not count, because goals and notes are under it too. */
function introducesTasks({ kind, title, depth }: OutlineEntry): boolean {
  return kind === "heading" && TASK_SECTION.test(title) && !(depth === 1 && /\bplan\b/i.test(title));
}

function outermost(parts: OutlineEntry[]): OutlineEntry[] {
  let end = 0;
  return parts.filter((part) => {
    if (part.start < end) return false;
    end = part.end;
    return true;
  });
}

function titleOf(written: string): string {
  const [line = ""] = written.slice(0, 2 * MAX_TITLE_LENGTH).split("\n");
  return line
    .replace(/^\[[ xX~-]?\]/, "")
    .replaceAll("**", "")
    .replace(/^[^\p{L}\p{N}`]+/u, "")
    .replace(/\s+/g, " ")
    .trim();
}

function withoutNumber(title: string): string {
  const words = title.replace(NAMED.test(title) ? NAMED : NUMBERED, "").replace(/^[\s:.)\]–—-]+/, "");
  return (words || title).slice(0, MAX_TITLE_LENGTH);
}

/** A section names a file by its path, by an ending that only it has, or by its folder with a closing slash. */
function namedFilesFinder(changedPaths: string[]): (section: string) => string[] {
  const byEnding = new Map<string, string | null>();
  const fold = (text: string): string => text.normalize().toLowerCase().replaceAll("\\", "/");
  for (const path of changedPaths) {
    const names = fold(path).split("/");
    for (const ending of names.map((_, index) => names.slice(index).join("/"))) {
      byEnding.set(ending, byEnding.has(ending) ? null : path);
    }
  }
  return (section) => {
    const text = fold(section);
    const words = [...text.split(/[\s`"'<>,;:|*#]+/), ...text.split(/[\s`"'<>,;:|*#()[\]]+/), ...text.split(/[`"\n]/)];
    const names = new Set(words.filter((word) => word.length < 400).map((word) => word.replace(/^\.?\/|\.$/g, "")));
    const byName = new Set([...names].filter((name) => /[./]/.test(name)).map((name) => byEnding.get(name)));
    const isInFolder = (path: string): boolean => names.has(path.slice(0, path.lastIndexOf("/") + 1) || "\0");
    return changedPaths.filter((path) => byName.has(path) || names.has(fold(path)) || isInFolder(fold(path)));
  };
}
