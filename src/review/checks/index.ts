import { isVendored } from "../../domain/paths.ts";
import { CHECK_IDS, type CheckHit, type CheckId, type Warning } from "../../domain/result.ts";
import { redact } from "../../secrets/redact.ts";
import { globMatcher } from "../../text/glob.ts";
import { type Check, type CheckContext, type CheckInput, MAX_SPOTS } from "./check.ts";
import { criticalPath, largeFile, migration } from "./file-flags.ts";
import { lockfile } from "./lockfile.ts";
import { newDependency } from "./new-dependency.ts";
import { secrets } from "./secrets.ts";
import { testsMissing } from "./tests-missing.ts";

export type { CheckInput };

const CHECKS: Record<CheckId, Check> = {
  secrets,
  "tests-missing": testsMissing,
  lockfile,
  migration,
  "critical-path": criticalPath,
  "large-file": largeFile,
  "new-dependency": newDependency,
};

const LEVELS = ["block", "flag", "note"] as const;

/** At most one hit for each check and level. The checks start together, so their reads share requests. */
export async function runChecks(input: CheckInput): Promise<CheckHit[]> {
  const isIgnored = globMatcher(input.settings.ignore);
  const own = input.files.filter(({ path }) => !isIgnored(path) && !isVendored(path));
  // Two checks read the same manifests, so each warning is kept once, and sorted since their reads race.
  const warnings = new Map<string, Warning>();
  const warn = (warning: Warning): void => void warnings.set(`${warning.file} ${warning.message}`, warning);
  const hits = await Promise.all(CHECK_IDS.map((id) => runCheck(id, { ...input, own, warn })));
  for (const [, warning] of [...warnings].sort(([a], [b]) => (a < b ? -1 : 1))) input.warn?.(warning);
  return hits.flat();
}

async function runCheck(id: CheckId, context: CheckContext): Promise<CheckHit[]> {
  const check = CHECKS[id];
  const chosen = context.settings.checks[id] ?? check.level;
  if (chosen === "off") return [];
  const hits = await check.run(context);
  return LEVELS.flatMap((level) => {
    const group = hits.filter((hit) => level === (hit.level === check.level || chosen === "note" ? chosen : hit.level));
    if (group.length === 0) return [];
    const message = redact(group.map((hit) => hit.message).join(". "));
    const fix = [...new Set(group.map((hit) => hit.fix))].join(" ");
    const spots = group.flatMap((hit) => hit.spots);
    const cut = spots.length > MAX_SPOTS ? ` (the first ${MAX_SPOTS} of ${spots.length} places are listed)` : "";
    return [{ id, level, message: message + cut, fix, spots: spots.slice(0, MAX_SPOTS) }];
  });
}
