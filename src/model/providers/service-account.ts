import { TokenRefused } from "./access-token.ts";

export const GOOGLE_KEY = "GOOGLE_APPLICATION_CREDENTIALS";
const FIX = "Set it to the content of a service account's JSON key file, as it is or in base64.";
const ALGORITHM = { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" };

export interface ServiceAccount {
  email: string;
  project: string;
  keyId: string;
  /** PKCS #8, in base64. */
  privateKey: string;
  tokenUrl: string;
}

/** Fields are found by pattern, because shells and dotenv files add and remove escapes, after which it is not JSON. */
export function readServiceAccount(value: string): ServiceAccount {
  if (!value) throw new Error(`${GOOGLE_KEY} is not set. ${FIX}`);
  const text = unescaped(value);
  const field = (name: string): string =>
    new RegExp(`\\b${name}["']?\\s*:\\s*["']?([^"',}\\s]+)`).exec(text)?.[1] ?? "";
  const [email, privateKey] = [field("client_email"), privateKeyIn(text)];
  const tokenUrl = field("token_uri") || "https://oauth2.googleapis.com/token";
  if (email && privateKey && URL.canParse(tokenUrl)) {
    return { email, project: field("project_id"), keyId: field("private_key_id"), privateKey, tokenUrl };
  }
  const isOtherKind = /authorized_user|external_account|impersonated/.test(field("type"));
  const isPath = /^[^{]*\.json$/i.test(value);
  const problem = isOtherKind ? "holds another kind of credential" : isPath ? "names a file" : "is not a whole key";
  throw new Error(`${GOOGLE_KEY} ${problem}. ${FIX}`);
}

/** The variable, and each line of its private key. */
export function keySecrets(value: string): string[] {
  const lines = privateKeyIn(unescaped(value)).match(/.{16,64}/g) ?? [];
  return lines.length > 0 ? [value, ...lines] : [];
}

/** The form that asks for an access token with a JWT that the account signs (RFC 7523). */
export async function signedGrant(account: ServiceAccount): Promise<Record<string, string>> {
  const iat = Math.floor(Date.now() / 1000);
  const scope = "https://www.googleapis.com/auth/cloud-platform";
  const encoder = new TextEncoder();
  const unsigned = [
    { alg: "RS256", typ: "JWT", kid: account.keyId || undefined },
    { iss: account.email, scope, aud: account.tokenUrl, iat, exp: iat + 3600 },
  ]
    .map((part) => base64Url(encoder.encode(JSON.stringify(part))))
    .join(".");
  try {
    const bytes = Uint8Array.from(atob(account.privateKey), (character) => character.charCodeAt(0));
    const key = await crypto.subtle.importKey("pkcs8", bytes, ALGORITHM, false, ["sign"]);
    const signature = new Uint8Array(await crypto.subtle.sign(ALGORITHM, key, encoder.encode(unsigned)));
    const assertion = `${unsigned}.${base64Url(signature)}`;
    return { grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", assertion };
  } catch {
    throw new TokenRefused(`The private key in ${GOOGLE_KEY} is damaged. ${FIX}`, "endpoint");
  }
}

function unescaped(value: string): string {
  return fromBase64(value)
    .replaceAll("\0", "")
    .replace(/\\+u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\+[nrt]/g, "\n")
    .replaceAll("\\", "");
}

function fromBase64(text: string): string {
  try {
    return atob(text);
  } catch {
    return text;
  }
}

function privateKeyIn(text: string): string {
  return /BEGIN\s*PRIVATE\s*KEY-+([\w+/=\s]+)-+END/.exec(text)?.[1]?.replace(/\s/g, "") ?? "";
}

function base64Url(bytes: Uint8Array): string {
  return btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}
