import type { Scope } from "../../../platforms/git/index.ts";
import { DEFAULT_OPTIONS, type Options } from "../../review/request.ts";
import { WrongCall } from "../exit.ts";
import { hasHostToken, isWebAddress, type Located, locateMergeRequest } from "../hosts.ts";
import type { Session } from "../session.ts";
import type { Format, ReviewFlags } from "./options.ts";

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
export interface Call {
  subject: Scope | Located;
  /** Its paths are as they were typed. */
  options: Options;
  format: Format;
  post: boolean;
}

export function readCall(flags: ReviewFlags, operands: string[], session: Session): Call {
  refuseContradictions(flags);
  const [url, secondUrl] = operands.filter(isWebAddress);
  if (secondUrl) throw new WrongCall("There are two addresses. Review one merge request at a time.");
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
  return { subject: subjectOf(flags, url, session), options, format, post: Boolean(flags.post) };
}

function refuseContradictions(flags: ReviewFlags): void {
  for (const group of EXCLUSIVE) {
    const [one, other] = group.filter((flag) => flags[flag]);
    if (other) throw new WrongCall(`--${one} and --${other} do not go together. Leave one of them out.`);
  }
  if (flags.json && (flags.format ?? "json") !== "json") {
    throw new WrongCall(`--json and --format ${flags.format} do not go together. Leave one of them out.`);
  }
  if (flags.postCoding && !flags.plan) throw new WrongCall("--post-coding needs a plan. Add --plan PATH.");
  // An unset variable in a script must not quietly mean the default.
  const empty = (["base", "head", "plan"] as const).find((flag) => flags[flag] === "");
  if (empty) throw new WrongCall(`--${empty} is empty. Give it a value, or leave it out.`);
}

function subjectOf(flags: ReviewFlags, url: string | undefined, session: Session): Call["subject"] {
  const local = LOCAL_FLAGS.find((flag) => flags[flag]);
  if (url && local) throw new WrongCall(`--${local} is for a local review. Leave out either it or the URL.`);
  const isJob = session.jobUrl !== null && hasHostToken(session) && !local && !flags.scan && !flags.fix;
  if (url || flags.post || isJob) return locateMergeRequest(url, session);
  const kind = (["staged", "unpushed", "committed", "scan"] as const).find((name) => flags[name]) ?? "default";
  return { kind, base: flags.base, head: flags.head };
}
