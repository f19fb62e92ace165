import { extraHeaders } from "../../ports/headers.ts";
import type { Variables } from "../../ports/platform.ts";
import { anthropic } from "./anthropic.ts";
import { bedrock } from "./bedrock.ts";
import type { Endpoint } from "./endpoint.ts";
import { foundry } from "./foundry.ts";
import { readModelIds } from "./model-ids.ts";
import { type Provider, textOf } from "./provider.ts";
import { vertex } from "./vertex.ts";

const PROVIDERS = new Map<string, Provider>(Object.entries({ anthropic, bedrock, vertex, foundry }));
/** A variable that only this cloud's users set. */
const CLOUD_VARIABLE = /^(?:ANTHROPIC|AWS_BEARER_TOKEN)_(BEDROCK|VERTEX|FOUNDRY)/;
/** A shorter value for a cloud that is not in use is a stand-in, such as `localstack`, that code may also contain. */
const REAL_SECRET_LENGTH = 20;

export interface ProviderVariables {
  /** The reviewers' endpoint, or why there is none. */
  endpoint: Endpoint | string;
  /** A cloud that lacks a variable is a problem. The default without a key is not: then only the checks run. */
  problems: string[];
  secrets: string[];
}

/** Reads MODEL_PROVIDER and that provider's variables. */
export function readProvider(variables: Variables): ProviderVariables {
  const provider = PROVIDERS.get(textOf(variables, "MODEL_PROVIDER").toLowerCase() || "anthropic");
  const secrets = [...PROVIDERS.values()].flatMap((one) => {
    const shortest = one === provider || one === anthropic ? 1 : REAL_SECRET_LENGTH;
    return one.secrets(variables).filter(({ length }) => length >= shortest);
  });
  try {
    if (!provider) throw new Error(`MODEL_PROVIDER is not known. Write one of ${[...PROVIDERS.keys()].join(", ")}.`);
    const own = provider.endpoint(variables);
    const headers = { ...extraHeaders(variables, "ANTHROPIC_HEADERS"), ...own.headers };
    const endpoint = { ...own, headers, secrets, modelIds: readModelIds(textOf(variables, "MODEL_IDS")) };
    return { endpoint: own.apiKey || own.cloud ? endpoint : noKey(variables), problems: [], secrets };
  } catch (error) {
    const { message } = error as Error;
    return { endpoint: message, problems: [message], secrets };
  }
}

/** The cloud whose variables are set, as when MODEL_PROVIDER was forgotten. */
export function cloudInVariables(variables: Variables): string | undefined {
  const names = Object.keys(variables).filter((name) => variables[name]?.trim());
  return names.map((name) => CLOUD_VARIABLE.exec(name)?.[1]?.toLowerCase()).find(Boolean);
}

function noKey(variables: Variables): string {
  const cloud = cloudInVariables(variables);
  const fix = cloud ? `Set it, or set MODEL_PROVIDER to ${cloud}` : "Set it";
  return `ANTHROPIC_API_KEY is not set, so no reviewer ran. ${fix}, then review again.`;
}
