import { MAX_FILE_BYTES } from "../../src/domain/content.ts";
import type { Person } from "../../src/domain/finding.ts";
import { extraHeaders } from "../../src/ports/headers.ts";
import { HostError, type Network, type Variables } from "../../src/ports/platform.ts";
import { Memo } from "../memo.ts";
import { createTransport, type HostReply, type HostRequest, type Transport } from "../transport.ts";
import { type Credentials, credentialsOf } from "./credentials.ts";
import { connectionSchema, errorSchema, jsonOf } from "./schema.ts";
import { baseUrlOf, wrongBaseUrl } from "./urls.ts";

const MAX_JSON_BYTES = 16 * 1024 * 1024;
const MAX_ZIP_BYTES = 6 * 1024 * 1024;
/** Whom a server with public projects takes the caller for when it does not accept the token. */
const ANONYMOUS = "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa";
/** Reading blobs, liking and setting a status are POSTs that do no harm when repeated. */
const REPEATABLE_POST = /\/(blobs|likes|statuses)$/i;
const SIGN_IN = /_signin|login|oauth2|authorize/i;

/** The server has no such route at all, as opposed to no such thing at that route. */
export class NoSuchRoute extends HostError {}

/** The HTTP connection to one organization or collection. Every reply but a success becomes a `HostError`. */
export class Connection {
  readonly baseUrl: string;
  readonly #credentials: Credentials;
  readonly #transport: Transport;
  readonly #self = new Memo<Person>();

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
    if (reply.status === 401) {
      // A missing scope is a 401 too. Asking who we are needs no scope, so that tells the two apart.
      await this.#whoAmI();
      throw new HostError("forbidden", `The token lacks a scope (401). Give it ${scopeFor(path)}.`);
    }
    const error = explain(reply, `${request.method} ${path}`);
    // Under a wrong base URL every route is missing, and must not pass for a missing file.
    if (error instanceof NoSuchRoute) await this.self();
    throw error;
  }

  self(): Promise<Person> {
    return this.#self.get("", () => this.#whoAmI());
  }

  async #whoAmI(): Promise<Person> {
    const url = `${this.baseUrl}/_apis/connectionData`;
    const reply = await this.#transport.send({ method: "GET", url, headers: { accept: "application/json" } });
    if (reply.status === 401) throw this.#unauthorized("401");
    if (reply.status === 403) throw explain(reply, "GET /_apis/connectionData");
    const self = connectionSchema.safeParse(jsonOf(reply.bytes)).data;
    if (reply.status === 203 || self?.id === ANONYMOUS) throw this.#unauthorized(`${reply.status}, not signed in`);
    const isCut = reply.status === 200 && reply.bytes?.[0] === "{".charCodeAt(0) && jsonOf(reply.bytes) === undefined;
    if (isCut) throw new HostError("unavailable", "Azure DevOps's reply was cut short.");
    if (!self) throw wrongBaseUrl(this.baseUrl);
    return self;
  }

  #unauthorized(sign: string): HostError {
    return new HostError(
      "unauthorized",
      `Azure DevOps did not accept the token (${sign}). ${this.#credentials.remedy}`,
    );
  }

  #explainRedirect(location: string): HostError {
    if (SIGN_IN.test(location) && !location.includes("/cdn-cgi/access/"))
      return this.#unauthorized("a redirect to sign in");
    return new HostError(
      "misconfigured",
      `${this.baseUrl} answered with a redirect, which the token never follows. Set AZURE_DEVOPS_URL to the final address, and AZURE_DEVOPS_HEADERS if a gateway stands in front of it.`,
    );
  }
}

function limitFor(request: HostRequest): number {
  const accept = request.headers?.accept ?? "";
  if (accept.startsWith("application/zip")) return MAX_ZIP_BYTES;
  return accept.startsWith("application/octet-stream") ? MAX_FILE_BYTES : MAX_JSON_BYTES;
}

function scopeFor(path: string): string {
  return /\/_apis\/wit\//i.test(path) ? "Work Items (Read)" : "Code (Read & write)";
}

function explain({ status, bytes }: HostReply, request: string): HostError {
  const { message, typeKey } = errorSchema.parse(jsonOf(bytes));
  const said = [message.slice(0, 400), typeKey && `(${typeKey})`].filter(Boolean).join(" ");
  const saying = (fix: string): string =>
    [`Azure DevOps answered ${status} to ${request}.`, said, fix].filter(Boolean).join(" ");
  if (status === 403) {
    const role = "its account a role with the permission for this, such as Contributors";
    return new HostError("forbidden", saying(`The token needs the scope ${scopeFor(request)}, and ${role}.`));
  }
  if (status === 405) return new NoSuchRoute("refused", saying(""));
  if (status !== 404) return new HostError("refused", saying(""));
  const missing = "It was not found, or the token's account may not see it.";
  if (typeKey) return new HostError("not-found", saying(missing));
  return new NoSuchRoute("not-found", saying(`${missing} If nothing is found, check AZURE_DEVOPS_URL.`));
}
