import { statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { paragraphs } from "../../src/review/prompt/text.ts";
import type { Case } from "./cases.ts";
import { caseDetails, claimDetails } from "./details.ts";
import { replyFileOf, type Waiting } from "./exchange.ts";
import { claimsReport, reviewReport, table } from "./report.ts";
import { rulesReport } from "./rules.ts";
import { type Progress, runCase, type Setup } from "./run-case.ts";
import { sum } from "./score.ts";

/** Runs the cases, writes the results, and returns the report. A case that fails does not lose the others. */
export async function evaluate(cases: Case[], setup: Setup, results: string): Promise<{ text: string; ok: boolean }> {
  const progress: Progress[] = [];
  const failures: string[] = [];
  for (const one of cases) {
    await runCase(one, setup).then(
      (outcome) => progress.push(outcome),
      (error) => failures.push(`${one.id} could not be run: ${error.message}`),
    );
  }
  const judged = progress.flatMap((one) => one.judged ?? []);
  const verified = progress.flatMap(({ claims }) => (claims ? [claims] : []));
  const claims = verified.flat();
  const source = setup.folders ? "read from files" : "from the API";
  const report = paragraphs(
    `Cases scored: ${judged.length} of ${cases.length}. Replies: ${source}.`,
    judged.length > 0 && (setup.rules ? rulesReport(judged, cases) : reviewReport(judged, setup.folders !== null)),
    claims.length > 0 && `Cases whose labels the verifier has ruled on: ${verified.length} of ${cases.length}.`,
    claims.length > 0 && claimsReport(claims),
    ...failures,
  );
  writeFileSync(join(results, "report.md"), `${report}\n`);
  writeFileSync(join(results, "details.md"), `${paragraphs(...judged.map(caseDetails), claimDetails(claims))}\n`);
  writeFileSync(join(results, "results.json"), JSON.stringify({ cases: judged, claims }, null, 1));
  const waiting = progress.flatMap((one) => one.waiting);
  const text = paragraphs(report, waiting.length > 0 && waitingText(waiting), `Results: ${results}`);
  return { text, ok: failures.length === 0 };
}

function waitingText(waiting: Waiting[]): string {
  const files = [...new Set(waiting.map(({ file }) => file))];
  const folderOf = (file: string): string => dirname(dirname(file));
  const rows = [...new Set(files.map(folderOf))].sort().map((folder) => {
    const sizes = files.filter((file) => folderOf(file) === folder).map((file) => statSync(file).size / 1000);
    return [folder, sizes.length, Math.ceil(sum(sizes, Number)), Math.ceil(Math.max(...sizes))];
  });
  return paragraphs(
    table(["Folder", "Requests waiting", "kB", "Largest, kB"], rows),
    ...waiting.map(({ file, problem }) => problem && `Correct ${replyFileOf(file)}: ${problem}`),
    "Have each folder answered as the README.md beside it says, then run this again. Or set ANTHROPIC_API_KEY.",
  );
}
