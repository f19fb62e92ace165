import { GitApi } from "azure-devops-node-api/GitApi.js";
import type { z } from "zod";
import {
  failedWith,
  HostError,
  type HostFailure,
  type Network,
  type Person,
  type Variables,
} from "../../src/platform.ts";
import type { HostReply } from "../transport.ts";
import { Connection } from "./connection.ts";
import { Memo } from "./memo.ts";
import { jsonOf, locationsSchema } from "./schema.ts";
import { wrongBaseUrl } from "./urls.ts";

const PULL_REQUESTS_LOCATION = "9946fd70-0d40-406e-b686-b4744cbbcc37";
const NEWEST_VERSION = 7.1;

type SdkRequest = GitApi["http"]["request"];

/** A repository as routes name it. An id needs no project. */
export interface RepositoryRef {
  id: string;
  project?: string;
}

/** The SDK's `GitApi` over our connection: its own transport turns failures into null, or into a file's content. */
export class Client {
  readonly baseUrl: string;
  readonly #connection: Connection;
  readonly #git: GitApi;
  readonly #discovery = new Memo<HostReply>();
  readonly #self = new Memo<Person>();

  constructor(variables: Variables, network: Network) {
    this.#connection = new Connection(variables, network);
    this.baseUrl = this.#connection.baseUrl;
    this.#git = new GitApi(this.baseUrl, [], undefined, "mergejury");
    const request = this.#answerSdk.bind(this) as unknown as SdkRequest;
    this.#git.http.request = request;
    this.#git.rest.client.request = request;
  }

  /** The account that the token belongs to. */
  self(): Promise<Person> {
    return this.#self.get("", () => this.#connection.whoAmI());
  }

  /** Makes one call of the SDK. `unreadable` is the failure for a success whose body does not fit the schema. */
  async git<T>(
    schema: z.ZodType<T>,
    call: (git: GitApi) => Promise<unknown>,
    unreadable: HostFailure = "unavailable",
  ): Promise<T> {
    const reply = await call(this.#git).catch((error: unknown) => {
      if (!(error instanceof Error && error.message.startsWith("Failed to find api location"))) throw error;
      throw new HostError("refused", `This Azure DevOps server lacks a route. ${error.message}`);
    });
    return parse(schema, reply, unreadable);
  }

  /** Calls a route under `_apis` that `GitApi` lacks, at the newest version that the server has released. */
  async rest<T>(schema: z.ZodType<T>, method: string, path: string, body?: object): Promise<T> {
    const locations = locationsSchema.parse(jsonOf((await this.#discover()).bytes));
    const released = Number(locations.find(({ id }) => id === PULL_REQUESTS_LOCATION)?.releasedVersion);
    const version = Math.min(released || NEWEST_VERSION, NEWEST_VERSION).toFixed(1);
    const reply = await this.#connection.send({
      method,
      url: `${this.baseUrl}/_apis/${path}${path.includes("?") ? "&" : "?"}api-version=${version}`,
      headers: { accept: "application/json", ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
    });
    return parse(schema, jsonOf(reply.bytes), method === "POST" ? "uncertain" : "unavailable");
  }

  /** Stands in for the SDK's HTTP client. Its download methods return `message` as it is, so the bytes ride on that. */
  async #answerSdk(method: string, url: string, body: string | null, sent: Record<string, string>): Promise<object> {
    const headers = Object.fromEntries(new Headers(sent));
    const { status, bytes } =
      method === "OPTIONS"
        ? await this.#discover()
        : await this.#connection.send({ method, url, headers, body: body ?? undefined });
    if (!bytes && headers.accept?.startsWith("application/json")) {
      throw new HostError("refused", `Azure DevOps's reply to ${new URL(url).pathname} is too large to read.`);
    }
    return {
      message: { statusCode: status, headers: {}, bytes },
      readBody: async () => (bytes ? new TextDecoder().decode(bytes) : ""),
    };
  }

  /** The SDK would ask for the routes once for each of the first calls that run side by side. */
  #discover(): Promise<HostReply> {
    return this.#discovery.get("", async () => {
      const request = { method: "OPTIONS", url: `${this.baseUrl}/_apis/git`, headers: { accept: "application/json" } };
      const reply = await this.#connection.send(request).catch((error: unknown) => {
        if (!failedWith(error, "not-found", "refused")) throw error;
      });
      if (reply && locationsSchema.safeParse(jsonOf(reply.bytes)).data?.length) return reply;
      throw wrongBaseUrl(this.baseUrl);
    });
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
