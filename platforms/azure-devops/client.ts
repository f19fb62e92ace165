import { GitApi } from "azure-devops-node-api/GitApi.js";
import type * as z from "zod";
import { MAX_FILE_BYTES } from "../../src/domain/content.ts";
import type { Person } from "../../src/domain/finding.ts";
import { extraHeaders } from "../../src/ports/headers.ts";
import { Memo, remember } from "../../src/ports/memo.ts";
import { failedWith, HostError, type HostFailure, type Network, type Variables } from "../../src/ports/platform.ts";
import {
  createTransport,
  type HostNetwork,
  type HostReply,
  type HostRequest,
  type Transport,
} from "../common/transport.ts";
import { type Credentials, credentialsOf } from "./credentials.ts";
import { explainFailure, GATEWAY_FIX, NoSuchRoute } from "./failure.ts";
import { API_VERSION, DOCUMENTED_ROUTES, PULL_REQUESTS_ROUTE } from "./routes.ts";
import { connectionSchema, jsonOf, locationsSchema, parseReply } from "./schema.ts";
import { baseUrlOf, wrongBaseUrl } from "./urls.ts";

/** A version may be too new for the server, or there only as a preview. */
const VERSION_REFUSED = /VersionOutOfRange|PreviewVersion|API version/i;

type SdkRequest = GitApi["http"]["request"];

/** A repository as routes name it. An id needs no project. */
export interface RepositoryRef {
  id: string;
  project?: string;
}

/** The SDK's `GitApi`, and the version of the REST API that goes with its routes. */
interface Api {
  git: GitApi;
  version: string;
}

/** The SDK over our connection: its own transport turns failures into null, or into a file's content. */
export class Client {
  readonly baseUrl: string;
  readonly #connection: Connection;
  readonly #documented: Api;
  readonly #discovered = new Memo<Api>();

  constructor(variables: Variables, network: HostNetwork) {
    this.#connection = new Connection(variables, network);
    this.baseUrl = this.#connection.baseUrl;
    this.#documented = { git: this.#gitApi(DOCUMENTED_ROUTES), version: API_VERSION };
  }

  /** The account that the token belongs to. */
  self(): Promise<Person> {
    return this.#connection.self();
  }

  /** Makes one call of the SDK. `unreadable` is the failure for a success whose body does not fit the schema. */
  async git<T>(
    schema: z.ZodType<T>,
    call: (git: GitApi) => Promise<unknown>,
    unreadable: HostFailure = "unavailable",
  ): Promise<T> {
    const reply = await this.#atServersVersion(({ git }) => call(git)).catch((error: unknown) => {
      if (!(error instanceof Error && error.message.startsWith("Failed to find api location"))) throw error;
      throw new NoSuchRoute("refused", `This Azure DevOps server lacks a route. ${error.message}`);
    });
    return parseReply(schema, reply, unreadable);
  }

  /** Calls a route under `_apis` that `GitApi` lacks. */
  async rest<T>(schema: z.ZodType<T>, method: string, path: string, body?: object): Promise<T> {
    const reply = await this.#atServersVersion(({ version }) =>
      this.#connection.send({
        method,
        url: `${this.baseUrl}/_apis/${path}${path.includes("?") ? "&" : "?"}api-version=${version}`,
        headers: { accept: "application/json", ...(body && { "content-type": "application/json" }) },
        body: body && JSON.stringify(body),
      }),
    );
    return parseReply(schema, jsonOf(reply.bytes), method === "POST" ? "uncertain" : "unavailable");
  }

  /** If the server refuses our API version, repeats the call with the server's. A refused write saved nothing. */
  async #atServersVersion<T>(call: (api: Api) => Promise<T>): Promise<T> {
    if (!this.#discovered.peek("")) {
      try {
        return await call(this.#documented);
      } catch (error) {
        if (!failedWith(error, "refused") || !VERSION_REFUSED.test(error.message)) throw error;
      }
    }
    return call(await this.#discovered.get("", () => this.#discover()));
  }

  async #discover(): Promise<Api> {
    const request = { method: "OPTIONS", url: `${this.baseUrl}/_apis/git`, headers: { accept: "application/json" } };
    const routes = jsonOf((await this.#connection.send(request)).bytes);
    const pullRequests = parseReply(locationsSchema, routes, "unavailable").find(
      ({ id }) => id === PULL_REQUESTS_ROUTE,
    );
    if (!pullRequests) throw wrongBaseUrl(this.baseUrl);
    return { git: this.#gitApi(JSON.stringify(routes)), version: pullRequests.releasedVersion };
  }

  #gitApi(routes: string): GitApi {
    const git = new GitApi(this.baseUrl, [], undefined, "mergejury");
    const request = async (method: string, url: string, body: string | null, headers: Record<string, string>) =>
      method === "OPTIONS"
        ? { message: { statusCode: 200, headers: {} }, readBody: async () => routes }
        : this.#answerSdk(method, url, body, headers);
    git.http.request = request as unknown as SdkRequest;
    git.rest.client.request = git.http.request;
    return git;
  }

  /** Stands in for the SDK's HTTP client. The SDK's downloads return `message`, so the bytes are attached to it. */
  async #answerSdk(method: string, url: string, body: string | null, sent: Record<string, string>): Promise<object> {
    const headers = Object.fromEntries(new Headers(sent));
    const { status, bytes } = await this.#connection.send({ method, url, headers, body: body ?? undefined });
    if (!bytes && headers.accept?.startsWith("application/json")) {
      throw new HostError("refused", `Azure DevOps's reply to ${new URL(url).pathname} is too large to read.`);
    }
    return {
      message: { statusCode: status, headers: {}, bytes },
      readBody: async () => (bytes ? new TextDecoder().decode(bytes) : ""),
    };
  }
}

