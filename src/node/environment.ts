import { readFileSync } from "node:fs";
import { ADMINISTRATIONS } from "../../platforms/administrations.ts";
import { PLATFORMS } from "../../platforms/index.ts";
import { type Deployment, readDeployment } from "../config/deployment.ts";
import type { Variables } from "../ports/platform.ts";
import { hideKnown } from "../secrets/redact.ts";

/** Blank, or `$(NAME)`, which is what Azure Pipelines passes for a variable that is not defined. */
const UNSET = /^\s*(\$\([\w.]+\))?\s*$/;

export interface Environment {
  deployment: Deployment;
  /** The address of the merge request that this CI job is for. */
  jobUrl: string | null;
}

/** A secrets file overrides the process's variables, which override the defaults that a CI job implies. */
export function readEnvironment(variables: Variables, fromFile: Variables = {}): Environment {
  const given = { ...withValues(variables), ...withValues(fromFile) };
  if (/vertex/i.test(given.MODEL_PROVIDER ?? "")) {
    given.GOOGLE_APPLICATION_CREDENTIALS &&= contentOrValue(given.GOOGLE_APPLICATION_CREDENTIALS);
  }
  const job = ADMINISTRATIONS.map((administration) => administration.detectJob(given)).find(Boolean);
  return { deployment: readDeployment({ ...job?.implied, ...given }, PLATFORMS), jobUrl: job?.url ?? null };
}

/** The variable may name the key's file, as it does for Google's own tools. The provider reports a wrong value. */
function contentOrValue(value: string): string {
  try {
    return readFileSync(value.trim(), "utf8");
  } catch {
    return value;
  }
}

function withValues(variables: Variables): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => !UNSET.test(value ?? "")));
}

/** A copy of plain data with the environment's secrets hidden in every string. */
export function hideSecretsIn<Data>(data: Data, secrets: readonly string[]): Data {
  const hide = (_: string, value: unknown): unknown => (typeof value === "string" ? hideKnown(value, secrets) : value);
  return JSON.parse(JSON.stringify(data, hide));
}
