import { createRequesterFn, type RequestOptions, type ResourceOptions } from "@gitbeaker/requester-utils";
import { MAX_FILE_BYTES } from "../../src/domain/content.ts";
import { extraHeaders } from "../../src/ports/headers.ts";
import { HostError, type Network, type Variables } from "../../src/ports/platform.ts";
import { createTransport, type HostReply, type HostRequest } from "../transport.ts";
import { accessToken, serverUrl } from "./connection.ts";
import { explainFailure, notTheApi } from "./failure.ts";

const RAW_FILE = /\/repository\/files\/[^/]+\/raw$/;
const HARMLESS_POST = /\/(statuses\/\w+|award_emoji)$/;

export type Client = ReturnType<typeof createClient>;

/** `options` constructs any gitbeaker resource over our transport; gitbeaker's own would repeat writes. */
export function createClient(variables: Variables, network: Network) {
  const baseUrl = serverUrl(variables);
  const token = accessToken(variables);
  const headers = { "user-agent": "mergejury", ...extraHeaders(variables, "GITLAB_HEADERS"), "private-token": token };
  const explainRedirect = () => notTheApi("a redirect, which is never followed");
  const transport = createTransport({ label: "GitLab", baseUrl, headers: () => headers, explainRedirect, network });
  const label = ({ method, url }: HostRequest) => `${method} ${new URL(url).pathname}`;

  async function send(request: HostRequest): Promise<HostReply> {
    const reply = await transport.send(request);
    if (reply.status < 400) return reply;
    throw explainFailure(label(request), reply.status, textOf(reply).replaceAll(token, "[token]"));
  }

  async function stream(request: HostRequest) {
    // GitLab takes Node's default fetch mode for hotlinking, and answers 406.
    const response = await transport.stream({ ...request, mode: "same-origin" });
    if (response.ok) return { status: response.status, headers: {}, body: response.body };
    throw explainFailure(label(request), response.status, (await response.text()).replaceAll(token, "[token]"));
  }

  async function answer(endpoint: string, options: RequestOptions = {}) {
    const request = requestFor(endpoint, options);
    if (options.asStream) return stream(request);
    const isRaw = RAW_FILE.test(endpoint);
    const reply = await send(isRaw ? { ...request, maxBytes: MAX_FILE_BYTES } : request);
    return { status: reply.status, headers: headersOf(reply), body: isRaw ? reply.bytes : jsonOf(request, reply) };
  }

  async function graphql(query: string, values: Record<string, unknown>): Promise<unknown> {
    const request = {
      method: "POST",
      url: `${baseUrl}/api/graphql`,
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ query, variables: values }),
      repeatable: true,
    };
    return jsonOf(request, await send(request));
  }

  const requesterFn = createRequesterFn(async (_: ResourceOptions, options: RequestOptions) => options, answer);
  return { baseUrl, graphql, network, options: { host: baseUrl, requesterFn, rateLimits: {}, queryTimeout: null } };
}

function requestFor(endpoint: string, options: RequestOptions): HostRequest {
  const { method = "GET", prefixUrl = "", searchParams, headers, body } = options;
  return {
    method,
    url: `${prefixUrl.replace(/\/$/, "")}/${endpoint}${searchParams ? `?${searchParams}` : ""}`,
    headers,
    body: typeof body === "string" ? body : undefined,
    repeatable: method !== "POST" || HARMLESS_POST.test(endpoint),
  };
}

function headersOf({ headers }: HostReply): Record<string, string> {
  // Proxies drop the `x-` paging headers more readily than `Link`.
  const linkedPage = /[?&]page=(\d+)[^>]*>; rel="next"/.exec(headers.get("link") ?? "")?.[1] ?? "";
  return { "x-next-page": linkedPage, ...Object.fromEntries(headers) };
}

function textOf({ bytes }: HostReply): string {
  return bytes ? new TextDecoder().decode(bytes) : "";
}

function jsonOf(request: HostRequest, reply: HostReply) {
  if (reply.status === 204) return null;
  if (!reply.bytes) throw new HostError("refused", "GitLab's reply is too large to read. Split the merge request.");
  try {
    return JSON.parse(textOf(reply));
  } catch {
    if (!request.repeatable) throw new HostError("uncertain", "GitLab's reply to a write was cut short.");
    if (reply.headers.get("content-type")?.includes("json")) {
      throw new HostError("unavailable", "GitLab's reply was cut short.");
    }
    throw notTheApi("a reply that is not JSON");
  }
}
