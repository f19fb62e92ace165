import { createHash, createHmac } from "node:crypto";
import type { Responder } from "../messages/index.ts";
import { type Dialect, emptyCloud, type FakeCloud, generate, serveAt } from "./cloud.ts";

const ORIGIN = "https://bedrock.test";
const REGION = "eu-west-1";
const CREDENTIALS = {
  token: { AWS_BEARER_TOKEN_BEDROCK: "made-up-bedrock-token" },
  keys: { AWS_ACCESS_KEY_ID: "MADEUPKEYID", AWS_SECRET_ACCESS_KEY: "made/up+secret" },
  session: {
    AWS_ACCESS_KEY_ID: "ASIAMADEUP",
    AWS_SECRET_ACCESS_KEY: "made/up+secret",
    AWS_SESSION_TOKEN: "made/up+session==",
  },
};

const dialect: Dialect = {
  error: (status, message, headers) => Response.json({ message }, { status, headers }),
  modelOf(id) {
    if (id.startsWith("anthropic."))
      return this.error(400, `Invocation of ${id} with on-demand throughput isn’t supported.`);
    const match = /^(?:global|eu)\.anthropic\.(?:(claude-\w+-5-\d)|(claude-haiku-4-5)-20251001-v1:0)$/.exec(id);
    return match?.[1] ?? match?.[2] ?? this.error(400, "The provided model identifier is invalid.");
  },
  formatRefusal: () => dialect.error(400, "output_config.format: Extra inputs are not permitted"),
};

export function createFakeBedrock(kind: keyof typeof CREDENTIALS, respond?: Responder): FakeCloud {
  const address = { AWS_REGION: REGION, ANTHROPIC_BEDROCK_BASE_URL: `${ORIGIN}/anthropic` };
  const cloud = emptyCloud({ MODEL_PROVIDER: "bedrock", ...address, ...CREDENTIALS[kind] }, respond);
  serveAt(cloud, ORIGIN, (request, body) => {
    const { url, headers, signal } = request;
    if (url !== `${ORIGIN}/anthropic/v1/messages`) return dialect.error(404, "UnknownOperationException");
    const hasToken = headers.get("authorization") === `Bearer ${CREDENTIALS.token.AWS_BEARER_TOKEN_BEDROCK}`;
    const problem =
      kind === "token"
        ? !hasToken && "Authentication failed: Please make sure your API Key is valid."
        : signatureProblem(request, body, CREDENTIALS[kind]);
    if (problem || headers.has("x-api-key")) return dialect.error(403, problem || "Two kinds of authentication");
    return generate(cloud, dialect, JSON.parse(body), headers.get("anthropic-version"), signal);
  });
  return cloud;
}

/** Signature Version 4, computed from AWS's description of it and with no code of the product's. */
export function signatureProblem({ url, method, headers }: Request, body: string, keys, service = "bedrock") {
  const form = /^AWS4-HMAC-SHA256 Credential=(\w+)\/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w{64})$/;
  const [, keyId, scope, signed, signature] = form.exec(headers.get("authorization")) ?? [];
  const session = headers.get("x-amz-security-token") ?? undefined;
  if (keyId !== keys.AWS_ACCESS_KEY_ID || session !== keys.AWS_SESSION_TOKEN) {
    return "The security token included in the request is invalid.";
  }
  const time = headers.get("x-amz-date") ?? "";
  const sentAt = Date.parse(time.replace(/^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)/, "$1-$2-$3:$4:"));
  if (!(Math.abs(Date.now() - sentAt) < 300_000)) return `Signature expired: ${time}`;
  const parts = [time.slice(0, 8), REGION, service, "aws4_request"];
  if (scope !== parts.join("/")) return "Credential should be scoped to a valid region.";
  const names = signed.split(";").toSorted();
  const required = ["host", ...[...headers.keys()].filter((name) => name.startsWith("x-amz-"))];
  if (!required.every((name) => names.includes(name))) return "A required header is not in the signature.";
  const { host, pathname } = new URL(url);
  const hash = (text: string) => createHash("sha256").update(text).digest("hex");
  const lines = names.map((name) => `${name}:${name === "host" ? host : headers.get(name)}`);
  const canonical = [method, pathname, "", ...lines, "", names.join(";"), hash(body)].join("\n");
  const expected = [...parts, ["AWS4-HMAC-SHA256", time, scope, hash(canonical)].join("\n")].reduce(
    (key, text) => createHmac("sha256", key).update(text).digest(),
    Buffer.from(`AWS4${keys.AWS_SECRET_ACCESS_KEY}`),
  );
  if (signature === expected.toString("hex")) return null;
  return `The request signature we calculated does not match the signature you provided. The canonical string: ${canonical}`;
}
