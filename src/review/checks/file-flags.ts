import { changedLines } from "../../domain/change.ts";
import { isCriticalPath, isMigration, isRuleOrSettingsFile } from "../../domain/paths.ts";
import { ruleFileMatcher } from "../../rules/locations.ts";
import { type Check, hitAt, wholeFile } from "./check.ts";

const MAX_CHANGED_LINES = 500;

export const migration: Check = {
  level: "flag",
  run: ({ own }) =>
    hitAt(own.filter((file) => isMigration(file.path) || isMigration(file.oldPath)).map(wholeFile), {
      level: "flag",
      message: "A database migration changed",
      fix: "Confirm that it keeps the data, can be rolled back, and is safe in the order of deployment.",
    }),
};

export const criticalPath: Check = {
  level: "flag",
  run({ files, own, settings }) {
    const considered = new Set(own);
    const isRuleFile = ruleFileMatcher(settings.rule_files);
    // A glob such as `*.md` in `ignore` must not hide a change to the review's own rules.
    const critical = files.filter((file) =>
      [file.path, file.oldPath].some(
        (path) => isRuleFile(path) || (considered.has(file) ? isCriticalPath : isRuleOrSettingsFile)(path),
      ),
    );
    return hitAt(critical.map(wholeFile), {
      level: "flag",
      message: "Files on a critical path changed",
      fix: "Have someone who owns these files look at them.",
    });
  },
};

export const largeFile: Check = {
  level: "flag",
  run: ({ reviewed }) =>
    hitAt(reviewed.filter((file) => changedLines(file).length > MAX_CHANGED_LINES).map(wholeFile), {
      level: "flag",
      message: `Over ${MAX_CHANGED_LINES} lines changed in one file`,
      fix: "Split the change, or say why it has to be this large.",
    }),
};
