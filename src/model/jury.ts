import type { Checkpoints } from "../checkpoints.ts";
import type { Deployment } from "../config/deployment.ts";
import type { Network } from "../platform.ts";
import { hideKnown } from "../secrets/redact.ts";
import { Budget } from "./budget.ts";
import { createClaude, type Endpoint } from "./claude.ts";
import type { Model, Usage } from "./model.ts";

/** The models of one job, under one budget. */
export interface Jury {
  model: Model;
  secondOpinion: { model: Model; name: string } | null;
  usage(): Usage;
}

/** What one job may spend, and what to say when that is not enough. */
export interface Allowance {
  usd: number;
  exhausted: string;
}

export function createJury(
  deployment: Deployment,
  allowance: Allowance,
  checkpoints: Checkpoints,
  network: Network,
): Jury {
  const { endpoint, secondOpinion, prices, secrets } = deployment;
  const budget = new Budget(allowance.usd, checkpoints, allowance.exhausted);
  const connect = (to: Endpoint): Model =>
    withoutSecrets(createClaude({ endpoint: to, prices, budget, checkpoints, network }), secrets);
  return {
    model: typeof endpoint === "string" ? absent(endpoint) : connect(endpoint),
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

function absent(reason: string): Model {
  return { ask: async () => ({ ok: false, failure: "not-run", reason }) };
}

/** The deployment's own secrets may have no recognisable form, so they are hidden by value. */
function withoutSecrets(model: Model, secrets: readonly string[]): Model {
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
