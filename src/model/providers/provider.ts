import type { Variables } from "../../ports/platform.ts";
import type { Endpoint } from "./endpoint.ts";

/** One value of MODEL_PROVIDER. */
export interface Provider {
  /** Throws an error that names the variable to correct. /health shows it, so it never quotes a value. */
  endpoint(variables: Variables): Endpoint;
  /** The values that may reach no log, comment or model. */
  secrets(variables: Variables): string[];
}

/** A variable without the spaces and quotes that pasting adds. Empty if it is not set. */
export function textOf(variables: Variables, name: string): string {
  return (variables[name] ?? "").trim().replace(/^(["'])(.*)\1$/s, "$2");
}

/** A variable that becomes part of an address. By default it must be one label of a host name. */
export function nameOf(variables: Variables, name: string, example: string, form = /^[a-z\d][a-z\d-]*$/): string {
  const text = textOf(variables, name).toLowerCase();
  if (form.test(text)) return text;
  throw new Error(`${name} is ${text ? "not a plain name" : "not set"}. Write it like ${example}.`);
}

/** A variable that is sent in a header. */
export function credentialOf(variables: Variables, name: string): string {
  const text = textOf(variables, name);
  if (/[^!-~]/.test(text)) throw new Error(`${name} holds a space or a character that no key has. Copy it again.`);
  return text;
}

/** A base URL, without a final slash or `/v1/messages`. Empty if it is not set. */
export function urlOf(variables: Variables, name: string): string {
  const text = textOf(variables, name);
  if (!text) return "";
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    throw new Error(`${name} is not a URL. Begin it with https://.`);
  const { origin, pathname } = new URL(text);
  return origin + pathname.replace(/(\/v1\/messages)?\/*$/, "");
}
