import { HostError, type Variables } from "../../src/ports/platform.ts";
import { acceptedSecrets } from "../common/webhook-secret.ts";

const TOLERANCE_SECONDS = 5 * 60;
const SIGNING_TOKEN = /^whsec_(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

const utf8 = (text: string) => new TextEncoder().encode(text);

export function accessToken(variables: Variables): string {
  const token = variables.GITLAB_TOKEN?.trim();
  if (!token) {
    throw new HostError("misconfigured", "GITLAB_TOKEN is not set. Set it to an access token with the api scope.");
  }
  // `fetch` would refuse such a header with an error that quotes it.
  if (/[^!-~]/.test(token)) {
    throw new HostError("misconfigured", "GITLAB_TOKEN holds a space or a character that no token has. Copy it again.");
  }
  return token;
}

export function isSigningToken(secret: string): boolean {
  return SIGNING_TOKEN.test(secret);
}

export async function authenticate(headers: Headers, body: Uint8Array, variables: Variables): Promise<boolean> {
  const secrets = acceptedSecrets(variables, "GITLAB_WEBHOOK_SECRET");
  return (await Promise.all(secrets.map((secret) => provesSecret(headers, body, secret)))).includes(true);
}

async function provesSecret(headers: Headers, body: Uint8Array, secret: string): Promise<boolean> {
  if (!isSigningToken(secret)) return areEqual(headers.get("x-gitlab-token") ?? "", secret);
  const [id, timestamp] = [headers.get("webhook-id"), headers.get("webhook-timestamp")];
  const isFresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS;
  if (!id || !timestamp || !isFresh) return false;
  const expected = await sign(secret, id, timestamp, body);
  return (headers.get("webhook-signature") ?? "").split(" ").some((signature) => areEqual(signature, expected));
}

/** The headers with which GitLab would prove that it sent `body`. */
export async function deliveryHeaders(secret: string, body: string): Promise<Record<string, string>> {
  if (!isSigningToken(secret)) return { "x-gitlab-token": secret };
  const [id, timestamp] = [crypto.randomUUID(), String(Math.floor(Date.now() / 1000))];
  const signature = await sign(secret, id, timestamp, utf8(body));
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature };
}

async function sign(secret: string, id: string, timestamp: string, body: Uint8Array): Promise<string> {
  const keyBytes = Uint8Array.from(atob(secret.slice("whsec_".length)), (character) => character.charCodeAt(0));
  const key = await crypto.subtle.importKey("raw", keyBytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const prefix = utf8(`${id}.${timestamp}.`);
  const message = new Uint8Array(prefix.length + body.length);
  message.set(prefix);
  message.set(body, prefix.length);
  return `v1,${btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.sign("HMAC", key, message))))}`;
}

/** Takes the same time wherever the two differ. */
function areEqual(given: string, expected: string): boolean {
  let difference = given.length ^ expected.length;
  for (let index = 0; index < expected.length; index++) {
    difference |= given.charCodeAt(index) ^ expected.charCodeAt(index);
  }
  return difference === 0;
}
