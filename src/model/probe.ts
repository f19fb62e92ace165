import probeText from "../../prompts/model/probe.md";
import type { Diagnosis, Network } from "../ports/platform.ts";
import { streamTurn } from "./loop/stream.ts";
import { type PrefixSource, settingsOf, textBlock } from "./messages/prefix.ts";
import { Client, type Endpoint, SILENCE_MS, sendTo } from "./providers/endpoint.ts";
import { failureOf } from "./providers/failure.ts";
import { namesOf } from "./providers/model-ids.ts";

export type Probe = Omit<PrefixSource, "system" | "shared">;

/** Proves that the URL, the key and the model accept a review's schema, tools and effort, with one tiny reply. */
export async function probeModel(endpoint: Endpoint, probe: Probe, network: Network): Promise<Diagnosis> {
  const subject = `Model ${probe.model}`;
  const { name, id } = namesOf(endpoint, probe.model);
  if (!endpoint.cloud && !endpoint.apiKey.trim()) {
    return { subject, state: "failed", detail: `There is no key. Set ${endpoint.keyVariable} to an API key.` };
  }
  try {
    const settings = settingsOf({ ...probe, model: name, system: "", shared: [] }, endpoint.jsonByPrompt ?? false);
    const request = {
      ...settings,
      model: id,
      max_tokens: 16,
      messages: [{ role: "user" as const, content: [textBlock(probeText)] }],
    };
    const client = new Client(endpoint, (url, init) => sendTo(endpoint, network.fetch, url, init), SILENCE_MS);
    await streamTurn(client, request, network.signal ?? new AbortController().signal, {
      onInputCounted() {},
      onOutput() {},
    });
    const as = id === probe.model ? "" : ` as ${id},`;
    return { subject, state: "ok", detail: `It answers${as} with the key in ${endpoint.keyVariable}.` };
  } catch (error) {
    network.signal?.throwIfAborted();
    const { reason, affects } = failureOf(error, endpoint, id);
    if (affects !== "format" || endpoint.jsonByPrompt) return { subject, state: "failed", detail: reason };
    const byPrompt = await probeModel({ ...endpoint, jsonByPrompt: true }, probe, network);
    const note = `${reason} Reviews will ask for JSON in the prompt instead.`;
    return byPrompt.state === "ok" ? { ...byPrompt, detail: `${byPrompt.detail} ${note}` } : byPrompt;
  }
}
