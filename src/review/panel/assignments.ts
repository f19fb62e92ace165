import type { FileChange } from "../../domain/change.ts";
import type { Rule } from "../../domain/rule.ts";
import type { ReviewRequest } from "../input/request.ts";
import type { Plan } from "../plan/plan.ts";
import { type ShownFile, shownLines } from "../prompt/diff.ts";
import { fileList } from "../prompt/text.ts";
import { ruleTaskText, sharedBlocks, taskText } from "./briefing.ts";
import type { SelectedReviewer } from "./reviewers.ts";
import { type RuleWork, splitIntoShares } from "./rule-checks.ts";
import { charactersOf, MAX_GROUPS, splitIntoGroups, splitIntoParts, total } from "./split.ts";

/** About 400,000 tokens. Past it, a reviewer that must see the whole gets every file shortened. */
const WHOLE_CHARACTERS = 1_000_000;

/** One conversation with a model. A reviewer has several when the change or the rules are split. */
export interface Assignment {
  reviewer: SelectedReviewer;
  shared: string[];
  task: string;
  /** The files that count as reviewed once it replies. */
  paths: string[];
  /** The rules that it must give a result for. */
  rules?: Rule[];
}

/** A piece of the diff that is small enough for one conversation. */
interface Part {
  files: ShownFile[];
  /** Built once, and only if some reviewer reads this part. */
  shared(): string[];
}

export function assign(
  reviewers: SelectedReviewer[],
  ruleWork: RuleWork[],
  plan: Plan,
  request: ReviewRequest,
): Assignment[] {
  const working = reviewers.filter(({ skipReason }) => skipReason === null);
  if (working.length === 0) return [];
  const all = splitIntoParts(plan.files);
  const parts = all.map((files): Part => {
    let shared: string[] | undefined;
    return { files, shared: () => (shared ??= sharedBlocks(request, plan, files, aboutPart(files, all))) };
  });
  // Reviewers that have finished nothing go first, so that each run under a small cap gets further.
  const hasBegun = ({ id }: SelectedReviewer): number => Number(plan.finished.has(id));
  return working
    .toSorted((a, b) => hasBegun(a) - hasBegun(b))
    .flatMap((reviewer) => {
      if (reviewer.enforces === "project") return assignRules(reviewer, ruleWork, parts, plan);
      return reviewer.readsWholeChange ? assignWhole(reviewer, plan, request) : assignFiles(reviewer, parts, plan);
    });
}

/** The files of the focus that a reviewer has not already read in an incomplete review. */
export function pendingFiles({ focus, finished }: Plan, reviewerId: string): FileChange[] {
  return focus.filter(({ path }) => !finished.get(reviewerId)?.has(path));
}

function assignFiles(reviewer: SelectedReviewer, parts: Part[], plan: Plan): Assignment[] {
  const pending = new Map(pendingFiles(plan, reviewer.id).map((file) => [file.path, file]));
  if (pending.size === 0) return [];
  const touched = partsWith([...pending.keys()], parts);
  return touched.flatMap((part) => {
    const work = part.files.flatMap(({ file, shortened }) => {
      const focused = pending.get(file.path);
      return focused ? [{ file: focused, shortened }] : [];
    });
    const maxGroups = Math.max(1, Math.floor(MAX_GROUPS / touched.length));
    const groups = reviewer.grouped ? splitIntoGroups(work, maxGroups) : [work];
    const isResumed = part.files.some(({ file }) => plan.finished.get(reviewer.id)?.has(file.path));
    return groups.map((group) => ({
      reviewer,
      shared: part.shared(),
      task: taskText(reviewer, plan, groups.length > 1 || isResumed ? group : null),
      paths: group.map(({ file }) => file.path),
    }));
  });
}

function assignWhole(reviewer: SelectedReviewer, plan: Plan, request: ReviewRequest): Assignment[] {
  if (pendingFiles(plan, reviewer.id).length === 0) return [];
  const isHuge = total(plan.files, charactersOf) > WHOLE_CHARACTERS;
  const files = isHuge ? plan.files.map(({ file }) => ({ file, shortened: true })) : plan.files;
  return [
    { reviewer, shared: sharedBlocks(request, plan, files, ""), task: taskText(reviewer, plan, null), paths: [] },
  ];
}

/** One conversation for each share of the rules, in each part that those rules cover. */
function assignRules(reviewer: SelectedReviewer, ruleWork: RuleWork[], parts: Part[], plan: Plan): Assignment[] {
  const due = ruleWork
    .filter(({ paths }) => paths.length > 0)
    .map((work) => ({ ...work, parts: partsWith(work.paths, parts) }));
  const whole = new Set(due.flatMap(({ rule, isWhole }) => (isWhole ? [rule] : [])));
  const pending = new Set(pendingFiles(plan, reviewer.id).map(({ path }) => path));
  return parts.flatMap((part) =>
    splitIntoShares(due.flatMap((work) => (work.parts.includes(part) ? [work.rule] : []))).map((rules) => ({
      reviewer,
      shared: part.shared(),
      task: ruleTaskText(reviewer, plan, rules, whole),
      paths: part.files.map(({ file }) => file.path).filter((path) => pending.has(path)),
      rules,
    })),
  );
}

/** The parts that show any of these files. If none does, as for a file that left the change, the first. */
function partsWith(paths: string[], parts: Part[]): Part[] {
  const wanted = new Set(paths);
  const found = parts.filter(({ files }) => files.some(({ file }) => wanted.has(file.path)));
  return found.length > 0 ? found : parts.slice(0, 1);
}

function aboutPart(part: ShownFile[], all: ShownFile[][]): string {
  const describe = (shown: ShownFile): string => `${shown.file.path} (${shown.file.status}, ${shownLines(shown)})`;
  const others = all.filter((other) => other !== part).flat();
  return fileList("part", others.map(describe), { number: all.indexOf(part) + 1, count: all.length });
}
