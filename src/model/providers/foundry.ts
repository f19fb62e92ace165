import type { Variables } from "../../ports/platform.ts";
import { AccessToken } from "./access-token.ts";
import type { Cloud } from "./endpoint.ts";
import type { Mistake } from "./mistake.ts";
import { credentialOf, nameOf, type Provider, textOf, urlOf } from "./provider.ts";

const KEY = "ANTHROPIC_FOUNDRY_API_KEY";
const RESOURCE = "ANTHROPIC_FOUNDRY_RESOURCE";
const BASE_URL = "ANTHROPIC_FOUNDRY_BASE_URL";
const ENTRA = ["AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET"];

const ENTRA_MISTAKES: Mistake[] = [
  [/AADSTS7000222/, "endpoint", "AZURE_CLIENT_SECRET has expired. Make a new one."],
  [/AADSTS7000215/, "endpoint", "Set AZURE_CLIENT_SECRET to the secret's value, not its id."],
  [/AADSTS700016/, "endpoint", "Set AZURE_CLIENT_ID to the id of an application in AZURE_TENANT_ID."],
  [/AADSTS90002/, "endpoint", "Set AZURE_TENANT_ID to the directory's id."],
  [/^[34](?!08|29)/, "endpoint", `Check ${ENTRA.join(", ")}.`],
];

/** Microsoft Foundry. A request names a deployment, which has its model's name unless its maker chose another. */
export const foundry: Provider = {
  secrets: (variables) => [KEY, "AZURE_CLIENT_SECRET"].map((name) => textOf(variables, name)),
  endpoint(variables) {
    const given = urlOf(variables, BASE_URL);
    if (Boolean(given) === Boolean(textOf(variables, RESOURCE))) {
      throw new Error(`Set ${given ? "only " : ""}one of ${RESOURCE} and ${BASE_URL}.`);
    }
    // Azure's own hosts serve the Messages API only under this path.
    const baseUrl = (given || `https://${nameOf(variables, RESOURCE, "my-resource")}.services.ai.azure.com`).replace(
      /^https:\/\/[\w-]+\.services\.ai\.azure\.com$/,
      "$&/anthropic",
    );
    const apiKey = credentialOf(variables, KEY);
    const cloud: Cloud = {
      modelId: (model) => model,
      ...(apiKey ? { authorize: ({ headers }) => headers.set("x-api-key", apiKey) } : { token: entraToken(variables) }),
      mistakes: mistakes(Boolean(apiKey)),
    };
    return { apiKey, keyVariable: apiKey ? KEY : "AZURE_CLIENT_SECRET", baseUrl, cloud };
  },
};

function entraToken(variables: Variables): AccessToken {
  const missing = ENTRA.filter((name) => !textOf(variables, name));
  if (missing.length > 0)
    throw new Error(`Foundry has no credentials. Set ${KEY} or, for Entra, ${missing.join(", ")}.`);
  const tenant = nameOf(variables, "AZURE_TENANT_ID", "example.onmicrosoft.com", /^[a-z\d][a-z\d.-]*$/);
  const authority = urlOf(variables, "AZURE_AUTHORITY_HOST") || "https://login.microsoftonline.com";
  const form = {
    grant_type: "client_credentials",
    client_id: textOf(variables, "AZURE_CLIENT_ID"),
    client_secret: textOf(variables, "AZURE_CLIENT_SECRET"),
    scope: "https://ai.azure.com/.default",
  };
  return new AccessToken(`${authority}/${tenant}/oauth2/v2.0/token`, async () => form, ENTRA_MISTAKES);
}

function mistakes(hasKey: boolean): Mistake[] {
  const access = hasKey
    ? `Set ${KEY} to a key of this resource.`
    : "Give the application of AZURE_CLIENT_ID the role Cognitive Services User on this resource.";
  return [
    [/^40[13].*key.based authentication is disabled/i, "endpoint", `Remove ${KEY}, and set ${ENTRA.join(", ")}.`],
    [
      /^403.*(firewall|virtual network|public access)/i,
      "endpoint",
      "Let this machine through the resource's network rules.",
    ],
    [/^40[13]/, "endpoint", access],
    [
      /^40[04].*(deployment|unknown.model)/i,
      "model",
      "Deploy the model under this name, or give its deployment's name in MODEL_IDS.",
    ],
    [/^404/, "model", `Check the deployment's name, and ${RESOURCE} or ${BASE_URL}, which ends in /anthropic.`],
    [/^429/, "nothing", "Try again later, or raise the deployment's tokens per minute."],
  ];
}
