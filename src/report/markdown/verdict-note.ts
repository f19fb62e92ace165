import { mostSeriousFirst } from "../../domain/finding.ts";
import { needsFix } from "../../domain/lifecycle.ts";
import type { Result } from "../../domain/result.ts";
import { line } from "../safe-text/text.ts";
import { SEVERITY_TAGS, title } from "./finding-text.ts";
import { causesOf, GATE_SIGNS } from "./header.ts";
import { blocks, bullets, dotted, type Limits } from "./layout.ts";
import { link, shortCommit } from "./links.ts";

const LIMITS: Limits = { items: 5, findings: 3, text: 200 };

/** The outcome in a few lines, for a mail. It has none of the labels by which a program finds the report. */
export function renderVerdictNote(result: Result, reportUrl: string): string {
  const { gate, verdict, revision, override, gaps } = result;
  const toFix = result.findings.filter(needsFix).sort(mostSeriousFirst);
  return blocks(
    dotted(
      `${GATE_SIGNS[gate]} **${gate}** (${verdict}) at ${shortCommit(revision.head)}`,
      override ? "lifted by an override" : causesOf(result, LIMITS),
      link("Read the report", reportUrl),
    ),
    bullets([
      ...toFix.slice(0, LIMITS.findings).map((one) => `${SEVERITY_TAGS[one.severity]}: ${title(one, LIMITS)}`),
      toFix.length > LIMITS.findings && `and ${toFix.length - LIMITS.findings} more`,
    ]),
    line(gaps[0] ?? "", 300),
  );
}
