import probeText from "../../../prompts/model/probe.md";
import type { Diagnosis, Network } from "../../ports/platform.ts";
import { Client, type Endpoint } from "./endpoint.ts";
import { failureOf } from "./failure.ts";

const TIMEOUT_MS = 30_000;

/** Proves the URL, the key and the model with one tiny message, since a proxy may serve no other route. */
export async function probeModel(endpoint: Endpoint, model: string, network: Network): Promise<Diagnosis> {
  const subject = `Model ${model}`;
  if (!endpoint.apiKey.trim()) {
    return { subject, state: "failed", detail: `There is no key. Set ${endpoint.keyVariable} to an API key.` };
  }
  try {
    const client = new Client(endpoint, network.fetch, TIMEOUT_MS);
    const messages = [{ role: "user" as const, content: [{ type: "text" as const, text: probeText }] }];
    await client.messages.stream({ model, max_tokens: 16, messages }, { signal: network.signal }).finalMessage();
    return { subject, state: "ok", detail: `It answers with the key in ${endpoint.keyVariable}.` };
  } catch (error) {
    network.signal?.throwIfAborted();
    return { subject, state: "failed", detail: failureOf(error, endpoint, model).reason };
  }
}
