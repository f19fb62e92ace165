import * as z from "zod";
import type { Endpoint } from "./endpoint.ts";

const idsSchema = z.record(z.string(), z.string().trim().min(1));

export interface ModelNames {
  /** The name that tells the model's abilities. */
  name: string;
  /** What the request says. */
  id: string;
  /** The names under which its price may be listed, the most exact first. */
  priceNames: string[];
}

/** Reads MODEL_IDS, as a JSON object or as `model=id` entries. */
export function readModelIds(text: string): ReadonlyMap<string, string> {
  try {
    const pairs = (): string[][] => (text.match(/[^,\r\n]+/g) ?? []).map((entry) => entry.split(/=(.*)/, 2));
    const ids = idsSchema.parse(text.startsWith("{") ? JSON.parse(text) : Object.fromEntries(pairs()));
    return new Map(Object.entries(ids).map(([model, id]) => [model.trim().toLowerCase(), id]));
  } catch {
    throw new Error('MODEL_IDS is not a list of models and their ids. Write it as {"claude-sonnet-5-6": "its-id"}.');
  }
}

/** The settings may give a model's own name, a cloud's id for it, or an id from MODEL_IDS. */
export function namesOf({ modelIds = new Map(), cloud }: Endpoint, model: string): ModelNames {
  const listed = [...modelIds].find(([, id]) => id.toLowerCase() === model.toLowerCase());
  const name = modelIds.has(model) ? model : (listed?.[0] ?? model);
  const id = modelIds.get(name) ?? cloud?.modelId(name) ?? name;
  const family = cloud && /claude-[a-z]+-\d+(-\d(?!\d))?/.exec(name)?.[0];
  return { name, id, priceNames: [id, model, name, family || name] };
}
