import { CATEGORIES, type Category, type Finding, type Verification } from "../../src/domain/finding.ts";
import { cleanText } from "../../src/domain/redact.ts";
import type { ReviewRequest } from "../../src/review/input/request.ts";
import { planReview } from "../../src/review/plan/plan.ts";
import { repositoryTools } from "../../src/review/tools/tools.ts";
import { newFinding } from "../../src/review/triage/ground.ts";
import { createVerifier, verify } from "../../src/review/triage/verifier.ts";
import { redact } from "../../src/secrets/redact.ts";
import { splitLines } from "../../src/text/strings.ts";
import type { Case, Label } from "./cases.ts";

const BENCHMARK_CATEGORIES: Record<string, Category> = {
  "Security Vulnerability": "security",
  "Maintainability and Readability": "readability",
  Performance: "performance",
};

export interface Claim extends Verification {
  label: Label;
  accepted: boolean;
}

/** Puts every labelled comment to the verifier, as if a reviewer had reported it as IMPORTANT. */
export async function verifyLabels(one: Case, request: ReviewRequest): Promise<Claim[]> {
  const tools = repositoryTools(request.workspace, request.subject.change.files);
  const verifier = createVerifier(request, await planReview(request), tools);
  // Not even the order of asking may tell accepted from rejected.
  const labels = [...one.findings, ...one.rejected_findings].sort((a, b) => a.text.localeCompare(b.text));
  return Promise.all(
    labels.map(async (label) => {
      const { verification } = await verify(await asFinding(label, request), verifier, []);
      return { label, accepted: one.findings.includes(label), ...verification };
    }),
  );
}

async function asFinding(label: Label, { workspace }: ReviewRequest): Promise<Finding> {
  const { path, start_line: start, end_line: end, category } = label;
  const isOld = label.side === "left";
  const content = await (isOld ? workspace.base : workspace.head).content(path);
  return newFinding({
    severity: "IMPORTANT",
    categories: [CATEGORIES.find((name) => name === category) ?? BENCHMARK_CATEGORIES[category ?? ""] ?? "correctness"],
    sources: ["label"],
    confidence: 100,
    path,
    lines: { side: isOld ? "old" : "new", start, end },
    code: content?.kind === "text" ? splitLines(redact(content.text)).slice(start - 1, end) : [],
    seenAt: workspace.head.commit,
    title: "",
    problem: cleanText(label.text),
  });
}
