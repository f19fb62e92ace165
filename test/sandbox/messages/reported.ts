/** A reviewer's finding, from the quote and whatever else differs from the usual. */
export function reported(path: string | null, evidence: string, rest: Record<string, unknown> = {}) {
  return {
    path,
    side: "new",
    start_line: 1,
    end_line: 1,
    evidence,
    title: `A fault in ${evidence}`,
    problem: "It gives a wrong result.",
    impact: "Customers are charged too much.",
    suggestion: "Correct it.",
    replacement: null,
    rule_id: null,
    also_at: [],
    question: null,
    task_ids: [],
    category: "correctness",
    tag: "NEW",
    severity: "IMPORTANT",
    confidence: 90,
    ...rest,
  };
}
