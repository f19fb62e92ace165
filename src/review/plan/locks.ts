import type { LoadedSettings } from "../../config/load.ts";
import type { FileChange } from "../../domain/change.ts";
import type { Finding } from "../../domain/finding.ts";
import { type Rule, ruleMatcher } from "../../domain/rule.ts";
import type { LoadedRules } from "../../rules/load.ts";
import type { Workspace } from "../input/workspace.ts";
import { type Selection, selectFiles } from "./selection.ts";

/** Whether the company has locked this reviewer, so that no repository or command can weaken it. */
export function isLockedReviewer({ locked }: LoadedSettings, id: string): boolean {
  return locked.includes(`reviewers.${id}`);
}

export function isBlockingCompanyRule(rule: Rule | null): boolean {
  return rule?.origin === "company" && rule.blocking === true;
}

/** Whether a finding is a locked reviewer's, or the breach of a blocking company rule. */
export function isProtected({ sources, rule }: Pick<Finding, "sources" | "rule">, loaded: LoadedSettings): boolean {
  return sources.some((id) => isLockedReviewer(loaded, id)) || isBlockingCompanyRule(rule);
}

/**
 * Selects the files by the repository's settings, then adds those that only the repository leaves out and that a
 * locked reviewer or a blocking company rule covers. `restored` names them.
 */
export async function selectWithLocks(
  files: FileChange[],
  { loaded, target }: Workspace,
  rules: Promise<LoadedRules>,
): Promise<Selection & { restored: Set<string> }> {
  const own = await selectFiles({ files, settings: loaded.settings, target });
  const blocking = (await rules).rules.filter(isBlockingCompanyRule).map(ruleMatcher);
  const hasLockedReviewer = loaded.locked.some((key) => key.startsWith("reviewers."));
  const isCovered = (path: string): boolean => hasLockedReviewer || blocking.some((covers) => covers(path));
  const wanted = new Set(own.skipped.map(({ path }) => path).filter(isCovered));
  if (wanted.size === 0) return { ...own, restored: wanted };
  const company = await selectFiles({ files, settings: loaded.company, target, enforced: true });
  const added = company.files.filter(({ file }) => wanted.has(file.path));
  const restored = new Set(added.map(({ file }) => file.path));
  // A file that the company's settings would have read and could not is a gap, whatever the repository ignores.
  const gaps = new Map(
    company.skipped.filter(({ path, gap }) => gap && wanted.has(path)).map((skip) => [skip.path, skip]),
  );
  const skipped = own.skipped.filter(({ path }) => !restored.has(path)).map((skip) => gaps.get(skip.path) ?? skip);
  return { files: [...own.files, ...added], skipped, flags: own.flags, restored };
}
