import { generateKeyPairSync, verify } from "node:crypto";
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

const ORIGIN = "https://vertex.test";
const TOKEN_URL = "https://google-oauth.test/token";
const ROUTE = /^\/v1\/projects\/([^/]+)\/locations\/([^/]+)\/publishers\/anthropic\/models\/([^/]+):streamRawPredict$/;
const STATUSES = {
  400: "FAILED_PRECONDITION",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
};

const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

export const SERVICE_ACCOUNT = {
  type: "service_account",
  project_id: "shop-123",
  private_key_id: "key-1",
  private_key: String(privateKey.export({ type: "pkcs8", format: "pem" })),
  client_email: "reviews@shop-123.test",
  token_uri: TOKEN_URL,
};

const dialect: Dialect = {
  error: (code, message, headers) =>
    Response.json([{ error: { code, message, status: STATUSES[code] ?? "UNAVAILABLE" } }], { status: code, headers }),
  modelOf(id) {
    const match = /^(?:(claude-\w+-5-\d)|(claude-haiku-4-5)@20251001)$/.exec(id);
    return match?.[1] ?? match?.[2] ?? this.error(404, `Publisher Model ${id} was not found.`);
  },
  formatRefusal: (id) =>
    dialect.error(
      400,
      `Organization Policy constraint constraints/vertexai.allowedPartnerModelFeatures violated by publishers/anthropic/models/${id}:structured_outputs.`,
    ),
};

export function createFakeVertex(respond?: Responder): FakeCloud {
  const variables = {
    MODEL_PROVIDER: "vertex",
    ANTHROPIC_VERTEX_BASE_URL: `${ORIGIN}/v1`,
    ANTHROPIC_VERTEX_PROJECT_ID: SERVICE_ACCOUNT.project_id,
    CLOUD_ML_REGION: "global",
    GOOGLE_APPLICATION_CREDENTIALS: JSON.stringify(SERVICE_ACCOUNT, null, 2),
  };
  const cloud = emptyCloud(variables, respond);
  serveAt(cloud, new URL(TOKEN_URL).origin, (request, body) => {
    const problem = request.url === TOKEN_URL ? grantProblem(formOf(request, body)) : "Not found";
    return problem
      ? Response.json({ error: "invalid_grant", error_description: problem }, { status: 400 })
      : grantToken(cloud);
  });
  serveAt(cloud, ORIGIN, (request, text) => {
    const [, project, region, model] = ROUTE.exec(request.url.slice(ORIGIN.length)) ?? [];
    if (region !== "global") return dialect.error(404, "Publisher Model was not found.");
    if (!hasValidToken(cloud, request)) return dialect.error(401, "Request had invalid authentication credentials.");
    if (project !== SERVICE_ACCOUNT.project_id)
      return dialect.error(403, "Permission 'aiplatform.endpoints.predict' denied");
    const { anthropic_version, ...body } = JSON.parse(text);
    if ("model" in body || !body.stream || request.headers.has("anthropic-version")) {
      return dialect.error(400, "The model belongs in the path, and the version and stream in the body");
    }
    return generate(cloud, dialect, { ...body, model }, anthropic_version, request.signal);
  });
  return cloud;
}

function grantProblem({ grant_type, assertion = "" }: Record<string, string>): string | undefined {
  if (grant_type !== "urn:ietf:params:oauth:grant-type:jwt-bearer") return "Invalid grant_type";
  if (!/^[\w-]+\.[\w-]+\.[\w-]+$/.test(assertion)) return "Invalid JWT";
  const [head, payload, signature] = assertion.split(".");
  const [{ alg, kid }, claims] = [head, payload].map((part) => JSON.parse(Buffer.from(part, "base64url").toString()));
  const isSigned = verify("sha256", Buffer.from(`${head}.${payload}`), publicKey, Buffer.from(signature, "base64url"));
  if (!isSigned || alg !== "RS256" || kid !== SERVICE_ACCOUNT.private_key_id) return "Invalid JWT Signature.";
  if (claims.iss !== SERVICE_ACCOUNT.client_email) return "Invalid grant: account not found";
  if (claims.aud !== TOKEN_URL || claims.scope !== "https://www.googleapis.com/auth/cloud-platform")
    return "Invalid audience or scope";
  const now = Date.now() / 1000;
  if (!(claims.iat <= now + 60 && now < claims.exp && claims.exp - claims.iat <= 3600))
    return "Token must be a short-lived token";
}
