import type { Deployment } from "../../config/deployment.ts";
import type { Usage } from "../../domain/result.ts";
import { Budget } from "../../model/budget/budget.ts";
import { createClaude } from "../../model/claude.ts";
import type { Endpoint } from "../../model/providers/endpoint.ts";
import type { Model } from "../../ports/model.ts";
import type { Network } from "../../ports/platform.ts";
import type { Cap, Quota } from "../../ports/quota.ts";
import type { Checkpoints } from "../../ports/store.ts";
import { hideKnown } from "../../secrets/redact.ts";

/** The models of one job, under one budget. */
export interface Jury {
  model: Model;
  secondOpinion: { model: Model; name: string } | null;
  usage(): Usage;
}

/** What one job may spend, and what to say when that is not enough. */
export interface Allowance extends Cap {
  /** Set when the job shares the day's money and the rate limit with others. */
  quota?: Quota;
}

export function createJury(
  deployment: Deployment,
  allowance: Allowance,
  checkpoints: Checkpoints,
  network: Network,
): Jury {
  const { endpoint, secondOpinion, prices, secrets } = deployment;
  const budget = new Budget(allowance, checkpoints, allowance.quota);
  const connect = (to: Endpoint, quota?: Quota): Model =>
    hidingSecrets(createClaude({ endpoint: to, prices, budget, checkpoints, network, quota }), secrets);
  return {
    model: typeof endpoint === "string" ? unavailableModel(endpoint) : connect(endpoint, allowance.quota),
    secondOpinion: secondOpinion && { model: connect(secondOpinion.endpoint), name: secondOpinion.model },
    usage: () => budget.usage(),
  };
}

/** The deployment's cap on one review, which a repository's settings may lower. */
export function reviewAllowance(deployment: Deployment, repositoryCap: number | undefined): Allowance {
  const isLowered = repositoryCap !== undefined && repositoryCap < deployment.maxUsd.review;
  const [usd, name] = isLowered
    ? [repositoryCap, "max_usd_per_review"]
    : [deployment.maxUsd.review, "MAX_USD_PER_REVIEW"];
  const exhausted = `The cap of ${usd} USD on one review (${name}) was reached. Raise it or split the change, then review again.`;
  return { usd, exhausted };
}

function unavailableModel(reason: string): Model {
  return { ask: async () => ({ ok: false, failure: "not-run", reason }) };
}

/** The deployment's own secrets may have no recognisable form, so they are hidden by value. */
function hidingSecrets(model: Model, secrets: readonly string[]): Model {
  const hidden = new Map<string, string>();
  const hideOnce = (text: string): string => {
    if (!hidden.has(text)) hidden.set(text, hideKnown(text, secrets));
    return hidden.get(text) ?? "";
  };
  return {
    ask: (question) =>
      model.ask({
        ...question,
        shared: question.shared.map(hideOnce),
        task: hideKnown(question.task, secrets),
        tools: question.tools.map((tool) => ({
          ...tool,
          run: (input) => tool.run(input).then((result) => ({ ...result, text: hideKnown(result.text, secrets) })),
        })),
      }),
  };
}

/**
 * Runs `work`, then waits for any questions still in flight, as after a failure. Their answers are already being paid
 * for, and the next attempt can reuse them from the checkpoints.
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
