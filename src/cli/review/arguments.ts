import { type Command, InvalidArgumentError, Option } from "commander";
import type { Scope } from "../../../platforms/git/index.ts";
import { UsageError } from "../../node/usage-error.ts";
import { DEFAULT_OPTIONS, type Options } from "../../review/input/request.ts";
import type { CommandContext } from "../context/context.ts";
import { hasHostToken, isWebAddress, type Located, locateMergeRequest } from "../context/hosts.ts";

export const FORMATS = ["text", "markdown", "sarif", "json"] as const;
export type Format = (typeof FORMATS)[number];

type Switch = "staged" | "unpushed" | "committed" | "scan" | "quick" | "deep" | "all" | "summary" | "postCoding";

export interface ReviewFlags extends Partial<Record<Switch | "post" | "fix" | "json", boolean>> {
  base?: string;
  head?: string;
  threshold?: number;
  secondOpinion: boolean;
  plan?: string;
  rule?: string;
  format?: Format;
}

/** The options that may be written without hyphens, as in a `/review` comment. */
const BARE_WORD = /^(?:quick|shallow|fast|deep|all|summary|no-second-opinion|scan|full|post-coding|threshold|plan)$/i;
const WORD_WITH_VALUE = /^(threshold|plan)[=:](.+)$/i;
const SYNONYMS = { shallow: "quick", fast: "quick", full: "scan" };

export function withReviewOptions(command: Command): Command {
  command
    .optionsGroup("What to review (by default this branch, with its uncommitted and untracked work):")
    .option("--base <ref>", "compare with this (default: the remote's default branch, main, master)")
    .option("--head <ref>", "review this commit or branch")
    .option("--staged", "only what is staged")
    .option("--unpushed", "the commits that the upstream lacks, else those that the base lacks")
    .option("--committed", "the branch without its uncommitted work")
    .option("--scan", "the whole repository (also --full)")
    .optionsGroup("How (by default the change decides the route):")
    .option("--quick", "one pass (also --shallow, --fast)")
    .option("--deep", "the full panel")
    .option("--all", "the full panel and every specialist")
    .option("--threshold <n>", "keep findings with at least this confidence, 0 to 100", parseThreshold)
    .option("--summary", "add the project summary")
    .option("--no-second-opinion", "leave out the other model's pass")
    .option("--plan <path>", "check the change against a plan in the repository")
    .option("--post-coding", "the same as --plan, which it needs")
    .option("--rule <file>", "a checklist file that goes before all others")
    .optionsGroup("Output:")
    .addOption(new Option("--format <format>", "how to print the result (default: text)").choices(FORMATS))
    .option("--json", "the same as --format json")
    .option("--post", "publish threads, report and status on the merge request")
    .option("--fix", "apply the checked replacements to a clean working tree")
    .optionsGroup("Options:");
  for (const [synonym, name] of Object.entries(SYNONYMS)) {
    command.addOption(new Option(`--${synonym}`).hideHelp());
    command.on(`option:${synonym}`, () => command.setOptionValue(name, true));
  }
  return command;
}

/** Applies the bare words to `command` as its flags. Returns the other operands. */
export function takeBareWords(command: Command, operands: string[]): string[] {
  const rest: string[] = [];
  const words = operands.flatMap((word) => WORD_WITH_VALUE.exec(word)?.slice(1) ?? [word]);
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const value = /^(threshold|plan)$/i.test(word) ? words.splice(0, 1) : [];
    if (BARE_WORD.test(word)) command.parseOptions([`--${word.toLowerCase()}`, ...value]);
    else rest.push(word);
  }
  return rest;
}

function parseThreshold(text: string): number {
  const threshold = Number(/^(\d{1,3})%?$/.exec(text)?.[1]);
  if (threshold <= 100) return threshold;
  throw new InvalidArgumentError("Give a number from 0 to 100.");
}

type Flag = keyof ReviewFlags;

const LOCAL_FLAGS: Flag[] = ["base", "head", "staged", "unpushed", "committed"];
const EXCLUSIVE: Flag[][] = [
  ["staged", "unpushed", "committed", "scan"],
  ["quick", "deep", "all"],
  ["staged", "head"],
  ["staged", "fix"],
  ["scan", "base"],
  ...LOCAL_FLAGS.map((flag): Flag[] => ["post", flag]),
];

/** What `mergejury review` was asked to do. */
export interface ReviewArguments {
  subject: Scope | Located;
  /** The paths in it are not yet checked or resolved. */
  options: Options;
  format: Format;
  post: boolean;
}

export function parseArguments(flags: ReviewFlags, operands: string[], context: CommandContext): ReviewArguments {
  refuseContradictions(flags);
  const [url, secondUrl] = operands.filter(isWebAddress);
  if (secondUrl) throw new UsageError("There are two addresses. Review one merge request at a time.");
  const options: Options = {
    ...DEFAULT_OPTIONS,
    depth: (["quick", "deep", "all"] as const).find((depth) => flags[depth]) ?? "auto",
    threshold: flags.threshold ?? null,
    summary: Boolean(flags.summary),
    secondOpinion: flags.secondOpinion,
    plan: flags.plan ?? null,
    paths: operands.filter((operand) => !isWebAddress(operand)),
    scan: Boolean(flags.scan),
  };
  const format = flags.json ? "json" : (flags.format ?? "text");
  return { subject: subjectOf(flags, url, context), options, format, post: Boolean(flags.post) };
}

function refuseContradictions(flags: ReviewFlags): void {
  for (const group of EXCLUSIVE) {
    const [one, other] = group.filter((flag) => flags[flag]);
    if (other) throw new UsageError(`--${one} and --${other} do not go together. Leave one of them out.`);
  }
  if (flags.json && (flags.format ?? "json") !== "json") {
    throw new UsageError(`--json and --format ${flags.format} do not go together. Leave one of them out.`);
  }
  if (flags.postCoding && !flags.plan) throw new UsageError("--post-coding needs a plan. Add --plan PATH.");
  // An unset variable in a script must not quietly mean the default.
  const empty = (["base", "head", "plan"] as const).find((flag) => flags[flag] === "");
  if (empty) throw new UsageError(`--${empty} is empty. Give it a value, or leave it out.`);
}

function subjectOf(flags: ReviewFlags, url: string | undefined, context: CommandContext): ReviewArguments["subject"] {
  const local = LOCAL_FLAGS.find((flag) => flags[flag]);
  if (url && local) throw new UsageError(`--${local} is for a local review. Leave out either it or the URL.`);
  const isJob = context.jobUrl !== null && hasHostToken(context) && !local && !flags.scan && !flags.fix;
  if (url || flags.post || isJob) return locateMergeRequest(url, context);
  const kind = (["staged", "unpushed", "committed", "scan"] as const).find((name) => flags[name]) ?? "default";
  return { kind, base: flags.base, head: flags.head };
}
