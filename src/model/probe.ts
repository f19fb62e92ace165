import probeText from "../../prompts/model/probe.md";
import type { Diagnosis, Network } from "../ports/platform.ts";
import { streamTurn } from "./loop/stream.ts";
import { type PrefixSource, settingsOf, textBlock } from "./messages/prefix.ts";
import { Client, type Endpoint, SILENCE_MS } from "./providers/endpoint.ts";
import { failureOf } from "./providers/failure.ts";

export type Probe = Omit<PrefixSource, "system" | "shared">;

/** Proves that the URL, the key and the model accept a review's schema, tools and effort, with one tiny reply. */
export async function probeModel(endpoint: Endpoint, probe: Probe, network: Network): Promise<Diagnosis> {
  const subject = `Model ${probe.model}`;
  if (!endpoint.apiKey.trim()) {
    return { subject, state: "failed", detail: `There is no key. Set ${endpoint.keyVariable} to an API key.` };
  }
  try {
    const settings = settingsOf({ ...probe, system: "", shared: [] }, endpoint.jsonByPrompt ?? false);
    const request = {
      ...settings,
      max_tokens: 16,
      messages: [{ role: "user" as const, content: [textBlock(probeText)] }],
    };
    const client = new Client(endpoint, network.fetch, SILENCE_MS);
    await streamTurn(client, request, network.signal ?? new AbortController().signal, {
      onInputCounted() {},
      onOutput() {},
    });
    return { subject, state: "ok", detail: `It answers with the key in ${endpoint.keyVariable}.` };
  } catch (error) {
    network.signal?.throwIfAborted();
    return { subject, state: "failed", detail: failureOf(error, endpoint, probe.model).reason };
  }
}
