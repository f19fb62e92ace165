import type { Finding } from "../domain/finding.ts";
import { CHECK_IDS, type CheckHit, type Review } from "../domain/result.ts";
import { step } from "../ports/store.ts";
import { assemble } from "./assemble.ts";
import { runChecks } from "./checks/index.ts";
import type { ReviewRequest } from "./input/request.ts";
import { touchesChange } from "./locate/quote.ts";
import { type Assignment, assign } from "./panel/assignments.ts";
import { runPanel } from "./panel/panel.ts";
import { type SelectedReviewer, selectReviewers } from "./panel/reviewers.ts";
import { assignScan, wholeRepository } from "./panel/scan.ts";
import { type Plan, planReview } from "./plan/plan.ts";
import { repositoryTools } from "./tools/tools.ts";
import { formFindings, isFormFinding } from "./triage/openspec.ts";
import { recheckEarlier } from "./triage/recheck.ts";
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
  const earlier = request.earlier?.findings ?? [];
  const plan = await planReview(request);
  const tools = repositoryTools(request.workspace, given.subject.change.files);
  const verifier = createVerifier(request, plan, tools);
  const { reviewers, assignments, left } = assignReviewers(plan, request);
  const [panel, carried, form, checks] = await Promise.all([
    runPanel({ request, plan, reviewers, assignments, tools }),
    recheckEarlier(
      earlier.filter((finding) => !isFormFinding(finding)),
      request,
      plan,
      verifier,
    ),
    formFindings(request, plan, earlier.filter(isFormFinding)),
    check(request, plan),
  ]);
  request.onPanelDone?.();
  const triaged = await triage({ replies: panel.replies, carried, plan, request, verifier });
  const review = assemble(request, { plan, reviewers, panel, triaged, formFindings: form, checks, left, startedAt });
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
): { reviewers: SelectedReviewer[]; assignments: Assignment[]; left: string[] } {
  if (plan.route.depth === "SCAN") {
    const scan = assignScan(plan, request);
    return { ...scan, reviewers: scan.assignments.map(({ reviewer }) => reviewer) };
  }
  const reviewers = selectReviewers(plan, request);
  return { reviewers, assignments: assign(reviewers, plan, request), left: [] };
}

async function check({ workspace, subject, options }: ReviewRequest, plan: Plan): Promise<CheckHit[]> {
  const { settings } = workspace.loaded;
  // The other checks ask what a change does, and a scan has none.
  const off = options.scan ? CHECK_IDS.filter((id) => id !== "secrets") : [];
  const checks = { ...settings.checks, ...Object.fromEntries(off.map((id) => [id, "off"])) };
  const reviewed = plan.selection.files.map(({ file }) => file);
  const hits = await runChecks({
    ...workspace,
    files: subject.change.files,
    reviewed,
    settings: { ...settings, checks },
  });
  return options.scan ? hits : [...hits, ...plan.selection.flags];
}

function isOnNewLines({ path, lines }: Finding, { delta }: Plan): boolean {
  return !delta || delta.files.some((file) => file.path === path && lines !== null && touchesChange(file, lines));
}
