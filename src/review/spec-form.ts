import { splitLines } from "../change/content.ts";
import { redact } from "../secrets/redact.ts";
import type { Finding } from "./finding.ts";
import { checkOpenSpecForm, type FormProblem, isOpenSpecFile } from "./openspec.ts";
import type { Plan } from "./plan/plan.ts";
import type { ReviewRequest } from "./request.ts";
import { shortId } from "./short-id.ts";

const SOURCE = "openspec";
const BY_CODE = "Its form was checked by code.";
const MAX_FILES = 40;

/** Code finds these anew in every review, so no verifier is needed to open or close them. */
export function isFormFinding({ sources, verification }: Finding): boolean {
  return sources[0] === SOURCE && verification.reason === BY_CODE;
}

/** The faults of form that the change brings into OpenSpec files, and the earlier ones that it has mended. */
export async function formFindings(request: ReviewRequest, plan: Plan, earlier: Finding[]): Promise<Finding[]> {
  const { head, base, loaded } = request.workspace;
  const isOn = loaded.settings.reviewers.openspec !== false;
  const specs = plan.files
    .map(({ file }) => file)
    .filter(({ path, status }) => isOn && isOpenSpecFile(path) && status !== "deleted")
    .slice(0, MAX_FILES);
  const [texts, originals] = await Promise.all([
    head.texts(specs.map(({ path }) => path)),
    base.texts(specs.flatMap(({ status, oldPath }) => (status === "added" ? [] : [oldPath]))),
  ]);
  const found = new Map<string, Finding>();
  for (const { path, oldPath } of specs) {
    const before = new Set(problemsIn(oldPath, originals.get(oldPath)).map(({ key }) => key));
    for (const { problem, code, key } of problemsIn(path, texts.get(path))) {
      const isSame = (known: Finding): boolean =>
        [known.path, plan.delta?.renames.get(known.path ?? "")].includes(path) &&
        known.title === problem.title &&
        known.code[0] === code;
      const made = shortId(`${path}\n${key}`);
      const known = earlier.find((one) => one.id === made) ?? earlier.find(isSame);
      const { id = made, thread = null, decision = null } = known ?? {};
      if (!before.has(key)) found.set(id, { ...asFinding(problem, path, code, head.commit), id, thread, decision });
    }
  }
  const fixed = { head: head.commit, reason: "Its form is now right." };
  const mended = earlier.filter(({ id }) => !found.has(id)).map((known) => ({ ...known, fixed: known.fixed ?? fixed }));
  return [...found.values(), ...mended];
}

function problemsIn(path: string, text = ""): { problem: FormProblem; code: string; key: string }[] {
  const safe = redact(text);
  const lines = splitLines(safe);
  return (text ? checkOpenSpecForm(path, safe) : []).map((problem) => {
    const code = lines[problem.line - 1] ?? "";
    return { problem, code, key: `${problem.title}\n${code}` };
  });
}

function asFinding({ line, ...text }: FormProblem, path: string, code: string, head: string): Finding {
  return {
    ...text,
    id: "",
    severity: "IMPORTANT",
    categories: ["spec"],
    sources: [SOURCE],
    confidence: 100,
    path,
    lines: { side: "new", start: line, end: line },
    code: [code],
    seenAt: head,
    impact: "",
    replacement: null,
    rule: null,
    alsoAt: [],
    question: null,
    taskIds: [],
    taskHint: null,
    criticalPath: false,
    verification: { outcome: "confirmed", reason: BY_CODE },
    decision: null,
    fixed: null,
    thread: null,
  };
}
