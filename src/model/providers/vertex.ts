import { AccessToken } from "./access-token.ts";
import type { Cloud } from "./endpoint.ts";
import type { Mistake } from "./mistake.ts";
import { nameOf, type Provider, textOf, urlOf } from "./provider.ts";
import { GOOGLE_KEY, keySecrets, readServiceAccount, signedGrant } from "./service-account.ts";

const PROJECT = "ANTHROPIC_VERTEX_PROJECT_ID";
const REGION = "CLOUD_ML_REGION";

const MISTAKES: Mistake[] = [
  [/^401/, "endpoint", `Check that the service account in ${GOOGLE_KEY} is enabled.`],
  [/^403.*billing/i, "endpoint", `Enable billing for the project in ${PROJECT}.`],
  [/^403.*(has not been used|is disabled)/i, "endpoint", "Enable aiplatform.googleapis.com in the project."],
  [/^40[03].*allowedModels/, "model", "Allow the model in the organisation policy vertexai.allowedModels."],
  [/^403/, "model", `Give the service account roles/aiplatform.user in the project, and check ${PROJECT}.`],
  [
    /^404|^400.*not servable/i,
    "model",
    `Enable the model in Model Garden, and set ${REGION} to a region that has it, such as global.`,
  ],
  [
    /^429/,
    "nothing",
    `Try again later, or ask for more quota for the model in ${REGION}. A new project may have none.`,
  ],
];

const TOKEN_MISTAKES: Mistake[] = [
  [/^400.*(timeframe|short-lived)/i, "endpoint", "Correct this machine's clock."],
  [/^[34](?!08|29)/, "endpoint", `The key or its account may be deleted or disabled. Set ${GOOGLE_KEY} to a new key.`],
];

/** Google's Vertex AI, which takes the model in the path and the API's version in the body. */
export const vertex: Provider = {
  secrets: (variables) => keySecrets(textOf(variables, GOOGLE_KEY)),
  endpoint(variables) {
    const account = readServiceAccount(textOf(variables, GOOGLE_KEY));
    const region = nameOf(variables, REGION, "global or europe-west1");
    const projectId = textOf(variables, PROJECT) || account.project;
    const project = nameOf({ [PROJECT]: projectId }, PROJECT, "my-project-123", /^[a-z\d][a-z\d.:-]*$/);
    const baseUrl = urlOf(variables, "ANTHROPIC_VERTEX_BASE_URL") || `https://${hostOf(region)}/v1`;
    const models = `${baseUrl}/projects/${project}/locations/${region}/publishers/anthropic/models`;
    const cloud: Cloud = {
      modelId: (model) => model.replace(/^(claude-haiku-4-5)(-20251001)?$/, "$1@20251001"),
      route({ headers, body }) {
        const { model, ...rest } = JSON.parse(body);
        const url = `${models}/${encodeURIComponent(model).replaceAll("%40", "@")}:streamRawPredict`;
        const anthropic_version = headers.get("anthropic-version");
        headers.delete("anthropic-version");
        return { url, headers, body: JSON.stringify({ anthropic_version, ...rest }) };
      },
      token: new AccessToken(account.tokenUrl, () => signedGrant(account), TOKEN_MISTAKES),
      mistakes: MISTAKES,
    };
    return { apiKey: "", keyVariable: GOOGLE_KEY, baseUrl, cloud };
  },
};

function hostOf(region: string): string {
  if (region === "global") return "aiplatform.googleapis.com";
  return /^(us|eu)$/.test(region) ? `aiplatform.${region}.rep.googleapis.com` : `${region}-aiplatform.googleapis.com`;
}
