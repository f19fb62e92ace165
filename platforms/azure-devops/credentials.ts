import * as z from "zod";
import { HostError, type Network, type Variables } from "../../src/ports/platform.ts";
import { sha256 } from "../../src/text/hash.ts";
import { createTransport } from "../common/transport.ts";
import { acceptedSecrets } from "../common/webhook-secret.ts";
import { jsonOf } from "./schema.ts";

const ENTRA_URL = "https://login.microsoftonline.com";
const AZURE_DEVOPS_SCOPE = "499b84ac-1321-427f-aa17-267ca6975798/.default";
const PRINCIPAL_VARIABLES = ["AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET"];
const RENEW_EARLY_MS = 120_000;

const grantSchema = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().catch(600) });
const refusalSchema = z.object({ error_description: z.string() });

export interface Credentials {
  authorization(): Promise<string>;
  /** What to do when the host does not accept them. */
  remedy: string;
  /** False for a service principal, which only its groups limit. */
  hasScopes: boolean;
}

export function hasServicePrincipal(variables: Variables): boolean {
  return PRINCIPAL_VARIABLES.every((name) => variables[name]?.trim());
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)))}`;
}

export function credentialsOf(variables: Variables, network: Network): Credentials {
  const token = variables.AZURE_DEVOPS_TOKEN?.trim();
  // Microsoft Foundry signs in with the same three variables, so beside a token they are the model's.
  const isForModel = token && variables.MODEL_PROVIDER?.trim().toLowerCase() === "foundry";
  if (hasServicePrincipal(variables) && !isForModel) return servicePrincipal(variables, network);
  if (!token) {
    const missing = PRINCIPAL_VARIABLES.filter((name) => !variables[name]?.trim()).join(", ");
    throw new HostError(
      "misconfigured",
      `AZURE_DEVOPS_TOKEN is not set. Set it, or ${missing} for a service principal.`,
    );
  }
  return {
    authorization: async () => basicAuthorization("PAT", token),
    remedy:
      "It has expired, was revoked or is for another organization: create a new personal access token and set AZURE_DEVOPS_TOKEN.",
    hasScopes: true,
  };
}

function servicePrincipal(variables: Variables, network: Network): Credentials {
  let grant: Promise<string> | undefined;
  let renewAt = 0;
  const tokenNote = variables.AZURE_DEVOPS_TOKEN?.trim()
    ? "To use AZURE_DEVOPS_TOKEN instead, remove AZURE_CLIENT_SECRET."
    : "Azure DevOps Server takes only AZURE_DEVOPS_TOKEN.";
  return {
    authorization() {
      if (grant && Date.now() < renewAt) return grant;
      renewAt = Number.POSITIVE_INFINITY;
      grant = signIn(variables, network).then(({ access_token, expires_in }) => {
        renewAt = Date.now() + expires_in * 1000 - RENEW_EARLY_MS;
        return `Bearer ${access_token}`;
      });
      grant.catch(() => {
        renewAt = 0;
      });
      return grant;
    },
    remedy: `Add the service principal AZURE_CLIENT_ID to the organization, with Basic access. ${tokenNote}`,
    hasScopes: false,
  };
}

async function signIn(variables: Variables, network: Network): Promise<z.infer<typeof grantSchema>> {
  const [tenant = "", client_id = "", client_secret = ""] = PRINCIPAL_VARIABLES.map((name) => variables[name]?.trim());
  const refusal = (cause: string): HostError =>
    new HostError(
      "unauthorized",
      `Microsoft Entra gave the service principal no token (${cause}). Check AZURE_TENANT_ID and AZURE_CLIENT_ID, and that AZURE_CLIENT_SECRET is the secret's value, not its id, and has not expired.`,
    );
  const transport = createTransport({
    label: "Microsoft Entra",
    baseUrl: ENTRA_URL,
    headers: () => ({ "content-type": "application/x-www-form-urlencoded" }),
    explainRedirect: () => refusal("a redirect"),
    network,
  });
  const form = { grant_type: "client_credentials", client_id, client_secret, scope: AZURE_DEVOPS_SCOPE };
  const reply = await transport.send({
    method: "POST",
    url: `${ENTRA_URL}/${encodeURIComponent(tenant)}/oauth2/v2.0/token`,
    body: new URLSearchParams(form).toString(),
    repeatable: true,
  });
  const body = jsonOf(reply.bytes);
  const grant = grantSchema.safeParse(body);
  if (grant.success) return grant.data;
  const code = refusalSchema.safeParse(body).data?.error_description.match(/AADSTS\d+/)?.[0];
  throw refusal(code ?? String(reply.status));
}

/** The secret is the hook's Basic password; any user name is accepted. */
export async function authenticate(headers: Headers, _body: Uint8Array, variables: Variables): Promise<boolean> {
  const secrets = acceptedSecrets(variables, "AZURE_DEVOPS_WEBHOOK_SECRET");
  const password = basicPassword(headers.get("authorization") ?? "");
  if (password === null) return false;
  // Digests are compared, so that the time taken says nothing of the secret.
  const [given, expected] = await Promise.all([
    sha256(password.trim()),
    Promise.all(secrets.map((secret) => sha256(secret))),
  ]);
  return expected.includes(given);
}

function basicPassword(header: string): string | null {
  try {
    const encoded = /^basic +(\S+)$/i.exec(header)?.[1] ?? "";
    const pair = new TextDecoder().decode(Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0)));
    return pair.includes(":") ? pair.slice(pair.indexOf(":") + 1) : null;
  } catch {
    return null;
  }
}
