import * as z from "zod";
import { abortable } from "../../ports/abortable.ts";
import { retryAfter } from "../../ports/headers.ts";
import type { Network } from "../../ports/platform.ts";
import { hideKnown } from "../../secrets/redact.ts";
import { type Affects, findMistake, type Mistake } from "./mistake.ts";

const TIMEOUT_MS = 30_000;
/** A token is renewed this long before it ends, or halfway through a shorter life. */
const MARGIN_SECONDS = 300;

const grantSchema = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  expires_in: z.coerce.number().positive().catch(MARGIN_SECONDS),
});
const refusalSchema = z.object({ error: z.string(), error_description: z.string().catch("") });

/** No token was given. The message names the cause and the fix. */
export class TokenRefused extends Error {
  readonly affects: Affects;
  readonly retryAfterMs: number | null;

  constructor(message: string, affects: Affects, retryAfterMs: number | null = null) {
    super(message);
    this.affects = affects;
    this.retryAfterMs = retryAfterMs;
  }
}

/** An OAuth access token. It is kept in memory only, shared by all calls, and renewed before it ends. */
export class AccessToken {
  readonly #url: string;
  readonly #form: () => Promise<Record<string, string>>;
  readonly #mistakes: Mistake[];
  #current: { value: string; renewAt: number } | null = null;
  #pending: Promise<string> | null = null;
  #issued: string[] = [];

  constructor(url: string, form: () => Promise<Record<string, string>>, mistakes: Mistake[]) {
    this.#url = url;
    this.#form = form;
    this.#mistakes = mistakes;
  }

  /** The latest tokens, to be hidden in error messages. */
  get issued(): readonly string[] {
    return this.#issued;
  }

  async get(fetch: Network["fetch"]): Promise<string> {
    if (this.#current && Date.now() < this.#current.renewAt) return this.#current.value;
    if (!this.#pending) {
      // Several jobs may wait for this request, so it has a time limit and no job's signal.
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      this.#pending = abortable(this.#request(fetch, signal), signal).finally(() => {
        this.#pending = null;
      });
    }
    return this.#pending;
  }

  /** Drops a token that the API refused, unless another call has replaced it already. */
  forget(value: string): void {
    if (this.#current?.value === value) this.#current = null;
  }

  async #request(fetch: Network["fetch"], signal: AbortSignal): Promise<string> {
    const form = await this.#form();
    const server = `The token server at ${new URL(this.#url).origin}`;
    const response = await fetch(this.#url, {
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded" },
      body: new URLSearchParams(form).toString(),
      redirect: "manual",
      signal,
    }).catch(() => {
      throw new TokenRefused(`${server} did not answer. Check that it can be reached.`, "nothing");
    });
    const body: unknown = await response.json().catch(() => null);
    const grant = grantSchema.safeParse(body).data;
    if (response.ok && grant) {
      const { access_token: value, expires_in: seconds } = grant;
      this.#current = { value, renewAt: Date.now() + Math.max(seconds - MARGIN_SECONDS, seconds / 2) * 1000 };
      this.#issued = [value, ...this.#issued.slice(0, 7)];
      return value;
    }
    const message = Object.values(refusalSchema.safeParse(body).data ?? ["no reason given"]).join(" ");
    const usual: Mistake = response.ok ? [/./, "endpoint", "Check its URL."] : [/./, "nothing", "Try again later."];
    const [, affects, fix] = findMistake(this.#mistakes, response.status, message) ?? usual;
    const sent = [form.assertion ?? "", form.client_secret ?? ""];
    const detail = hideKnown(message, sent).replace(/\s+/g, " ").trim().slice(0, 200);
    const reason = `${server} gave no token (${response.status}: ${detail}). ${fix}`;
    throw new TokenRefused(reason, affects, retryAfter(response.headers));
  }
}
