import type { Finding } from "../../domain/finding.ts";
import { statusOf, transition } from "../../domain/lifecycle.ts";
import type { Warning } from "../../domain/result.ts";
import { redact } from "../../secrets/redact.ts";
import { shortId } from "../../text/hash.ts";
import { splitLines } from "../../text/strings.ts";
import { listed } from "../checks/check.ts";
import { checkOpenSpecForm, type FormProblem, isOpenSpecFile, livingSpecOf } from "../checks/openspec.ts";
import type { ReviewRequest } from "../input/request.ts";
import type { Plan } from "../plan/plan.ts";
import { newFinding } from "./ground.ts";

const SOURCE = "openspec";
const MAX_FILES = 40;
const MAX_PROBLEMS = 50;

/** Code finds these anew in every review, so no verifier is needed to open or close them. */
export function isFormFinding({ origin, sources, categories, confidence, code, verification }: Finding): boolean {
  if (origin) return origin === "code";
  // The first release stored no origin, so its findings are recognised by the fields that `formFinding` sets.
  const fields = [sources, categories, confidence, verification.outcome].join();
  return fields === `${SOURCE},spec,100,confirmed` && code.length <= 1;
}

/** The format errors that the change adds to OpenSpec files, and the earlier ones that it has fixed. */
export async function formFindings(
  request: ReviewRequest,
  plan: Plan,
  earlier: Finding[],
  warn?: (warning: Warning) => void,
): Promise<Finding[]> {
  const { head, base, loaded } = request.workspace;
  const isOn = loaded.settings.reviewers.openspec !== false;
  const changed = plan.files
    .map(({ file }) => file)
    .filter(({ path, status }) => isOn && isOpenSpecFile(path) && status !== "deleted");
  const specs = changed.slice(0, MAX_FILES);
  const unchecked = changed.slice(MAX_FILES).map(({ path }) => path);
  if (unchecked.length > 0) {
    const message = `The form of only ${MAX_FILES} OpenSpec files is checked. Run \`openspec validate\` for ${listed(unchecked)}.`;
    warn?.({ file: null, message });
  }
  const [texts, originals, living] = await Promise.all([
    head.texts(specs.map(({ path }) => path)),
    base.texts(specs.flatMap(({ status, oldPath }) => (status === "added" ? [] : [oldPath]))),
    head.texts(specs.flatMap(({ path }) => livingSpecOf(path) ?? [])),
  ]);
  const found = new Map<string, Finding>();
  for (const { path, oldPath } of specs) {
    const current = living.get(livingSpecOf(path) ?? "");
    const before = new Set(problemsIn(oldPath, originals.get(oldPath), current).map(({ key }) => key));
    const problems = problemsIn(path, texts.get(path), current).filter(({ key }) => !before.has(key));
    if (problems.length > MAX_PROBLEMS) {
      warn?.({
        file: path,
        message: `Only the first ${MAX_PROBLEMS} of its ${problems.length} errors of form are reported.`,
      });
    }
    for (const { problem, code, key } of problems.slice(0, MAX_PROBLEMS)) {
      const isSame = (known: Finding): boolean =>
        [known.path, plan.delta?.renames.get(known.path ?? "")].includes(path) &&
        known.title === problem.title &&
        known.code[0] === code;
      const made = shortId(`${path}\n${key}`);
      const known = earlier.find((one) => one.id === made) ?? earlier.find(isSame);
      const { id = made, thread = null, decision = null } = known ?? {};
      found.set(id, { ...formFinding(problem, path, code, head.commit), id, thread, decision });
    }
  }
  const event = { kind: "fixed", head: head.commit, reason: "Its form is now right." } as const;
  const gone = earlier.filter(({ id }) => !found.has(id));
  const unread = [...unchecked, ...plan.selection.skipped.flatMap(({ path, gap }) => (gap ? path : []))];
  const stays = (known: Finding): boolean => statusOf(known) === "fixed" || unread.includes(known.path ?? "");
  return [...found.values(), ...gone.map((known) => (stays(known) ? known : transition(known, event)))];
}

function problemsIn(
  path: string,
  text: string | undefined,
  living = "",
): { problem: FormProblem; code: string; key: string }[] {
  if (text === undefined) return [];
  const safe = redact(text);
  const lines = splitLines(safe);
  return checkOpenSpecForm(path, safe, redact(living)).map((problem) => {
    const code = lines[problem.line - 1] ?? "";
    return { problem, code, key: `${problem.title}\n${code}` };
  });
}

function formFinding({ line, ...text }: FormProblem, path: string, code: string, head: string): Finding {
  return newFinding({
    ...text,
    severity: "IMPORTANT",
    categories: ["spec"],
    origin: "code",
    sources: [SOURCE],
    confidence: 100,
    path,
    lines: { side: "new", start: line, end: line },
    code: [code],
    seenAt: head,
    verification: { outcome: "confirmed", reason: "Its form was checked by code." },
  });
}
