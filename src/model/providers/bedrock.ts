import { AwsV4Signer } from "aws4fetch";
import type { Variables } from "../../ports/platform.ts";
import type { Cloud } from "./endpoint.ts";
import type { Mistake } from "./mistake.ts";
import { credentialOf, nameOf, type Provider, textOf, urlOf } from "./provider.ts";

const TOKEN = "AWS_BEARER_TOKEN_BEDROCK";
const KEYS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
const BASE_URL = "ANTHROPIC_BEDROCK_BASE_URL";

/** Amazon Bedrock, through its route for the Messages API. */
export const bedrock: Provider = {
  secrets: (variables) => [TOKEN, ...KEYS].map((name) => textOf(variables, name)),
  endpoint(variables) {
    const token = credentialOf(variables, TOKEN);
    const given = urlOf(variables, BASE_URL);
    const regionVariable = ["AWS_REGION", "AWS_DEFAULT_REGION"].find((name) => textOf(variables, name));
    const needsRegion = regionVariable || !token || !given;
    const region = needsRegion ? nameOf(variables, regionVariable ?? "AWS_REGION", "us-east-1") : "";
    // AWS's own hosts serve the Messages API only under this path.
    const baseUrl = (given || `https://bedrock-runtime.${region}.amazonaws.com`).replace(
      /^https:\/\/bedrock-[\w.-]+\.(amazonaws\.com|api\.aws)$/,
      "$&/anthropic",
    );
    const isMantle = new URL(baseUrl).hostname.includes("bedrock-mantle.");
    const profile = isMantle ? "" : region.startsWith("us-gov-") ? "us-gov." : "global.";
    const keyVariable = token ? TOKEN : "AWS_ACCESS_KEY_ID";
    const cloud: Cloud = {
      modelId: (model) =>
        model.startsWith("claude-")
          ? `${profile}anthropic.${isMantle ? model : model.replace(/(haiku-4-5)(-20251001)?$/, "$1-20251001-v1:0")}`
          : model,
      authorize: token ? undefined : signer(variables, region, isMantle ? "bedrock-mantle" : "bedrock"),
      mistakes: mistakes(token ? TOKEN : "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN"),
    };
    return { apiKey: token, keyVariable, baseUrl, cloud };
  },
};

function signer(variables: Variables, region: string, service: string): Cloud["authorize"] {
  const [accessKeyId, secretAccessKey, sessionToken] = KEYS.map((name) => credentialOf(variables, name));
  if (!accessKeyId || !secretAccessKey) {
    throw new Error(`Bedrock has no credentials. Set ${TOKEN}, or both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`);
  }
  if (accessKeyId.startsWith("ASIA") && !sessionToken) {
    throw new Error("AWS_ACCESS_KEY_ID is a temporary key. Set the AWS_SESSION_TOKEN that came with it.");
  }
  const signing = { accessKeyId, secretAccessKey, sessionToken, region, service, cache: new Map() };
  return async ({ url, headers, body }) => {
    // Other headers stay unsigned, because a proxy may change them.
    const signed = await new AwsV4Signer({ ...signing, method: "POST", url, body }).sign();
    for (const [name, value] of signed.headers) headers.set(name, value);
  };
}

function mistakes(credentials: string): Mistake[] {
  const profile =
    "Name an inference profile that AWS_REGION offers in MODEL_IDS, such as eu.anthropic.claude-sonnet-5-6.";
  return [
    [/^40[013].*signature (expired|not yet current)/i, "endpoint", "Correct this machine's clock."],
    [/^40[013].*expired/i, "endpoint", `The credentials have expired. Renew ${credentials}.`],
    [/^40[013].*scoped to/i, "endpoint", `Set AWS_REGION to the region of ${BASE_URL}.`],
    [/^40[013].*signature/i, "endpoint", "Check that AWS_SECRET_ACCESS_KEY belongs to AWS_ACCESS_KEY_ID."],
    [/^401|^403.*(security token|api key|authenticat)/i, "endpoint", `Check ${credentials}, and AWS_REGION.`],
    [/^4.*use case/i, "endpoint", "Submit Anthropic's use case form in the Bedrock console."],
    [/^4.*(marketplace|payment)/i, "model", "Subscribe to the model in AWS Marketplace, with a valid way to pay."],
    [
      /^403/,
      "model",
      "Allow bedrock:InvokeModel and bedrock:InvokeModelWithResponseStream on the model and its inference profile. A global profile needs them in every region.",
    ],
    [/^400.*(model identifier|on-demand throughput)/i, "model", profile],
    [/^404/, "model", `${profile} If ${BASE_URL} is set, it must be the whole address before /v1/messages.`],
    [/^429.*per day/i, "model", "The day's tokens are used up. Raise the model's quota in AWS Service Quotas."],
    [/^429|^400.*service quota/i, "nothing", "Try again later, or raise the model's quota in AWS Service Quotas."],
    [/^424/, "nothing", "Try again later."],
  ];
}
