import instructions from "../../../prompts/panel/verify.md";
import { redact } from "../../secrets/redact.ts";
import type { Finding, Verification } from "../finding.ts";
import type { Dismissal } from "../memory.ts";
import { note, oneLine, paragraphs, untrusted } from "../panel/prompt-text.ts";
import { tidyText } from "./ground.ts";
import type { Ruling, Verifier } from "./verifier.ts";

const MAX_DISMISSALS_SHOWN = 20;

const OUTCOMES: Record<Ruling["verdict"], Verification["outcome"]> = {
  CONFIRMED: "confirmed",
  MITIGATED: "mitigated",
  FALSE_POSITIVE: "refuted",
  UNCERTAIN: "disputed",
  // Said of a new finding, it means that the fault is not in this code.
  FIXED: "refuted",
};

export async function verify(finding: Finding, verifier: Verifier, dismissals: Dismissal[]): Promise<Finding> {
  if (finding.severity === "MINOR") return finding;
  const answer = await verifier(finding, paragraphs(instructions, dismissalsText(finding, dismissals)));
  if (!answer.ok) return { ...finding, verification: { outcome: "unverified", reason: answer.reason } };
  const judged = OUTCOMES[answer.reply.verdict];
  // Our own model does not get the last word over the other one.
  const outcome = judged === "refuted" && finding.sources.includes("second-opinion") ? "disputed" : judged;
  const lowered = finding.severity === "CRITICAL" ? "IMPORTANT" : "MINOR";
  return {
    ...finding,
    severity: outcome === "mitigated" ? lowered : finding.severity,
    verification: { outcome, reason: tidyText(answer.reply.reason) },
  };
}

/** A security finding is judged on the code alone. Dismissals in the same file are the last to be left out. */
function dismissalsText({ path, categories, sources }: Finding, dismissals: Dismissal[]): string {
  if (dismissals.length === 0 || categories.includes("security") || sources.includes("security")) return "";
  const rows = dismissals
    .toSorted((a, b) => Number(a.path === path) - Number(b.path === path))
    .slice(-MAX_DISMISSALS_SHOWN)
    .map((one) => oneLine(`${one.path ?? "-"}: ${one.title} => ${one.reason}`));
  return `${note("dismissals")}\n${untrusted("dismissals", redact(rows.join("\n")))}`;
}
