import { readLayer } from "../../config/layer.ts";
import { type Settings, settingsSchema } from "../../config/settings.ts";
import { NO_USAGE, type Review, type Usage } from "../../domain/result.ts";
import { decide } from "../../domain/verdict.ts";
import type { CommentEvent } from "../../ports/platform.ts";
import { line } from "../../report/safe-text/text.ts";
import { reply } from "../commands/replies.ts";
import type { Visit } from "../context/context.ts";
import { knownFindings } from "../state/findings.ts";
import { nameOf } from "../state/record.ts";
import { ensureText } from "./apply.ts";
import { standingOverride, writeReport } from "./plan/report.ts";
import { abandonStatus, showStatus, signalOf } from "./plan/status.ts";

/** Says that a review could not be finished, and why. Earlier findings stand, and the gate is not clear. */
export async function reportFailedReview(visit: Visit, reason: string, usage: Usage = NO_USAGE): Promise<void> {
  const { record, description, services } = visit;
  const review = failedReview(visit, reason, usage);
  const last = { job: services.jobId, target: description.targetBranch, review };
  const override = standingOverride(visit);
  const result = decide(review, override);
  try {
    await writeReport(visit, { ...record.state, last, override }, result);
  } finally {
    const text = `The review failed. ${reason}`;
    if (!description.revision) await abandonStatus(visit, text);
    else {
      const settings = (await visit.workspace().catch(() => null))?.loaded.settings ?? deploymentSettings(visit);
      const signal = signalOf(result, settings);
      await showStatus(visit, result.override ? signal : { ...signal, description: text }, settings);
    }
  }
}

/** A command that leaves the gate alone fails where it was given. */
export async function reportFailedCommand(visit: Visit, comment: CommentEvent, reason: string): Promise<void> {
  const marker = { kind: "scan" as const, key: visit.services.jobId };
  const text = `That command failed. ${line(reason, 2000)}`;
  if (visit.record.comments.has(nameOf(marker))) await ensureText(visit, { marker, text });
  else await reply(visit, comment, text);
}

/** Where the repository cannot be read, REVIEW_CONFIG still says whether a status is expected. */
function deploymentSettings({ services }: Visit): Settings | null {
  const [text, below] = [services.deployment.reviewConfig ?? "", { mandates: new Map(), maxUsd: Infinity }];
  const { values } = readLayer({ origin: "deployment", source: "REVIEW_CONFIG" }, text, below, () => {});
  return settingsSchema.safeParse({ status: values.status }).data ?? null;
}

function failedReview(visit: Visit, reason: string, usage: Usage): Review {
  const earlier = visit.record.state.last?.review;
  const revision = visit.description.revision ?? earlier?.revision ?? { base: "", head: "" };
  return {
    revision,
    targetCommit: earlier?.targetCommit ?? revision.base,
    draft: visit.description.draft,
    route: { depth: "CHECKS", reason: "the review failed" },
    since: null,
    narrowed: null,
    size: earlier?.size ?? { files: 0, added: 0, removed: 0, testFiles: 0 },
    criticalPaths: [],
    summary: "",
    scopeCheck: null,
    mentoring: null,
    strengths: [],
    projectSummary: null,
    reviewers: [],
    checks: earlier?.checks ?? [],
    coverage: { reviewed: [], shortened: [], skipped: [] },
    gaps: [`The review failed. ${reason} Comment \`/review\` to try again.`],
    findings: knownFindings(visit),
    warnings: [],
    statistics: { filtered: 0, merged: 0, threshold: 0, ruleSources: [], milliseconds: 0, usage },
  };
}
