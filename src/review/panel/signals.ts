import { addedLines, type FileChange } from "../../domain/change.ts";
import { isConfiguration, isMigration, isSource } from "../../domain/paths.ts";
import { isOpenSpecFile } from "../checks/openspec.ts";
import type { Plan } from "../plan/plan.ts";
import { isOnlyDocumentation } from "../plan/route.ts";

const MUCH_SOURCE_LINES = 50;
const BUSY_PATH =
  /model|service|controller|handler|endpoint|api|route|repositor|component|page|hook|view|template|\.(tsx|jsx|vue|svelte)$/i;
const LOOP = /^\s*(?:\w+:\s*)?(?:for|foreach|while|loop|until|do)\b|\bfor\s*(?:await\s*)?\(|\bfor \w.{0,80} in /;
const ITERATION = /\.(?:for_?each|each\w*|map|flat_?map|reduce|times)\b\s*(?:[({]|do\b)/i;
const QUERY =
  /\bselect\b.{1,200}\bfrom\b|\binsert into\b|\bdelete from\b|\bupdate \S+ set\b|\.(?:query\w*|exec(?:ute\w*)?|find_?(?:all|many|one|by\w*|first|unique)|where|fetch(?:all|one))\(|\.objects\./i;

export function moreThanDocumentation({ focus }: Plan): boolean {
  return !isOnlyDocumentation(focus);
}

export function existingCodeEdited({ focus }: Plan): boolean {
  return focus.some(({ status, oldPath }) => status !== "added" && (isSource(oldPath) || isConfiguration(oldPath)));
}

export function migrationChanged({ focus }: Plan): boolean {
  return focus.some(({ path }) => isMigration(path));
}

export function largePlan({ taskPlan, files }: Plan): boolean {
  return taskPlan !== null && (taskPlan.tasks.length >= 3 || files.length >= 5);
}

export function specChanged({ focus }: Plan): boolean {
  return focus.some(({ path }) => isOpenSpecFile(path));
}

export function specInPlay(plan: Plan): boolean {
  return specChanged(plan) || plan.activeDeltas.length > 0;
}

export function sourceChanged(plan: Plan): boolean {
  return sourceFiles(plan).length > 0;
}

export function mayBeSlow(plan: Plan): boolean {
  const repeats = ({ text }: { text: string }): boolean => LOOP.test(text) || ITERATION.test(text) || QUERY.test(text);
  return sourceFiles(plan).some((file) => BUSY_PATH.test(file.path) || addedLines(file).some(repeats));
}

export function muchSourceAdded(plan: Plan): boolean {
  return sourceFiles(plan).flatMap(addedLines).length > MUCH_SOURCE_LINES;
}

function sourceFiles({ focus }: Plan): FileChange[] {
  return focus.filter(({ path }) => isSource(path));
}
