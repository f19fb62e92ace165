import { GitApi } from "azure-devops-node-api/GitApi.js";
import type * as z from "zod";
import type { Person } from "../../src/domain/finding.ts";
import { failedWith, HostError, type HostFailure, type Network, type Variables } from "../../src/ports/platform.ts";
import { Memo } from "../memo.ts";
import { Connection, NoSuchRoute } from "./connection.ts";
import { API_VERSION, DOCUMENTED_ROUTES, PULL_REQUESTS_ROUTE } from "./routes.ts";
import { jsonOf, locationsSchema } from "./schema.ts";
import { wrongBaseUrl } from "./urls.ts";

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

  constructor(variables: Variables, network: Network) {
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
    return parse(schema, reply, unreadable);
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
    return parse(schema, jsonOf(reply.bytes), method === "POST" ? "uncertain" : "unavailable");
  }

  /** Only a server that refuses our version is asked for its own. It has saved nothing, so a write may be repeated. */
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
    const pullRequests = parse(locationsSchema, routes, "unavailable").find(({ id }) => id === PULL_REQUESTS_ROUTE);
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

  /** Stands in for the SDK's HTTP client. Its download methods return `message` as it is, so the bytes ride on that. */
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

/** Null when the thing, or the route to it, is not there. A missing project, repository or commit still throws. */
export async function optional<T>(request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    const gone = /TF200016|TF401019|TF401029|TF401175|RepositoryNotFound|UnresolvableToCommit/;
    if (failedWith(error, "not-found", "refused") && !gone.test(error.message)) return null;
    throw error;
  }
}

/** Null when the host fails in any way, for what a review can do without. */
export function dispensable<T>(request: Promise<T>): Promise<T | null> {
  return request.catch((error: unknown) => {
    if (error instanceof HostError) return null;
    throw error;
  });
}

function parse<T>(schema: z.ZodType<T>, reply: unknown, failure: HostFailure): T {
  const parsed = schema.safeParse(reply);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join(".") || "the body";
  throw new HostError(
    failure,
    `Azure DevOps sent a reply that could not be read (at ${field}). Check the token, AZURE_DEVOPS_URL and any proxy in between.`,
  );
}
