import type { Settings } from "../config/settings.ts";
import type { Finding } from "../domain/finding.ts";
import { CHECK_IDS, type CheckHit, type CheckId, type Review, type Warning } from "../domain/result.ts";
import { step } from "../ports/store.ts";
import { assemble } from "./assemble.ts";
import { runChecks } from "./checks/index.ts";
import type { ReviewRequest } from "./input/request.ts";
import { touchesChange } from "./locate/quote.ts";
import { type Assignment, assign, pendingFiles } from "./panel/assignments.ts";
import { runPanel } from "./panel/panel.ts";
import { type SelectedReviewer, selectReviewers } from "./panel/reviewers.ts";
import { planRuleChecks, type RuleWork } from "./panel/rule-checks.ts";
import { assignScan, wholeRepository } from "./panel/scan.ts";
import { type Plan, planReview } from "./plan/plan.ts";
import { type SelectedFile, selectFiles } from "./plan/selection.ts";
import { repositoryTools } from "./tools/tools.ts";
import { formFindings, isFormFinding } from "./triage/openspec.ts";
import { recheckEarlier, withCurrentRule } from "./triage/recheck.ts";
import { triage } from "./triage/triage.ts";
import { createVerifier } from "./triage/verifier.ts";

export interface Reviewed {
  review: Review;
  /** The ids of the findings on lines that no complete review had seen. */
  onNewLines: string[];
}

/** Plan, panel, triage. It only reads: deciding and publishing come after. */
export async function runReview(given: ReviewRequest): Promise<Reviewed> {
  const startedAt = await step(given.checkpoints, "review:started", async () => Date.now());
  const request = given.options.scan ? await asScan(given) : given;
  const plan = await planReview(request);
  const earlier = (request.earlier?.findings ?? []).map((finding) => withCurrentRule(finding, plan));
  const warnings: Warning[] = [];
  const warn = (warning: Warning): void => void warnings.push(warning);
  const tools = repositoryTools(request.workspace, given.subject.change.files, {
    warn,
    checkpoints: request.checkpoints,
  });
  const verifier = createVerifier(request, plan, tools);
  const pending = new Set(pendingFiles(plan, "project-compliance").map(({ path }) => path));
  const ruleWork = request.options.scan ? [] : planRuleChecks(plan, request, pending);
  const { reviewers, assignments, left } = assignReviewers(plan, request, ruleWork);
  const [panel, carried, form, checks] = await Promise.all([
    runPanel({ request, plan, reviewers, assignments, tools }),
    recheckEarlier(
      earlier.filter((finding) => !isFormFinding(finding)),
      request,
      plan,
      verifier,
    ),
    formFindings(request, plan, earlier.filter(isFormFinding), warn),
    check(request, plan, warn),
  ]);
  request.onPanelDone?.();
  const triaged = await triage({ replies: panel.replies, carried, plan, request, verifier });
  const review = assemble(request, {
    plan,
    reviewers,
    ruleWork,
    panel,
    triaged,
    formFindings: form,
    checks,
    left,
    warnings,
    startedAt,
  });
  return { review, onNewLines: review.findings.filter((finding) => isOnNewLines(finding, plan)).map(({ id }) => id) };
}

async function asScan(request: ReviewRequest): Promise<ReviewRequest> {
  const subject = { ...request.subject, title: "", body: "", draft: false, change: await wholeRepository(request) };
  const background = { ...subject.background, commitMessages: [], issues: [] };
  return { ...request, subject: { ...subject, background }, earlier: undefined };
}

function assignReviewers(
  plan: Plan,
  request: ReviewRequest,
  ruleWork: RuleWork[],
): { reviewers: SelectedReviewer[]; assignments: Assignment[]; left: string[] } {
  if (plan.route.depth === "SCAN") {
    const scan = assignScan(plan, request);
    return { ...scan, reviewers: scan.assignments.map(({ reviewer }) => reviewer) };
  }
  const reviewers = selectReviewers(plan, request, ruleWork);
  return { reviewers, assignments: assign(reviewers, ruleWork, plan, request), left: [] };
}

/** A locked check runs with the company's settings, so that the repository's `ignore` does not hide files from it. */
async function check(
  { workspace, subject, options }: ReviewRequest,
  plan: Plan,
  warn: (warning: Warning) => void,
): Promise<CheckHit[]> {
  const { loaded, target } = workspace;
  const { files } = subject.change;
  const run = (ids: readonly CheckId[], settings: Settings, selected: SelectedFile[]): Promise<CheckHit[]> => {
    const off = CHECK_IDS.filter((id) => !ids.includes(id)).map((id) => [id, "off"]);
    const checks = { ...settings.checks, ...Object.fromEntries(off) };
    return runChecks({
      ...workspace,
      warn,
      files,
      reviewed: selected.map(({ file }) => file),
      settings: { ...settings, checks },
    });
  };
  // The other checks ask what a change does, and a scan has none.
  const wanted = options.scan ? (["secrets"] as const) : CHECK_IDS;
  const locked = wanted.filter((id) => loaded.locked.includes(`checks.${id}`));
  const own = plan.selection.files.filter(({ file }) => !plan.restored.has(file.path));
  const hits = await Promise.all([
    run(
      wanted.filter((id) => !locked.includes(id)),
      loaded.settings,
      own,
    ),
    locked.length === 0
      ? []
      : selectFiles({ files, settings: loaded.company, target, enforced: true }).then((all) =>
          run(locked, loaded.company, all.files),
        ),
  ]);
  return options.scan ? hits.flat() : [...hits.flat(), ...plan.selection.flags];
}

function isOnNewLines({ path, lines }: Finding, { delta }: Plan): boolean {
  return !delta || delta.files.some((file) => file.path === path && lines !== null && touchesChange(file, lines));
}
