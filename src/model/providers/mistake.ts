/**
 * Which later requests would fail in the same way: none for certain, a repeat of this one, any to this model with
 * structured output, any to this model, or any to this endpoint.
 */
export type Affects = "nothing" | "request" | "format" | "model" | "endpoint";

/** A usual error and its fix. The pattern is tried on the status, a space and the message. The first match counts. */
export type Mistake = [pattern: RegExp, affects: Affects, fix: string];

export function findMistake(mistakes: Mistake[], status: number, message: string): Mistake | undefined {
  const text = `${status} ${message.replace(/\s+/g, " ")}`;
  return mistakes.find(([pattern]) => pattern.test(text));
}
