import type { Gate, Override, Result, ReviewerRun, Route } from "../../domain/result.ts";
import { count } from "../../text/strings.ts";
import { code, line, prose } from "../safe-text/text.ts";
import {
  blocks,
  bullets,
  dotted,
  type Limits,
  labelled,
  partlyFolded,
  type SectionInput,
  some,
  titled,
} from "./layout.ts";
import { shortCommit } from "./links.ts";

export const GATE_SIGNS: Record<Gate, string> = { BLOCK: "🚫", "NEEDS DISCUSSION": "⚠️", CLEAR: "✅" };

// A longer list would push the findings off the first screen.
const UNFOLDED = 5;
const MAX_CAUSES = 12;

export interface Progress {
  /** Null until the review is planned. */
  route: Route | null;
  /** Why it has not started, as a sentence. */
  waiting?: string;
  head: string;
  reviewers: ReviewerRun[];
}

/** The top of the report: gate, verdict, completeness and summary. */
export function header(input: SectionInput, remarks: string): string {
  const { result, limits } = input;
  return blocks(
    heading(result),
    result.route.depth !== "SCAN" && verdict(input),
    completeness(input),
    remarks,
    prose(result.summary, limits.text),
    facts(input),
    configurationWarnings(input),
  );
}

export function heading({ route, gate }: Result): string {
  return route.depth === "SCAN" ? "## Repository scan" : `## Merge gate: ${GATE_SIGNS[gate]} ${gate}`;
}

export function renderProgress({ route, waiting, head, reviewers }: Progress, hasEarlierResult: boolean): string {
  const inState = (...states: ReviewerRun["state"][]) => {
    const runs = reviewers.filter(({ state }) => states.includes(state));
    return some(runs, 40, ({ id }) => code(id, 60)).join(", ");
  };
  return blocks(
    route?.depth === "SCAN" ? "## ⏳ Repository scan in progress" : "## ⏳ Review in progress",
    dotted(`Head ${shortCommit(head)}`, route && routeText(route, 300)),
    !route && (waiting ? `Waiting for its turn. ${line(waiting, 300)}` : "Starting."),
    bullets([
      labelled("Running", inState("running")),
      labelled("Done", inState("reported")),
      labelled("Did not report", inState("failed", "not-run")),
    ]),
    hasEarlierResult && "The earlier findings stand in their threads.",
  );
}

/** The gate's causes explain the verdict too, so they are said once. */
function verdict({ result, limits }: SectionInput): string {
  const { override } = result;
  const causes = causesOf(result, limits);
  const label = `**Verdict: ${result.verdict}**`;
  if (!override) return dotted(label, causes);
  return blocks(label, `**Override** ${overrideText(override, limits.text)}`, causes && `It lifts: ${causes}`);
}

export function causesOf({ gate, gateCauses, override, verdictReason }: Result, limits: Limits): string {
  if (gate === "CLEAR" && !override) return line(verdictReason, limits.text);
  return some(gateCauses, Math.min(limits.items, MAX_CAUSES), (cause) => line(cause, limits.text)).join(", ");
}

export function overrideText({ by, head, reason }: Override, maxLength: number): string {
  return `by ${code(by, 100)} for ${shortCommit(head)}: ${line(reason, maxLength)}`;
}

function completeness({ result, limits }: SectionInput): string {
  if (result.complete) return "";
  const gaps = some(result.gaps, limits.items, (gap) => line(gap, limits.text));
  return blocks("**⚠️ This review is not complete.**", partlyFolded(gaps, UNFOLDED));
}

function facts({ result, limits }: SectionInput): string {
  const { size, revision, route, draft, since, narrowed, complete } = result;
  return blocks(
    dotted(
      draft && "**Draft**",
      count(size.files, "file"),
      route.depth === "SCAN" ? count(size.added, "line") : `+${size.added} −${size.removed} lines`,
      `head ${shortCommit(revision.head)}`,
      complete && "review complete",
      since !== null && `reviewed what is new since ${shortCommit(since)}`,
      routeText(route, limits.text),
    ),
    narrowed !== null &&
      labelled("Narrowed", `${line(narrowed, limits.text)}. Such a review adds findings but cannot improve the gate.`),
  );
}

function routeText({ depth, reason }: Route, maxLength: number): string {
  return reason ? `route ${depth}: ${line(reason, maxLength)}` : `route ${depth}`;
}

function configurationWarnings(input: SectionInput): string {
  return titled("⚠️ Configuration", warningList(input, true));
}

export function warningList({ result, limits }: SectionInput, configuration: boolean): string {
  const warnings = result.warnings.filter((warning) => Boolean(warning.configuration) === configuration);
  return bullets(
    some(warnings, limits.items, ({ file, message }) =>
      file === null ? line(message, limits.text) : `${code(file, limits.text)}: ${line(message, limits.text)}`,
    ),
  );
}
