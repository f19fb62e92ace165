import { isVendored } from "../../domain/paths.ts";
import { CHECK_IDS, type CheckHit, type CheckId } from "../../domain/result.ts";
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
  const hits = await Promise.all(CHECK_IDS.map((id) => runCheck(id, { ...input, own })));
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
    return [{ id, level, message, fix, spots: group.flatMap((hit) => hit.spots).slice(0, MAX_SPOTS) }];
  });
}
