import type { FileChange } from "../../change/change.ts";
import type { Finding } from "../finding.ts";
import type { Plan } from "../plan/plan.ts";
import { findQuote, type Match, passagesOf, squeeze, touchesChange } from "../triage/locate.ts";

/** Shorter code, such as `return null;`, is too common to be followed into another file. */
const DISTINCTIVE_LENGTH = 20;

export interface Relocated {
  /** At its present place. Without `lines` if its code was not found; `code` is then what it used to be. */
  finding: Finding;
  /** `gone`: its code is nowhere in the change. */
  trace: "found" | "gone" | "never-located";
}

/** Finds an earlier finding's code again, through moved lines, renames and rebases. */
export function relocate(earlier: Finding, { files, delta }: Plan): Relocated {
  if (earlier.path === null) return { finding: earlier, trace: "never-located" };
  const all = files.map(({ file }) => file);
  const renamed = delta?.renames.get(earlier.path) ?? earlier.path;
  const own = all.find(({ path }) => path === renamed) ?? all.find(({ oldPath }) => oldPath === renamed);
  const finding = { ...earlier, path: own?.path ?? renamed, lines: null };
  if (earlier.code.length === 0) return { finding, trace: "never-located" };
  const mayHaveMoved = squeeze(earlier.code.join("")).length >= DISTINCTIVE_LENGTH;
  // A copy that was in another file all along is not where this one went.
  const edited = new Set((mayHaveMoved ? (delta?.files ?? all) : []).map(({ path }) => path));
  const others = all.filter(({ path }) => edited.has(path));
  for (const file of own ? [own, ...others] : others) {
    const match = matchIn(file, earlier);
    if (!match) continue;
    const replacement = match.code.join("\n") === earlier.code.join("\n") ? earlier.replacement : null;
    return {
      finding: { ...finding, path: file.path, lines: match.lines, code: match.code, replacement },
      trace: "found",
    };
  }
  return { finding: { ...finding, replacement: null }, trace: "gone" };
}

function matchIn(file: FileChange, { code, lines }: Finding): Match | undefined {
  const matches = findQuote(passagesOf(file, lines?.side ?? "new"), code.join("\n"), lines?.start ?? 1);
  return matches.find((match) => match.whole && touchesChange(file, match.lines));
}
