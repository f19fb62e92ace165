import type { Jury } from "./jury.ts";
import type { Model } from "./model.ts";

/**
 * Runs `work`, and if it fails, waits for the questions that are still out. Their answers are being paid for, and
 * once checkpointed they serve the next attempt.
 */
export async function untilIdle<Value>(jury: Jury, work: (jury: Jury) => Promise<Value>): Promise<Value> {
  const open = new Set<Promise<unknown>>();
  const watched = (model: Model): Model => ({
    ask(question) {
      const answer = model.ask(question);
      const ended: Promise<unknown> = Promise.allSettled([answer]).then(() => open.delete(ended));
      open.add(ended);
      return answer;
    },
  });
  const secondOpinion = jury.secondOpinion && { ...jury.secondOpinion, model: watched(jury.secondOpinion.model) };
  try {
    return await work({ ...jury, model: watched(jury.model), secondOpinion });
  } finally {
    while (open.size > 0) {
      await Promise.all(open);
      // An answer may let a queued question start.
      await new Promise((resolve) => setTimeout(resolve));
    }
  }
}
