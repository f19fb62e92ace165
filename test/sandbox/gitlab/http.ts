import type { MergeRequest, Project, Server } from "./state.ts";

export interface Call {
  server: Server;
  url: URL;
  headers: Headers;
  /** The path's `:name` parts, decoded. */
  path: Record<string, string>;
  /** Query and body together, as GitLab reads them. */
  params: Record<string, unknown>;
  project: Project;
  mergeRequest: MergeRequest;
}

/** By method and path under `/api/v4`. */
export type Routes = Record<string, (call: Call) => Response>;

export const PROJECT = "/projects/:project";
export const MERGE_REQUEST = `${PROJECT}/merge_requests/:iid`;

/** Thrown to end a request with an error reply. */
export class Refusal extends Error {
  readonly response: Response;

  constructor(status: number, body: string | object) {
    super(`Refused with ${status}`);
    this.response = json(typeof body === "string" ? { message: body } : body, status);
  }
}

export function json(body: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(JSON.stringify(body), { status, headers: { "content-type": "application/json", ...headers } });
}

export function found<T>(value: T | null | undefined, what: string): T {
  if (value === undefined || value === null) throw new Refusal(404, `404 ${what} Not Found`);
  return value;
}

export function required(params: Call["params"], name: string): string {
  if (params[name] === undefined || params[name] === null) throw new Refusal(400, { error: `${name} is missing` });
  return String(params[name]);
}

export function offers(server: Server, endpoint: Server["quirks"]["without"][number]): void {
  if (server.quirks.without?.includes(endpoint)) throw new Refusal(404, { error: "404 Not Found" });
}

export function paged<T>({ url, params }: Call, rows: T[], present: (row: T) => unknown = (row) => row): Response {
  const [page, perPage] = [Number(params.page ?? 1), Math.min(Number(params.per_page ?? 20), 100)];
  if (!(page >= 1 && perPage >= 1)) throw new Refusal(400, { error: "page or per_page is invalid" });
  const totalPages = Math.max(1, Math.ceil(rows.length / perPage));
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  return json(rows.slice((page - 1) * perPage, page * perPage).map(present), 200, {
    "x-page": String(page),
    "x-per-page": String(perPage),
    "x-next-page": page < totalPages ? String(page + 1) : "",
    ...(page < totalPages && { link: `<${next}>; rel="next"` }),
    ...(rows.length <= 10_000 && { "x-total": String(rows.length), "x-total-pages": String(totalPages) }),
  });
}
