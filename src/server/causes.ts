import type { HostFailure } from "../ports/platform.ts";

export interface Cause {
  cause: string;
  fix: string;
}

const AGAIN = "Then comment /review.";
const HOST_DOWN = { cause: "The host did not answer", fix: `Check that the host is up and can be reached. ${AGAIN}` };
const HOST_REFUSED = { cause: "The host refused a request", fix: "Run mergejury doctor on the project." };

const HOST_CAUSES: Record<HostFailure, Cause> = {
  misconfigured: { cause: "A host's variable is wrong", fix: `Correct the variable that the message names. ${AGAIN}` },
  unauthorized: { cause: "The host's token was refused", fix: `Create a new token and set it. ${AGAIN}` },
  forbidden: { cause: "The host's token lacks a right", fix: HOST_REFUSED.fix },
  "not-found": HOST_REFUSED,
  refused: HOST_REFUSED,
  throttled: { cause: "The host limited requests", fix: `Raise the bot's rate limit on the host, or wait. ${AGAIN}` },
  unavailable: HOST_DOWN,
  uncertain: HOST_DOWN,
};

export const KEY_REFUSED: Cause = { cause: "The model's key was refused", fix: `Set a valid key. ${AGAIN}` };
export const MODEL_DOWN: Cause = {
  cause: "The model was unavailable",
  fix: `Check the provider's status and your rate limit. ${AGAIN}`,
};

/** A review's gaps are stored as sentences, so their causes are told apart by their words. The first match counts. */
const WORDED_CAUSES: [RegExp, Cause][] = [
  [
    /refused the key|is not set, so no reviewer ran|gave no token \(4(?!08|29)|private key in \w+ is damaged/,
    KEY_REFUSED,
  ],
  // Bedrock refuses credentials with 403, as it does a missing right.
  [
    /refused the request for \S+ \((401|403: [^)]*(expired|signature|security token|api key|authenticat))/i,
    KEY_REFUSED,
  ],
  [
    /billing problem|spend limit/,
    { cause: "The model's account is out of money", fix: `Add credit, or raise its spend limit. ${AGAIN}` },
  ],
  [
    /The day's cap/,
    { cause: "The day's cap was reached", fix: "Raise MAX_USD_PER_DAY or MAX_USD_PER_REPOSITORY_PER_DAY." },
  ],
  [/The cap of .* on one review/, { cause: "A review's cap was reached", fix: "Raise it, or split the change." }],
  [/The (model API|token server) .*(did not answer|broke off|\((408|409|424|429|5\d\d): )/, MODEL_DOWN],
  [/The (model API|token server)/, { cause: "The model refused a request", fix: "Run mergejury doctor." }],
  [/stopped again and again/, { cause: "The process kept stopping", fix: "Split the change, or review some paths." }],
  [/error of its own/, { cause: "An error in mergejury", fix: "Report it, with the job's lines from the log." }],
  [/did not report/, { cause: "A reviewer gave no usable answer", fix: "Comment /review to ask it again." }],
  [/not reviewed|more files than/, { cause: "Files were left out", fix: "Split the change, or ignore those files." }],
];

/** A few fixed words by which failures are counted, and what to do about them. */
export function causeOf(message: string, hostFailure?: HostFailure): Cause {
  if (hostFailure) return HOST_CAUSES[hostFailure];
  const other = { cause: "Another cause", fix: `Do what the message says. ${AGAIN}` };
  return WORDED_CAUSES.find(([words]) => words.test(message))?.[1] ?? other;
}
