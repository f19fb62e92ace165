import { getResponse, http, type RequestHandler } from "msw";
import { createFakeMessages, type FakeMessages, type Responder } from "../messages/index.ts";

/** A cloud's route and authentication, in front of the strict Messages API. */
export interface FakeCloud {
  handlers: RequestHandler[];
  /** With made-up credentials, and addresses that exist only in `handlers`. */
  variables: Record<string, string>;
  /** What the requests that pass reach. Its requests have Anthropic's model names. */
  model: FakeMessages;
  /** The model of each authenticated request, as the cloud calls it. */
  ids: string[];
  /** The access tokens that are valid, each with the time at which it ends. */
  tokens: Map<string, number>;
  allowsStructuredOutput: boolean;
  /** How many requests were refused for asking for it. */
  formatRefusals: number;
  /** The next authenticated requests get these errors, in the cloud's own shape. */
  errors: { status: number; message: string; headers?: Record<string, string> }[];
}

/** What differs between clouds once a request is authenticated. */
export interface Dialect {
  error(status: number, message: string, headers?: Record<string, string>): Response;
  /** Anthropic's name for one of the cloud's ids, or the error for an id that it does not have. */
  modelOf(id: string): string | Response;
  formatRefusal(id: string): Response;
}

export function emptyCloud(variables: Record<string, string>, respond?: Responder): FakeCloud {
  const model = createFakeMessages({ respond });
  const state = { ids: [], tokens: new Map(), allowsStructuredOutput: true, formatRefusals: 0, errors: [] };
  return { handlers: [], variables, model, ...state };
}

/** Serves `POST` requests under an origin. */
export function serveAt(cloud: FakeCloud, origin: string, serve: (request: Request, body: string) => unknown): void {
  const handler = http.post(
    `${origin}/*`,
    async ({ request }) => (await serve(request, await request.text())) as Response,
  );
  cloud.handlers.push(handler);
}

export async function generate(cloud: FakeCloud, dialect: Dialect, body, version: string | null, signal: AbortSignal) {
  cloud.ids.push(body.model);
  const scripted = cloud.errors.shift();
  if (scripted) return dialect.error(scripted.status, scripted.message, scripted.headers);
  const model = dialect.modelOf(body.model);
  if (model instanceof Response) return model;
  if (body.output_config?.format && !cloud.allowsStructuredOutput) {
    cloud.formatRefusals++;
    return dialect.formatRefusal(body.model);
  }
  const { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key } = cloud.model.variables;
  const headers = { "x-api-key": key, ...(version && { "anthropic-version": version }) };
  const init = { method: "POST", headers, body: JSON.stringify({ ...body, model }), signal };
  const response = await getResponse(cloud.model.handlers, new Request(`${url}/v1/messages`, init));
  // No cloud passes on Anthropic's rate limit headers.
  const kept = [...response.headers].filter(([name]) => !name.startsWith("anthropic-"));
  return new Response(response.body, { status: response.status, headers: kept });
}

export function grantToken(cloud: FakeCloud): Response {
  const token = `minted-${crypto.randomUUID()}`;
  cloud.tokens.set(token, Date.now() + 3_599_000);
  return Response.json({ access_token: token, expires_in: 3599, token_type: "Bearer" });
}

export function hasValidToken(cloud: FakeCloud, { headers }: Request): boolean {
  return Date.now() < (cloud.tokens.get(/^Bearer (.*)/.exec(headers.get("authorization"))?.[1]) ?? 0);
}

export function formOf({ headers }: Request, body: string): Record<string, string> {
  const isForm = headers.get("content-type")?.startsWith("application/x-www-form-urlencoded");
  return isForm ? Object.fromEntries(new URLSearchParams(body)) : {};
}
