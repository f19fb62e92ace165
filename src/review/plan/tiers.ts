import { changedLines, type FileChange } from "../../change/change.ts";
import { isCriticalPath, isDocumentation, isMigration, isTest } from "../../change/kinds.ts";

export type Tier = 1 | 2 | 3;

const SMALL_EDIT_LINES = 10;
const STYLE = /\.(css|scss|sass|less|styl)$/i;
const SECURITY =
  /auth(?!ors?\b)|login|session|token|secret|credential|password|crypt|jwt|permission|security|sanitiz|csrf|payment|billing|\b(acl|roles?)\b/;
const API_BOUNDARY =
  /\b(apis?|routes?|routers?|controllers?|handlers?|endpoints?|middlewares?|resolvers?|webhooks?|proto|graphql|openapi)\b/;
const DATA_ACCESS =
  /\b(db|database|dao|repository|repositories|models?|entity|entities|schemas?|sql|query|queries|prisma)\b/;

/** A small edit to sensitive code is still tier 1; a new test or page is still tier 3. */
export function tierOf(file: FileChange): Tier {
  const { path } = file;
  if (isTest(path) || isDocumentation(path) || STYLE.test(path)) return 3;
  if (file.status === "added" || isSensitive(path)) return 1;
  return changedLines(file).length < SMALL_EDIT_LINES ? 3 : 2;
}

function isSensitive(path: string): boolean {
  const words = path.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
  // Plain configuration is tier 2, though its folder is a critical path.
  const critical = isCriticalPath(path.replace(/(^|\/)configs?\//gi, "$1"));
  return critical || isMigration(path) || [SECURITY, API_BOUNDARY, DATA_ACCESS].some((pattern) => pattern.test(words));
}
