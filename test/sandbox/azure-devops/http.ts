import type { PullRequest, Repo, Server } from "./state.ts";

export interface Call<Body = never> {
  server: Server;
  /** The route's `{name}` parts, decoded. */
  path: Record<string, string>;
  query: URLSearchParams;
  accept: string;
  body: Body;
  repo: Repo;
  pullRequest: PullRequest;
}

/** By method and the resource's name in discovery. */
export type Routes = Record<string, (call: Call) => Response>;

/** Thrown to end a request with an error reply. */
export class Refusal extends Error {
  readonly response: Response;

  constructor(status: number, typeKey: string, message: string) {
    super(message);
    this.response = Response.json({ $id: "1", innerException: null, message, typeKey, errorCode: 0 }, { status });
  }
}

export function list(value: unknown[]): Response {
  return Response.json({ count: value.length, value });
}

export function download(bytes: Uint8Array, type = "application/octet-stream"): Response {
  return new Response(bytes, { headers: { "content-type": type } });
}

export function page(status: number, title: string): Response {
  return new Response(`<!DOCTYPE html><title>${title}</title>`, { status, headers: { "content-type": "text/html" } });
}

export function found<T>(value: T | null | undefined, typeKey: string, message: string): T {
  if (value === undefined || value === null) throw new Refusal(404, typeKey, message);
  return value;
}

export function invalid(parameter: string): Refusal {
  return new Refusal(400, "InvalidArgumentValueException", `The value is not valid. Parameter name: ${parameter}`);
}

/** The server reads an enum's number or name, and writes its name. */
export function enumName(names: Record<number, string>, value: unknown, parameter: string): string {
  const name =
    names[Number(value)] ?? Object.values(names).find((each) => each.toLowerCase() === String(value).toLowerCase());
  if (!name) throw invalid(parameter);
  return name;
}

export function requireRole({ token }: Server, permission: string): void {
  if (token.state !== "low-role") return;
  const message = `TF401027: You need the '${permission}' permission to perform this action.`;
  throw new Refusal(403, "GitNeedsPermissionException", message);
}
