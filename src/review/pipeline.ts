import { step } from "../checkpoints.ts";
import { CHECK_IDS } from "../config/settings.ts";
import { assemble } from "./assemble.ts";
import { runChecks } from "./checks/index.ts";
import type { Finding } from "./finding.ts";
import { carryForward } from "./lifecycle/carry.ts";
import { type Assignment, assign } from "./panel/assignments.ts";
import { runPanel } from "./panel/panel.ts";
import { type Seat, seatReviewers } from "./panel/seating.ts";
import { repositoryTools } from "./panel/tools.ts";
import { type Plan, planReview } from "./plan/plan.ts";
import type { ReviewRequest } from "./request.ts";
import type { CheckHit, Review } from "./result.ts";
import { assignScan, wholeRepository } from "./scan.ts";
import { formFindings, isFormFinding } from "./spec-form.ts";
import { touchesChange } from "./triage/locate.ts";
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
  const { seats, assignments, left } = staff(plan, request);
  const [hearing, carried, form, checks] = await Promise.all([
    runPanel({ request, plan, seats, assignments, tools }),
    carryForward(
      earlier.filter((finding) => !isFormFinding(finding)),
      request,
      plan,
      verifier,
    ),
    formFindings(request, plan, earlier.filter(isFormFinding)),
    check(request, plan),
  ]);
  request.onPanelDone?.();
  const triaged = await triage({ testimonies: hearing.testimonies, carried, plan, request, verifier });
  const review = assemble(request, { plan, seats, hearing, triaged, formFindings: form, checks, left, startedAt });
  return { review, onNewLines: review.findings.filter((finding) => isOnNewLines(finding, plan)).map(({ id }) => id) };
}

async function asScan(request: ReviewRequest): Promise<ReviewRequest> {
  const subject = { ...request.subject, title: "", body: "", draft: false, change: await wholeRepository(request) };
  const background = { ...subject.background, commitMessages: [], issues: [] };
  return { ...request, subject: { ...subject, background }, earlier: undefined };
}

function staff(plan: Plan, request: ReviewRequest): { seats: Seat[]; assignments: Assignment[]; left: string[] } {
  if (plan.route.depth === "SCAN") {
    const scan = assignScan(plan, request);
    return { ...scan, seats: scan.assignments.map(({ seat }) => seat) };
  }
  const seats = seatReviewers(plan, request);
  return { seats, assignments: assign(seats, plan, request), left: [] };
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
