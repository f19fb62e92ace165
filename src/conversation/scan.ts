import { step } from "../checkpoints.ts";
import type { Progress } from "../report/header.ts";
import { renderReport } from "../report/report.ts";
import type { Options } from "../review/request.ts";
import type { Result } from "../review/result.ts";
import { decide } from "../review/verdict.ts";
import { ensureText } from "./publish/comments.ts";
import { runShowingProgress } from "./run.ts";
import type { Visit } from "./visit.ts";

const MARKER_ROOM = 200;

/** Reviews the whole repository in a comment of its own, which leaves the merge request's gate alone. */
export async function scan(visit: Visit, options: Options): Promise<Result> {
  const { services, traits, description } = visit;
  const show = (result: Result | null, progress: Progress | null): Promise<unknown> => {
    const page = { traits, repositoryUrl: description.repositoryUrl };
    const text = renderReport({ result, progress, notice: null }, page, traits.maxCommentLength - MARKER_ROOM);
    return ensureText(visit, { marker: { kind: "scan", key: services.jobId }, text });
  };
  const scanned = await step(services.checkpoints, "scan:result", () =>
    runShowingProgress(visit, options, (progress) => show(null, progress)),
  );
  const result = decide(scanned.review);
  await visit.lookAgain();
  await show(result, null);
  return result;
}
