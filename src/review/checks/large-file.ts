import { changedLines } from "../../change/change.ts";
import { type Check, hitAt, wholeFile } from "./check.ts";

const MAX_CHANGED_LINES = 500;

export const largeFile: Check = {
  level: "flag",
  run: ({ reviewed }) =>
    hitAt(reviewed.filter((file) => changedLines(file).length > MAX_CHANGED_LINES).map(wholeFile), {
      level: "flag",
      message: `Over ${MAX_CHANGED_LINES} lines changed in one file`,
      fix: "Split the change, or say why it has to be this large.",
    }),
};
