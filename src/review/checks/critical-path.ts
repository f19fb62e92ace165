import { isCriticalPath, isRuleOrSettingsFile } from "../../change/kinds.ts";
import { type Check, hitAt, wholeFile } from "./check.ts";

export const criticalPath: Check = {
  level: "flag",
  run({ files, own }) {
    const considered = new Set(own);
    // A glob such as `*.md` in `ignore` must not hide a change to the review's own rules.
    const critical = files.filter((file) =>
      [file.path, file.oldPath].some(considered.has(file) ? isCriticalPath : isRuleOrSettingsFile),
    );
    return hitAt(critical.map(wholeFile), {
      level: "flag",
      message: "Files on a critical path changed",
      fix: "Have someone who owns these files look at them.",
    });
  },
};
