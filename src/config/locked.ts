import { CHECK_IDS } from "../domain/result.ts";
import type { ReportProblem, Value } from "./document.ts";
import { BUILT_IN_REVIEWERS, settingsSchema } from "./settings.ts";
import { knownName, quoted, spellingFix } from "./spelling.ts";
import { bounded, itemsOf, reportWrong } from "./values.ts";

const LOCKABLE = Object.keys(settingsSchema.shape).filter((key) => key !== "locked" && key !== "central_repository");

/** Reads `locked` into proper names, such as `checks.secrets`. */
export function readLocked(value: Value, ownReviewers: string[], report: ReportProblem): string[] {
  return bounded(itemsOf(value), "locked", report).flatMap((item) => {
    if (item.kind !== "text") {
      return reportWrong(item, "locked", "Write a list such as [checks.secrets, threshold].", report) ?? [];
    }
    const [written = "", ...rest] = item.text.replace(/\.\*$/, "").split(".");
    const parent = knownName(written, LOCKABLE);
    const children = (parent ? [parent] : LOCKABLE).flatMap((key) => childrenOf(key, ownReviewers));
    const name = rest.length > 0 ? knownName(item.text, children) : parent;
    if (name) return [name];
    const meant = children.find((child) => knownName(item.text, child.split(".").slice(1)));
    const fix = spellingFix(
      meant ?? item.text,
      parent && children.length > 0 ? children : [...LOCKABLE, ...(meant ? [meant] : [])],
    );
    return report(item.line, `${quoted(item.text)} in \`locked\` is not a setting, so it locks nothing. ${fix}`) ?? [];
  });
}

export function withChildren(locked: string[], reviewers: string[]): string[] {
  return [...new Set(locked.flatMap((name) => [name, ...childrenOf(name, reviewers)]))];
}

function childrenOf(key: string, reviewers: string[]): string[] {
  const { auto, status } = settingsSchema.shape;
  const children: Record<string, readonly string[]> = {
    auto: Object.keys(auto.unwrap().shape),
    status: Object.keys(status.unwrap().shape),
    checks: CHECK_IDS,
    reviewers: [...BUILT_IN_REVIEWERS, ...reviewers],
  };
  return (children[key] ?? []).map((child) => `${key}.${child}`);
}
