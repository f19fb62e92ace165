import { isMigration } from "../../change/kinds.ts";
import { type Check, hitAt, wholeFile } from "./check.ts";

export const migration: Check = {
  level: "flag",
  run: ({ own }) =>
    hitAt(own.filter((file) => isMigration(file.path) || isMigration(file.oldPath)).map(wholeFile), {
      level: "flag",
      message: "A database migration changed",
      fix: "Confirm that it keeps the data, can be rolled back, and is safe in the order of deployment.",
    }),
};
