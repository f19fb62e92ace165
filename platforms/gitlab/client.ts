import { createRequesterFn, type RequestOptions, type ResourceOptions } from "@gitbeaker/requester-utils";
import { Users } from "@gitbeaker/rest";
import * as z from "zod";
import { MAX_FILE_BYTES } from "../../src/domain/content.ts";
import type { Person } from "../../src/domain/finding.ts";
import { extraHeaders } from "../../src/ports/headers.ts";
import { remember } from "../../src/ports/memo.ts";
import { HostError, type Network, type Variables } from "../../src/ports/platform.ts";
import {
  createTransport,
  type HostNetwork,
  type HostReply,
  type HostRequest,
  type Transport,
} from "../common/transport.ts";
import { accessToken } from "./credentials.ts";
import { explainFailure, explainRedirect, notTheApi } from "./failure.ts";
import { parseReply, userSchema } from "./schema.ts";
import { baseUrlOf } from "./urls.ts";

const RAW_FILE = /\/repository\/files\/[^/]+\/raw$/;
const REPEATABLE_POST = /\/(statuses\/\w+|award_emoji)$/;

/** The SDK over our transport: gitbeaker's own would repeat writes. */
export class Client {
  readonly baseUrl: string;
  readonly network: Network;
  /** Pass these to the constructor of any gitbeaker resource. */
  readonly options: ConstructorParameters<typeof Users<false>>[0];
  /** The account that the token belongs to. */
  readonly self = remember((): Promise<Person> => parseReply(userSchema, new Users(this.options).showCurrentUser()));
  readonly #token: string;
  readonly #transport: Transport;

  constructor(variables: Variables, network: HostNetwork) {
    this.baseUrl = baseUrlOf(variables);
    this.network = network;
    this.#token = accessToken(variables);
    const headers = {
      "user-agent": "mergejury",
      ...extraHeaders(variables, "GITLAB_HEADERS"),
      "private-token": this.#token,
    };
    this.#transport = createTransport({
      label: "GitLab",
      baseUrl: this.baseUrl,
      headers: () => headers,
      explainRedirect,
      network,
    });
    const requesterFn = createRequesterFn(
      async (_: ResourceOptions, options: RequestOptions) => options,
      (endpoint, options) => this.#answerSdk(endpoint, options),
    );
    this.options = { host: this.baseUrl, requesterFn, rateLimits: {}, queryTimeout: null };
  }

  /** Reads a route under `/api/v4` that the SDK lacks. */
  async get<T>(schema: z.ZodType<T>, endpoint: string): Promise<T> {
    const request = { method: "GET", url: `${this.baseUrl}/api/v4/${endpoint}`, repeatable: true };
    return parseReply(
      schema,
      this.#send(request).then((reply) => jsonOf(request, reply)),
    );
  }

  async graphql(query: string, values: Record<string, unknown>): Promise<unknown> {
    const request = {
      method: "POST",
      url: `${this.baseUrl}/api/graphql`,
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ query, variables: values }),
      repeatable: true,
    };
    return jsonOf(request, await this.#send(request));
  }

  /** Stands in for the SDK's HTTP client. */
  async #answerSdk(endpoint: string, options: RequestOptions = {}) {
    const request = requestFor(endpoint, options);
    if (options.asStream) return this.#stream(request);
    const isRaw = RAW_FILE.test(endpoint);
    const reply = await this.#send(isRaw ? { ...request, maxBytes: MAX_FILE_BYTES } : request);
    return { status: reply.status, headers: headersOf(reply), body: isRaw ? reply.bytes : jsonOf(request, reply) };
  }

  async #send(request: HostRequest): Promise<HostReply> {
    const reply = await this.#transport.send(request);
    if (reply.status < 400) return reply;
    throw this.#failure(request, reply.status, textOf(reply));
  }

  async #stream(request: HostRequest) {
    // GitLab takes Node's default fetch mode for hotlinking, and answers 406.
    const response = await this.#transport.stream({ ...request, mode: "same-origin" });
    if (response.ok) return { status: response.status, headers: {}, body: response.body };
    throw this.#failure(request, response.status, await response.text());
  }

  #failure({ method, url }: HostRequest, status: number, text: string): HostError {
    return explainFailure(`${method} ${new URL(url).pathname}`, status, text.replaceAll(this.#token, "[token]"));
  }
}

function requestFor(endpoint: string, options: RequestOptions): HostRequest {
  const { method = "GET", prefixUrl = "", searchParams, headers, body } = options;
  return {
    method,
    url: `${prefixUrl.replace(/\/$/, "")}/${endpoint}${searchParams ? `?${searchParams}` : ""}`,
    headers,
    body: typeof body === "string" ? body : undefined,
    repeatable: method !== "POST" || REPEATABLE_POST.test(endpoint),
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
  if (reply.status === 204 || request.method === "DELETE") return null;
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

type PageRequest = (options: { page: number; perPage: number; showExpanded: true }) => Promise<unknown>;

export interface Page<T> {
  items: T[];
  more: boolean;
  /** Null above 10,000 rows, where GitLab stops counting. */
  totalPages: number | null;
}

const countSchema = z.number().nullable().catch(null);
const paginationInfoSchema = z.object({ next: countSchema, totalPages: countSchema });

export async function readPage<T>(item: z.ZodType<T>, request: PageRequest, page = 1, perPage = 100): Promise<Page<T>> {
  const schema = z.object({ data: z.array(item), paginationInfo: paginationInfoSchema });
  const { data, paginationInfo } = await parseReply(schema, request({ page, perPage, showExpanded: true }));
  const more = data.length > 0 && (paginationInfo.next ?? paginationInfo.totalPages ?? 0) > page;
  return { items: data, more, totalPages: paginationInfo.totalPages };
}

/** Every row. The pages after the first are requested in parallel when their number is known. */
export async function readAll<T>(item: z.ZodType<T>, request: PageRequest, perPage = 100): Promise<T[]> {
  const pages = [await readPage(item, request, 1, perPage)];
  for (let last = pages.at(-1); last?.more; last = pages.at(-1)) {
    const length = Math.max(1, (last.totalPages ?? 0) - pages.length);
    const rest = Array.from({ length }, (_, index) => readPage(item, request, pages.length + index + 1, perPage));
    pages.push(...(await Promise.all(rest)));
  }
  return pages.flatMap((page) => page.items);
}