const MAX_JSON_BYTES = 16 * 1024 * 1024;
const MAX_ZIP_BYTES = 6 * 1024 * 1024;
/** The anonymous user's id. A server with public projects answers with it when it rejects the token. */
const ANONYMOUS = "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa";
/** Reading blobs, liking and setting a status are POSTs that do no harm when repeated. */
const REPEATABLE_POST = /\/(blobs|likes|statuses)$/i;
const SIGN_IN = /_signin|login|oauth2|authorize/i;
/** The API at another address, where a repository may have any name, or Cloudflare Access. */
const NOT_SIGN_IN = /\/(_apis|cdn-cgi\/access)\//;

/** The HTTP connection to one organization or collection. Every reply but a success becomes a `HostError`. */
class Connection {
  readonly baseUrl: string;
  readonly #credentials: Credentials;
  readonly #transport: Transport;
  readonly self = remember(() => this.#whoAmI());

  constructor(variables: Variables, network: Network) {
    this.baseUrl = baseUrlOf(variables);
    this.#credentials = credentialsOf(variables, network);
    const headers = { ...extraHeaders(variables, "AZURE_DEVOPS_HEADERS"), "x-tfs-fedauthredirect": "Suppress" };
    this.#transport = createTransport({
      label: "Azure DevOps",
      baseUrl: this.baseUrl,
      headers: async () => ({ ...headers, authorization: await this.#credentials.authorization() }),
      explainRedirect: (location) => this.#explainRedirect(location),
      network,
    });
  }

  async send(request: HostRequest): Promise<HostReply> {
    const path = new URL(request.url).pathname;
    const repeatable = request.method !== "POST" || REPEATABLE_POST.test(path);
    const reply = await this.#transport.send({ ...request, repeatable, maxBytes: limitFor(request) });
    if (reply.status === 203) throw this.#unauthorized("203, a sign-in page");
    if (reply.status < 300) return reply;
    // A refused token and a missing scope both get a 401. Asking who we are needs no scope, so it throws only for the first.
    if (reply.status === 401) await this.#whoAmI();
    const error = explainFailure(reply, `${request.method} ${path}`, this.#credentials.hasScopes);
    // Under a wrong base URL every route is missing, and must not pass for a missing file.
    if (error instanceof NoSuchRoute) await this.self();
    throw error;
  }

  async #whoAmI(): Promise<Person> {
    const url = `${this.baseUrl}/_apis/connectionData`;
    const reply = await this.#transport.send({ method: "GET", url, headers: { accept: "application/json" } });
    if (reply.status === 401) throw this.#unauthorized("401");
    if (reply.status === 403) throw explainFailure(reply, "GET /_apis/connectionData", this.#credentials.hasScopes);
    const self = connectionSchema.safeParse(jsonOf(reply.bytes)).data;
    if (reply.status === 203 || self?.id === ANONYMOUS) throw this.#unauthorized(`${reply.status}, not signed in`);
    const isCut = reply.status === 200 && reply.bytes?.[0] === "{".charCodeAt(0) && jsonOf(reply.bytes) === undefined;
    if (isCut) throw new HostError("unavailable", "Azure DevOps's reply was cut short.");
    if (!self) throw wrongBaseUrl(this.baseUrl);
    return self;
  }

  #unauthorized(sign: string, otherFix = ""): HostError {
    const message = `Azure DevOps did not accept the token (${sign}). ${this.#credentials.remedy} ${otherFix}`;
    return new HostError("unauthorized", message.trimEnd());
  }

  #explainRedirect(location: string): HostError {
    if (SIGN_IN.test(location) && !NOT_SIGN_IN.test(location))
      return this.#unauthorized("a redirect to sign in", GATEWAY_FIX);
    return new HostError(
      "misconfigured",
      `${this.baseUrl} answered with a redirect to ${location}, which is never followed. Set AZURE_DEVOPS_URL to the organization's or collection's final address. ${GATEWAY_FIX}`,
    );
  }
}

function limitFor(request: HostRequest): number {
  const accept = request.headers?.accept ?? "";
  if (accept.startsWith("application/zip")) return MAX_ZIP_BYTES;
  return accept.startsWith("application/octet-stream") ? MAX_FILE_BYTES : MAX_JSON_BYTES;
}
