import type { Responder } from "../messages/index.ts";
import {
  type Dialect,
  emptyCloud,
  type FakeCloud,
  formOf,
  generate,
  grantToken,
  hasValidToken,
  serveAt,
} from "./cloud.ts";

const ORIGIN = "https://foundry.test";
const KEY = { ANTHROPIC_FOUNDRY_API_KEY: "made-up-foundry-key" };
const ENTRA = {
  AZURE_AUTHORITY_HOST: "https://entra.test",
  AZURE_TENANT_ID: "shop.test",
  AZURE_CLIENT_ID: "reviews-app",
  AZURE_CLIENT_SECRET: "made~up+entra&secret",
};
const DEPLOYMENTS = new Map([
  ["claude-sonnet-5-6", "claude-sonnet-5-6"],
  ["claude-opus-5-6", "claude-opus-5-6"],
  ["Reviews-Prod", "claude-sonnet-5-6"],
]);

const dialect: Dialect = {
  error: (status, message, headers) => Response.json({ error: { code: String(status), message } }, { status, headers }),
  modelOf: (id) => DEPLOYMENTS.get(id) ?? dialect.error(404, "The API deployment for this resource does not exist."),
  formatRefusal: () => dialect.error(400, "structured_outputs not supported in your workspace."),
};

export function createFakeFoundry(kind: "key" | "entra", respond?: Responder): FakeCloud {
  const address = { MODEL_PROVIDER: "foundry", ANTHROPIC_FOUNDRY_BASE_URL: `${ORIGIN}/anthropic/` };
  const cloud = emptyCloud({ ...address, ...(kind === "key" ? KEY : ENTRA) }, respond);
  serveAt(cloud, ENTRA.AZURE_AUTHORITY_HOST, (request, body) => {
    const problem = grantProblem(new URL(request.url).pathname, formOf(request, body));
    return problem
      ? Response.json({ error: "invalid_client", error_description: problem }, { status: 401 })
      : grantToken(cloud);
  });
  serveAt(cloud, ORIGIN, (request, body) => {
    const { url, headers, signal } = request;
    if (url !== `${ORIGIN}/anthropic/v1/messages`) return dialect.error(404, "Resource not found");
    const isKnown = headers.has("authorization")
      ? hasValidToken(cloud, request) && !headers.has("x-api-key")
      : headers.get("x-api-key") === KEY.ANTHROPIC_FOUNDRY_API_KEY;
    if (!isKnown) return dialect.error(401, "Access denied due to invalid subscription key or wrong API endpoint.");
    return generate(cloud, dialect, JSON.parse(body), headers.get("anthropic-version"), signal);
  });
  return cloud;
}

function grantProblem(path: string, form: Record<string, string>): string | undefined {
  if (path !== `/${ENTRA.AZURE_TENANT_ID}/oauth2/v2.0/token`) return "AADSTS90002: Tenant not found.";
  if (form.grant_type !== "client_credentials") return "AADSTS70003: Unsupported grant type.";
  if (form.scope !== "https://ai.azure.com/.default") return "AADSTS70011: The scope is not valid.";
  if (form.client_id !== ENTRA.AZURE_CLIENT_ID) return "AADSTS700016: Application not found in the directory.";
  if (form.client_secret !== ENTRA.AZURE_CLIENT_SECRET)
    return `AADSTS7000215: Invalid client secret ${form.client_secret}.`;
}
