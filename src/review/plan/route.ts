import type { Settings } from "../../config/settings.ts";
import { addedLines, changedLines, type FileChange } from "../../domain/change.ts";
import { isCiDefinition, isDocumentation } from "../../domain/paths.ts";
import type { Route } from "../../domain/result.ts";
import { count } from "../../text/strings.ts";
import type { Options } from "../input/request.ts";

const QUICK_FILES = 2;
const QUICK_LINES = 50;
const NEW_TYPE = /(?:^|[\s(])(?:class|interface|struct|enum|trait)\s+[A-Za-z_]|(?:^|\s)type\s+\w+\s*[=<[(\w*]/;
const IMPORT = /^\s*(?:import|export\s+type\s+\{|from|use)\b/;
const ERROR_HANDLING = /\b(?:try|catch|except|rescue|finally|panic|recover|Result|Either)\b/;
const SENSITIVE_PATH =
  /auth|login|session|token|secret|credential|password|key|crypto|hash|sign|jwt|permission|role|acl|migration|schema|sql|query|exec|eval|payment|billing|charge|refund|stripe|security|sanitiz|escap|csrf|xss|injection|deploy|infra|terraform|helm|dockerfile|ci\//i;

/** `files` are what the reviewers are to look at: the whole change, or what is new in it. */
export function chooseRoute(files: FileChange[], depth: Options["depth"], settings: Settings): Route {
  if (depth !== "auto" && depth !== "quick") return { depth: "DEEP", reason: "requested" };
  if (settings.reviewers.quick === false) return { depth: "DEEP", reason: "the `quick` reviewer is off" };
  if (depth === "quick") return { depth: "QUICK", reason: "requested" };
  if (isOnlyDocumentation(files)) return { depth: "QUICK", reason: "only documentation changed" };
  const reason = reasonForDepth(files);
  return reason ? { depth: "DEEP", reason } : { depth: "QUICK", reason: "a small change, away from sensitive paths" };
}

export function isOnlyDocumentation(files: FileChange[]): boolean {
  return files.every(({ path, oldPath }) => isDocumentation(path) && isDocumentation(oldPath));
}

/** Whether the change is within the size of a QUICK review. */
export function isSmall(files: FileChange[]): boolean {
  return files.length <= QUICK_FILES && files.flatMap(changedLines).length <= QUICK_LINES;
}

function reasonForDepth(files: FileChange[]): string | null {
  const lines = files.flatMap(changedLines).length;
  if (files.length > QUICK_FILES) return count(files.length, "file");
  if (lines > QUICK_LINES) return count(lines, "changed line");
  const paths = files.flatMap(({ path, oldPath }) => [path, oldPath]);
  const sensitive = paths.find((path) => SENSITIVE_PATH.test(path) || isCiDefinition(path));
  if (sensitive) return `sensitive path \`${sensitive}\``;
  const code = files.filter(({ path }) => !isDocumentation(path));
  if (code.flatMap(addedLines).some(({ text }) => NEW_TYPE.test(text) && !IMPORT.test(text))) return "a new type";
  return code.flatMap(changedLines).some(({ text }) => ERROR_HANDLING.test(text)) ? "error handling changed" : null;
}
