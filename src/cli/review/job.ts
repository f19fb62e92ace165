import type { Result } from "../../domain/result.ts";
import type { RuleFiles } from "../../node/user-files.ts";
import type { Page } from "../../report/markdown/links.ts";
import type { Options } from "../../review/input/request.ts";
import type { CommandContext } from "../context/context.ts";
import type { Progress } from "../terminal/progress.ts";

export interface ReviewJob {
  context: CommandContext;
  options: Options;
  ruleFiles: RuleFiles;
  progress: Progress;
  /** Called before any model call. With `--fix`, it throws unless this head is checked out. */
  checkHead(head: string): void;
}

export interface ReviewOutput {
  result: Result;
  page: Page;
  /** The merge request's address, if the result was published. */
  postedTo: string | null;
  isDryRun?: boolean;
}
