import { untilIdle } from "../model/idle.ts";
import type { Progress } from "../report/header.ts";
import { type Reviewed, runReview } from "../review/pipeline.ts";
import type { Options } from "../review/request.ts";
import { ProgressWriter } from "./publish/progress.ts";
import { requestFor } from "./review-request.ts";
import type { Visit } from "./visit.ts";

/** Runs the engine, and shows its progress meanwhile. */
export async function runShowingProgress(
  visit: Visit,
  options: Options,
  show: (progress: Progress) => Promise<unknown>,
): Promise<Reviewed> {
  const request = await requestFor(visit, options);
  const writer = new ProgressWriter(show);
  const onProgress: typeof request.onProgress = (route, reviewers) => {
    request.onProgress?.(route, reviewers);
    writer.show({ route, reviewers, head: visit.revision.head });
  };
  try {
    return await untilIdle(request.jury, (jury) => runReview({ ...request, jury, onProgress }));
  } finally {
    await writer.stop();
  }
}
