import * as z from "zod";
import type { Deployment } from "../config/deployment.ts";
import { probeModel } from "../model/probe.ts";
import { type Diagnosis, HostError, type Network, type Platform } from "../ports/platform.ts";
import type { Repository } from "../ports/repository.ts";
import { isTransient } from "../ports/retry.ts";
import { openWorkspace } from "../review/input/workspace.ts";
import { redact } from "../secrets/redact.ts";
import { causeOf, MODEL_DOWN } from "./causes.ts";
import type { TokenRecord } from "./history/records.ts";

/** Not its variable's name, so that a change of provider leaves no old failure on the dashboard. */
export const MODEL_KEY = "The model's key";

export const NO_REPOSITORY: Repository = {
  readFiles: async () => new Map(),
  listFiles: async () => ({ paths: [], partial: false }),
  snapshot: async () => ({ files: new Map(), partial: false }),
};

export interface CheckSetting {
  deployment: Deployment;
  platforms: readonly Platform[];
  network: Network;
  now(): number;
}

/** What a check showed. `record` is null if it showed nothing of the credential, as when the host is down. */
export interface Checked {
  diagnosis: Diagnosis;
  record: TokenRecord | null;
}

/** Proves the deployment's own token for one host, and its model key. No text holds a secret. */
export function checkCredentials(name: string, setting: CheckSetting): Promise<Checked[]> {
  const platforms = setting.platforms.filter((platform) => platform.name === name);
  return Promise.all(platforms.flatMap((platform) => [checkToken(platform, setting), checkKey(platform, setting)]));
}

export async function checkToken(platform: Platform, setting: CheckSetting): Promise<Checked> {
  const id = platform.secretVariables[0] ?? platform.name;
  try {
    const token = await platform.connect(setting.deployment.variables, setting.network).checkToken?.();
    if (!token) return checked(id, "token", "unknown", "This host cannot prove a token.", setting);
    const detail = `The host accepts it as ${token.account.name}.${token.expiresAt ? ` It expires on ${token.expiresAt}.` : ""}`;
    return checked(id, "token", "ok", detail, setting, Date.parse(token.expiresAt ?? "") || null);
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    const failed = checked(id, "token", "failed", error.message, setting);
    return isTransient(error) ? { ...failed, record: null } : failed;
  }
}

/** Asks the model that the deployment's settings name for one tiny reply. */
async function checkKey(platform: Platform, setting: CheckSetting): Promise<Checked> {
  const { deployment, network } = setting;
  const { endpoint, variables, reviewConfig } = deployment;
  if (typeof endpoint === "string") return checked(MODEL_KEY, "model key", "failed", endpoint, setting);
  try {
    const { loaded } = await openWorkspace({
      repository: NO_REPOSITORY,
      revision: { base: "", head: "" },
      targetCommit: "",
      reviewConfig,
      host: platform.name,
      repositoryNamed: async (name) => platform.connect(variables, network).repositoryNamed(name),
    });
    const { model, effort } = loaded.settings;
    const probe = { model, effort, schema: z.object({ ok: z.boolean() }), tools: [] };
    const { state, detail } = await probeModel(endpoint, probe, network);
    const found = checked(MODEL_KEY, "model key", state, detail, setting);
    return causeOf(detail) === MODEL_DOWN ? { ...found, record: null } : found;
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return checked(MODEL_KEY, "model key", "unknown", `The settings could not be read. ${error.message}`, setting);
  }
}

function checked(
  id: string,
  subject: string,
  state: Diagnosis["state"],
  text: string,
  { deployment, now }: CheckSetting,
  expiresAt: number | null = null,
): Checked {
  const detail = redact(text, deployment.secrets);
  const record: TokenRecord = { kind: "token", id, at: now(), problem: state === "ok" ? null : detail, expiresAt };
  return { diagnosis: { subject, state, detail }, record: state === "unknown" ? null : record };
}
