import { page, Refusal } from "./http.ts";
import { guid, type Server } from "./state.ts";

export const TOKEN = "sandbox-azure-token";
export const PRINCIPAL = {
  AZURE_TENANT_ID: guid("tenant"),
  AZURE_CLIENT_ID: guid("client"),
  AZURE_CLIENT_SECRET: "sandbox~client+secret&",
};
export const ENTRA_URL = "https://login.microsoftonline.com";
const ACCESS_TOKEN = "sandbox-entra-token";
const ANONYMOUS = { id: "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa", providerDisplayName: "Anonymous" };

export async function answerEntra(request: Request): Promise<Response> {
  const form = new URLSearchParams(await request.text());
  const isKnown =
    request.url === `${ENTRA_URL}/${PRINCIPAL.AZURE_TENANT_ID}/oauth2/v2.0/token` &&
    form.get("grant_type") === "client_credentials" &&
    form.get("scope") === "499b84ac-1321-427f-aa17-267ca6975798/.default" &&
    form.get("client_id") === PRINCIPAL.AZURE_CLIENT_ID &&
    form.get("client_secret") === PRINCIPAL.AZURE_CLIENT_SECRET;
  if (isKnown) return Response.json({ token_type: "Bearer", expires_in: 3599, access_token: ACCESS_TOKEN });
  const refusal = { error: "invalid_client", error_description: "AADSTS7000215: Invalid client secret provided." };
  return Response.json(refusal, { status: 401 });
}

/** The reply to a caller whose token is not accepted. Undefined when it is. */
export function turnAway({ quirks, token, url }: Server, request: Request): Response | undefined {
  const [scheme, value = ""] = (request.headers.get("authorization") ?? "").split(" ");
  const isKnown = quirks.entra
    ? scheme === "Bearer" && value === ACCESS_TOKEN
    : scheme === "Basic" && Buffer.from(value, "base64").toString().endsWith(`:${TOKEN}`);
  if (isKnown && token.state !== "expired") return undefined;
  if (!quirks.expiredAs) return page(203, "Azure DevOps Services | Sign In");
  if (quirks.expiredAs === "redirect") return Response.redirect(`${url}/_signin?realm=dev.azure.com`, 302);
  const isPublic = quirks.expiredAs === "anonymous" && /connectionData/i.test(request.url);
  return isPublic ? Response.json({ authenticatedUser: ANONYMOUS }) : new Response(null, { status: 401 });
}

export function checkScope({ quirks, token }: Server, method: string, resourceName: string): void {
  const writes = method !== "GET" && resourceName !== "blobs";
  if (writes ? token.state === "read-only" : quirks.withoutWorkItemScope && resourceName === "workItems") {
    const message = "TF400813: The user is not authorized to access this resource.";
    throw new Refusal(quirks.missingScopeStatus ?? 401, "UnauthorizedRequestException", message);
  }
}
