import { GitRepository } from "../sandbox/git-repository.ts";
import type { ModelRequest, Scripted } from "../sandbox/messages/index.ts";

export const PATH = "src/cart.js";

/** Each is found by one reviewer only, so that a reviewer's silence shows. */
const FAULTS = [
  { title: "The total subtracts", wrong: "price - count", right: "price * count", by: "general", in: [0] },
  { title: "The note is run as code", wrong: "run(price.note)", right: "price.note", by: "security", in: [0, 1] },
  { title: "The tax is too large", wrong: "price * 19", right: "price * 0.19", by: "general", in: [1, 2] },
];

export const faultsIn = (version: number): string[] =>
  FAULTS.filter((fault) => fault.in.includes(version)).map(({ title }) => title);
export const ALL_FAULTS = FAULTS.map(({ title }) => title);

/** A repository with four versions of one change. The last has no fault. */
export function createShop(): { repository: GitRepository; heads: string[] } {
  const repository = GitRepository.create({ "README.md": "# Shop\n" });
  const heads = [0, 1, 2, 3].map((version) => {
    const lines = FAULTS.map(
      (fault, index) =>
        `export const f${index} = (price, count) => ${fault.in.includes(version) ? fault.wrong : fault.right};\n`,
    );
    return repository.commit("feature", { [PATH]: `${lines.join("")}export const version = ${version};\n` });
  });
  return { repository, heads };
}

/** The newest version that a request shows. */
export function versionOf({ text }: ModelRequest): number {
  return Math.max(0, ...Array.from(text.matchAll(/version = (\d)/g), ([, version]) => Number(version)));
}

export const seatOf = ({ role }: ModelRequest): string => (role === "quick" ? "general" : role);

/** A model that is always right. `security` reads a file first. */
export function rightAnswer(request: ModelRequest): Scripted {
  const { role, task, turn } = request;
  if (role === "dedup") return { json: { groups: [] } };
  if (role === "answer") return { json: { answer: "Because the customer pays it." } };
  const present = FAULTS.filter((fault) => fault.in.includes(versionOf(request)));
  if (role === "verifier") {
    const isFixed = task.includes("`FIXED`") && !present.some(({ title }) => task.includes(title));
    return { json: { reason: "Traced in the code.", verdict: isFixed ? "FIXED" : "CONFIRMED" } };
  }
  if (role === "security" && turn === 0) return { tools: [{ name: "read_file", input: { path: "README.md" } }] };
  const found = present.filter(({ by }) => by === seatOf(request));
  return reviewWith(found.map(({ title, wrong }) => finding({ title, evidence: wrong })));
}

export function reviewWith(findings: unknown[], rest = {}): Scripted {
  const strengths = [{ text: "The names are clear.", path: PATH, line: 1 }];
  return { json: { summary: "It adds a cart.", scope_check: null, mentoring: null, findings, strengths, ...rest } };
}

export function finding(fields: Record<string, unknown>) {
  const place = { path: PATH, side: "new", start_line: 1, end_line: 1, also_at: [] };
  const words = { problem: "It is wrong.", impact: "Customers lose money.", suggestion: "Correct it.", question: null };
  const kind = { category: "correctness", tag: "NEW", severity: "CRITICAL", confidence: 95 };
  return { ...place, ...words, ...kind, replacement: null, rule_id: null, task_ids: [], ...fields };
}
